#include "tools/bench/server.h"

#include <netinet/in.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <csignal>
#include <thread>

#include "tools/bench/failure.h"
#include "tools/bench/files.h"

namespace scoria::bench {
namespace {

namespace fs = std::filesystem;

constexpr std::chrono::milliseconds kPollPeriod{100};
constexpr std::chrono::minutes kStartOrStopLimit{5};
constexpr std::chrono::minutes kBackgroundWorkLimit{60};
// One job's end may start another, so a single idle reading proves little.
constexpr int kIdlePolls = 10;
constexpr size_t kLogTailBytes = 1500;

uint16_t FreePort() {
  sockaddr_in address = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
  auto* generic = reinterpret_cast<sockaddr*>(&address);
  socklen_t size = sizeof(address);
  const int probe = socket(AF_INET, SOCK_STREAM, 0);
  const bool found = bind(probe, generic, size) == 0 && getsockname(probe, generic, &size) == 0;
  close(probe);
  if (!found) Fail("cannot find a free loopback port");
  return ntohs(address.sin_port);
}

void Await(std::string_view event, std::chrono::minutes limit, const std::function<bool()>& has_happened) {
  const auto deadline = std::chrono::steady_clock::now() + limit;
  while (!has_happened()) {
    FailIfInterrupted();
    if (std::chrono::steady_clock::now() > deadline) Fail("waited {} minutes for {}", limit.count(), event);
    std::this_thread::sleep_for(kPollPeriod);
  }
}

fs::path LogFile(const fs::path& home) { return home / "log"; }

std::string LogTail(const fs::path& home) {
  const std::string log = ReadFile(LogFile(home));
  return log.size() <= kLogTailBytes ? log : log.substr(log.find('\n', log.size() - kLogTailBytes) + 1);
}

std::unique_ptr<MemoryCap> MakeCap(const Product& product, const Conditions& conditions) {
  if (conditions.cap_bytes == 0 || conditions.is_loading) return nullptr;
  return std::make_unique<MemoryCap>(product.name, conditions.cap_bytes);
}

}  // namespace

Server::Server(const Contestant& contestant, const Conditions& conditions, const fs::path& home)
    : product_(*contestant.product),
      home_(home),
      endpoint_{.port = FreePort()},
      cap_(MakeCap(product_, conditions)),
      process_(PrepareCommand(contestant, conditions), LogFile(home), cap_.get()) {
  TakeTurn([this] { Await("it to start", kStartOrStopLimit, [this] { return IsReady(); }); });
}

void Server::TakeTurn(const std::function<void()>& action) {
  process_.Signal(SIGCONT);
  try {
    action();
  } catch (const std::exception& error) {
    FailIfInterrupted();
    std::this_thread::sleep_for(kPollPeriod);  // A dying server's sockets close before it can be waited for.
    const std::string state = process_.HasEnded() ? process_.DescribeEnd() : "is still running";
    Fail("{}: {}\nIt {}. Its log ends:\n{}", product_.title, error.what(), state, LogTail(home_));
  }
  process_.Signal(SIGSTOP);
  SyncFileSystem(home_);  // Otherwise the kernel would write its dirty pages during a rival's turn.
}

void Server::AwaitBackgroundWork() {
  int idle_polls = 0;
  Await("its background work", kBackgroundWorkLimit, [&] {
    idle_polls = HasBackgroundWork() ? 0 : idle_polls + 1;
    return idle_polls == kIdlePolls;
  });
}

std::string Server::Version() const { return Client(endpoint_).Info()[std::string(product_.version_field)]; }

uint64_t Server::StoreReads() const {
  if (product_.reads_field.empty()) return 0;
  return std::stoull(Client(endpoint_).Info()[std::string(product_.reads_field)]);
}

void Server::Stop() {
  TakeTurn([this] {
    process_.Signal(SIGTERM);
    Await("it to stop", kStartOrStopLimit, [this] { return process_.HasEnded(); });
    if (!process_.Succeeded()) Fail("it did not stop cleanly");
  });
}

std::vector<std::string> Server::PrepareCommand(const Contestant& contestant, const Conditions& conditions) const {
  fs::create_directories(DataDirectory(home_));
  WriteFile(LogFile(home_), "");

  Settings settings = contestant.overrides;
  settings.merge(product_.settings(conditions, LogFile(home_)));  // Names that are already there win.
  settings["bind"] = endpoint_.host;
  settings["port"] = std::to_string(endpoint_.port);
  settings["dir"] = DataDirectory(home_);
  std::vector<std::string> command = {contestant.program};
  for (const auto& [name, value] : settings) command.insert(command.end(), {"--" + name, value});
  return command;
}

bool Server::IsReady() {
  if (process_.HasEnded()) Fail("it did not start");
  try {
    Client(endpoint_).Call("PING");
    return true;
  } catch (const std::runtime_error&) {
    return false;  // It is not listening yet, or is still reading its data.
  }
}

bool Server::HasBackgroundWork() const {
  const auto info = Client(endpoint_).Info();
  return std::any_of(product_.background_fields.begin(), product_.background_fields.end(), [&](std::string_view name) {
    const auto field = info.find(std::string(name));
    if (field == info.end()) Fail("INFO has no field {}", name);
    return field->second != "0";
  });
}

}  // namespace scoria::bench
