# A Sidekiq application. As a program, it queues jobs, retries those that failed, or prints Sidekiq's statistics.
require "json"
require "sidekiq"
require "sidekiq/api"

Sidekiq.options[:poll_interval_average] = 0.1

class Deliver
  include Sidekiq::Worker

  def perform(name)
    Sidekiq.redis do |redis|
      raise "no route" if name == "flaky" && redis.incr("tries") == 1

      redis.rpush("delivered", name)
    end
  end
end

if $PROGRAM_NAME == __FILE__
  case ARGV.first
  when "enqueue"
    Deliver.perform_bulk((0...50).map { |number| [number] })
    Deliver.perform_async("flaky")
    Deliver.perform_in(0.2, "scheduled")
    Deliver.perform_in(3600, "someday")
  when "retry"
    Sidekiq::RetrySet.new.retry_all
  when "stats"
    stats = Sidekiq::Stats.new
    puts %i[processed failed enqueued scheduled_size retry_size].to_h { |name| [name, stats.send(name)] }.to_json
  end
end
