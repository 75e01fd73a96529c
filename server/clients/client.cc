#include "server/clients/client.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "engine/base/countdown.h"
#include "engine/base/log.h"

namespace scoria {
namespace {

constexpr size_t kMailPieceBytes = 64 << 10;
constexpr size_t kFreeMailBytes = 16 << 10;

}  // namespace

Client::Client(Clients& all, uint64_t id, Endpoint endpoint, std::function<void()> wake)
    : all_(all),
      id_(id),
      endpoint_(std::move(endpoint)),
      connected_ms_(SteadyMs()),
      wake_(std::move(wake)),
      mail_memory_(all.mail_memory_, kFreeMailBytes) {}

int64_t Client::age_seconds() const { return (SteadyMs() - connected_ms_) / 1000; }

ClientCard Client::card() const {
  const std::lock_guard lock(card_mutex_);
  return card_;
}

// Connections borrow their buffers, so the fields about Redis's fixed ones are 0.
std::string Client::Describe() const {
  const ClientCard card = this->card();
  std::unique_lock lock(mutex_);
  std::string flags = card.flags + (is_blocked_ || is_paused_ ? "b" : "") + (endpoint_.is_unix ? "U" : "");
  const size_t mail_pieces = mail_.size();
  const size_t mail_bytes = mail_memory_.bytes();
  lock.unlock();
  constexpr std::string_view kFlagOrder = "OPxbtRBdcUeT";
  std::ranges::sort(flags, {}, [&](char flag) { return kFlagOrder.find(flag); });
  const size_t unsent_bytes = unsent_bytes_;
  return fmt::format(
      "id={} addr={} laddr={} fd={} name={} age={} idle={} flags={} db={} sub={} psub={} ssub={} multi={} watch={} "
      "qbuf={} qbuf-free=0 argv-mem=0 multi-mem={} rbs=0 rbp=0 obl={} oll={} omem={} tot-mem={} events={} cmd={} "
      "user={} redir={} resp={} lib-name={} lib-ver={}",
      id_, endpoint_.address, endpoint_.local_address, endpoint_.descriptor, card.name, age_seconds(),
      (SteadyMs() - card.active_ms) / 1000, flags.empty() ? "N" : flags, card.database, card.channels, card.patterns,
      card.shard_channels, card.queued_commands, card.watched_keys, card.input_bytes, card.queued_bytes, unsent_bytes,
      mail_pieces, mail_bytes, card.input_bytes + card.session_bytes + unsent_bytes + mail_bytes,
      unsent_bytes > 0 ? "rw" : "r", card.last_command, card.user, card.redirect_id, protocol(), card.library_name,
      card.library_version);
}

void Client::Wake() {
  const std::lock_guard lock(mutex_);
  WakeLocked();
}

void Client::WakeLocked() {
  if (wake_ && !is_wake_due_.exchange(true)) wake_();
}

void Client::Append(char type, std::string_view rest, uint64_t position) {
  const std::lock_guard lock(mutex_);
  if (is_killed_) return;
  const bool had_mail = !mail_.empty();
  mail_memory_.Set(mail_memory_.bytes() + 1 + rest.size());
  if (IsOverLimit()) [[unlikely]] {
    Log(LogLevel::kWarning, "Closing client " + std::to_string(id_) + ", which has not read " +
                                std::to_string(mail_memory_.bytes()) + " bytes of messages");
    ++all_.killed_for_mail_count_;
    mail_.clear();
    mail_memory_.Set(0);
    is_killed_ = true;
  } else {
    if (!had_mail || mail_.back().bytes.size() + rest.size() >= kMailPieceBytes) mail_.emplace_back();
    Mail& last = mail_.back();
    (last.bytes += type).append(rest);
    last.position = std::max(last.position, position);
    if (had_mail) return;
  }
  needs_attention_.store(true, std::memory_order_release);
  WakeLocked();
}

bool Client::IsOverLimit() {
  const Clients::MailLimits& limits = all_.mail_limits_;
  const size_t bytes = mail_memory_.bytes();
  const auto exceeds = [](size_t amount, size_t limit) { return limit != 0 && amount > limit; };
  if (exceeds(bytes, limits.hard_bytes)) return true;
  const MemoryPool& pool = mail_memory_.pool();
  if (mail_memory_.is_charged() && exceeds(pool.bytes, limits.total_bytes) && bytes * pool.holders > limits.total_bytes)
    return true;
  if (!exceeds(bytes, limits.soft_bytes)) {
    over_soft_limit_since_.reset();
    return false;
  }
  const auto now = std::chrono::steady_clock::now();
  if (!over_soft_limit_since_) over_soft_limit_since_ = now;
  return (now - *over_soft_limit_since_) / std::chrono::seconds(1) > limits.soft_seconds;
}

std::optional<Client::Mail> Client::TakeMail() {
  const std::lock_guard lock(mutex_);
  if (mail_.empty()) return std::nullopt;
  Mail oldest = std::move(mail_.front());
  mail_.pop_front();
  mail_memory_.Set(mail_memory_.bytes() - oldest.bytes.size());
  needs_attention_.store(!mail_.empty() || is_killed_, std::memory_order_release);
  return oldest;
}

void Client::Kill() {
  const std::lock_guard lock(mutex_);
  is_killed_ = needs_attention_ = true;
  WakeLocked();
}

bool Client::EndBlocking(Unblock why) {
  const std::lock_guard lock(mutex_);
  if (!is_blocked_ || unblock_ != Unblock::kNo) return false;
  unblock_ = why;
  WakeLocked();
  return true;
}

void Client::set_blocked(bool is_blocked) {
  const std::lock_guard lock(mutex_);
  if (std::exchange(is_blocked_, is_blocked) != is_blocked) all_.blocked_count_ += is_blocked ? 1 : -1;
  unblock_ = Unblock::kNo;
}

void Client::set_paused(bool is_paused) {
  const std::lock_guard lock(mutex_);
  if (std::exchange(is_paused_, is_paused) != is_paused) all_.blocked_count_ += is_paused ? 1 : -1;
}

std::shared_ptr<Client> Clients::Add(std::function<void()> wake, Client::Endpoint endpoint) {
  const std::lock_guard lock(mutex_);
  const uint64_t id = next_id_++;
  return by_id_[id] = std::make_shared<Client>(*this, id, std::move(endpoint), std::move(wake));
}

void Clients::Remove(Client& client) {
  client.set_paused(false);
  {
    const std::lock_guard lock(client.mutex_);
    client.wake_ = nullptr;
    client.is_killed_ = true;
  }
  const std::lock_guard lock(mutex_);
  by_id_.erase(client.id());
}

std::shared_ptr<Client> Clients::Find(uint64_t id) const {
  const std::lock_guard lock(mutex_);
  const auto found = by_id_.find(id);
  return found == by_id_.end() ? nullptr : found->second;
}

std::vector<std::shared_ptr<Client>> Clients::All() const {
  const std::lock_guard lock(mutex_);
  std::vector<std::shared_ptr<Client>> all;
  all.reserve(by_id_.size());
  for (const auto& [id, client] : by_id_) all.push_back(client);
  return all;
}

}  // namespace scoria
