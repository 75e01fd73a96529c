#include "tools/bench/client.h"

#include <absl/strings/str_split.h>
#include <hiredis/hiredis.h>

#include "tools/bench/failure.h"

namespace scoria::bench {
namespace {

constexpr timeval kTimeout = {.tv_sec = 60};

redisContext* Connect(const Endpoint& endpoint) {
  if (!endpoint.unix_socket.empty()) return redisConnectUnixWithTimeout(endpoint.unix_socket.c_str(), kTimeout);
  return redisConnectWithTimeout(endpoint.host.c_str(), endpoint.port, kTimeout);
}

std::string Address(const Endpoint& endpoint) {
  return endpoint.unix_socket.empty() ? fmt::format("{}:{}", endpoint.host, endpoint.port) : endpoint.unix_socket;
}

}  // namespace

Client::Client(const Endpoint& endpoint) : context_(Connect(endpoint), redisFree) {
  if (!context_) throw std::bad_alloc();
  if (context_->err != 0) Fail("cannot connect to {}: {}", Address(endpoint), context_->errstr);
  redisSetTimeout(context_.get(), kTimeout);
  if (!endpoint.password.empty()) Call("AUTH", endpoint.password.c_str());
}

std::string Client::Call(const char* command, const char* first, const char* second) {
  const char* words[] = {command, first, second};
  const int count = first == nullptr ? 1 : second == nullptr ? 2 : 3;
  const std::unique_ptr<redisReply, void (*)(void*)> reply(
      static_cast<redisReply*>(redisCommandArgv(context_.get(), count, words, nullptr)), freeReplyObject);
  if (!reply) Fail("{} failed: {}", command, context_->errstr);
  if (reply->type == REDIS_REPLY_ERROR) Fail("{} failed: {}", command, reply->str);
  return reply->str == nullptr ? std::string() : std::string(reply->str, reply->len);
}

bool Client::HasCommand(const char* command) {
  try {
    Call(command);
    return true;
  } catch (const std::runtime_error& error) {
    if (context_->err != 0) throw;
    return std::string_view(error.what()).find("unknown command") == std::string_view::npos;
  }
}

std::map<std::string, std::string> Client::Info(const char* section) {
  const std::string text = Call("INFO", section);
  std::map<std::string, std::string> fields;
  for (const absl::string_view line : absl::StrSplit(text, "\r\n")) {
    const size_t colon = line.find(':');
    if (colon != absl::string_view::npos) fields.emplace(line.substr(0, colon), line.substr(colon + 1));
  }
  return fields;
}

int Client::ReleaseSocket() && { return redisFreeKeepFd(context_.release()); }

}  // namespace scoria::bench
