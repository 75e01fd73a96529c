#include "tests/commands/command_test.h"

#include <absl/strings/escaping.h>

#include <atomic>
#include <future>
#include <stdexcept>
#include <thread>

#include "engine/runtime/engine.h"
#include "server/command/permissions.h"
#include "server/commands/all_commands.h"
#include "server/config/live_config.h"
#include "server/dispatch/dispatch.h"
#include "server/dispatch/job.h"
#include "server/resp/split_words.h"
#include "tests/harness/files.h"

namespace scoria {
namespace {

void Check(const Status& status) {
  if (!status.ok()) throw std::runtime_error(std::string(status.message()));
}

// Takes one value from the front of `resp`, adds its scalars to `scalars`, and returns it as Cli shows it.
std::string Render(std::string_view& resp, std::vector<std::string>& scalars) {
  const char type = resp.at(0);
  const std::string line(resp.substr(1, resp.find("\r\n") - 1));
  resp.remove_prefix(line.size() + 3);
  if (type == '_' || (line == "-1" && type != ':')) return scalars.emplace_back("(nil)");
  if (type == '$' || type == '=') {
    const size_t size = std::stoull(line);
    const std::string& text = scalars.emplace_back(resp.substr(0, size).substr(type == '=' ? 4 : 0));
    resp.remove_prefix(size + 2);
    return '"' + absl::CHexEscape(text) + '"';
  }
  if (type != '*' && type != '~' && type != '%' && type != '>') {
    scalars.push_back(line);
    return type == ':' ? "(integer) " + line : type == '-' ? "(error) " + line : line;
  }
  std::string elements;
  for (size_t next = 0, count = std::stoull(line); next < count; ++next) {
    elements += (next == 0 ? "" : ", ") + Render(resp, scalars);
    if (type == '%') elements += ": " + Render(resp, scalars);
  }
  return type == '%' ? '{' + elements + '}' : '[' + elements + ']';
}

std::string RunJob(Job& job) {
  while (!job.is_done()) {
    const auto resumed = std::make_shared<std::promise<void>>();
    job.Advance([resumed] { resumed->set_value(); });
    resumed->get_future().wait();
    if (job.TakeWishToPause()) std::this_thread::yield();
  }
  job.Conclude();
  std::string whole;
  if (const std::unique_ptr<SpilledReply> spilled = job.TakeSpilled()) {
    while (!spilled->is_drained()) Check(spilled->ReadNext(whole));
  }
  return whole + job.reply_rest();
}

}  // namespace

struct CommandTest::World {
  void Open() {
    const int protocol = session ? session->protocol() : 2;
    const int database = session ? session->database : 0;
    session.reset();
    server.reset();
    engine.reset();
    Result<std::unique_ptr<Engine>> opened = Engine::Open({.folder = folder.Path("data"),
                                                           .sync = SyncPolicy::kNever,
                                                           .memory_bytes = size_t{16} << 30,
                                                           .journal_segment_bytes = 512 << 10,
                                                           .clock_ms = [this] { return now_ms.load(); }});
    Check(opened.status());
    engine = std::move(*opened);
    server = std::make_unique<ServerState>(config, *engine, AllCommands(), [] {});
    Check(LoadUsers(*server));
    Connect();
    session->client->set_protocol(protocol);
    session->database = database;
  }

  void Connect() {
    session = std::make_unique<Session>(*server, [] {});
  }

  harness::TempDir folder;
  std::atomic<int64_t> now_ms{1'800'000'000'000};
  LiveConfig config{Config()};
  std::unique_ptr<Engine> engine;
  std::unique_ptr<ServerState> server;
  std::unique_ptr<Session> session;
};

CommandTest::CommandTest() : world_(std::make_unique<World>()) { world_->Open(); }

CommandTest::~CommandTest() = default;

std::string CommandTest::Cli(std::string_view line) { return Cli(SplitWords(line).value()); }

std::string CommandTest::Cli(const std::vector<std::string>& words) {
  const std::string reply = Run(words);
  std::string_view rest = reply;
  std::vector<std::string> scalars;
  std::string rendered = Render(rest, scalars);
  EXPECT_EQ(rest, "") << "more than one reply";
  return rendered;
}

std::vector<std::string> CommandTest::Strings(std::string_view line) {
  const std::string reply = Run(SplitWords(line).value());
  std::string_view rest = reply;
  std::vector<std::string> scalars;
  Render(rest, scalars);
  return scalars;
}

std::string CommandTest::Run(const std::vector<std::string>& words) {
  const std::vector<std::string_view> args(words.begin(), words.end());
  Session& session = *world_->session;
  std::string out;
  ReplyWriter reply(out, session.protocol());
  Call call(*world_->server);
  const Dispatched dispatched = Dispatch(args, session, call, reply);
  if (dispatched.answer.ok()) return out;
  Job job(*dispatched.command, args, session);
  return RunJob(job);
}

void CommandTest::Reconnect() { world_->Connect(); }

void CommandTest::Restart() {
  Check(engine().Checkpoint());
  Crash();
}

void CommandTest::Crash() { world_->Open(); }

int64_t CommandTest::NowMs() const { return world_->now_ms; }
void CommandTest::AdvanceMs(int64_t step_ms) { world_->now_ms += step_ms; }
Engine& CommandTest::engine() { return *world_->engine; }

}  // namespace scoria
