#include "tests/differential/listener.h"

#include <algorithm>
#include <stdexcept>
#include <tuple>
#include <utility>

namespace scoria::differential {
namespace {

// A message on this channel begins or ends a stretch to leave out.
constexpr char kUnheard[] = "unheard";

// SORT looks for these in the order of a set's members, which is each server's own.
bool IsNamedByPattern(const std::string& key) { return key.starts_with("weight:") || key.starts_with("row:"); }

}  // namespace

Listener::Listener(const harness::Server& server) : client_(server.Connect()) {
  for (const harness::Reply& reply :
       client_.Pipeline({{"CONFIG", "SET", "notify-keyspace-events", "AKEmn"}, {"PSUBSCRIBE", "*"}})) {
    if (reply.IsError()) throw std::runtime_error("cannot listen: " + reply.text);
  }
}

std::vector<harness::Command> Listener::Unheard(const harness::Command& command) {
  return {{"PUBLISH", kUnheard, ""}, command, {"PUBLISH", kUnheard, ""}};
}

std::string Listener::TakeNotifications() {
  std::string heard;
  bool is_heard = true;
  for (harness::Reply reply = client_.Call({"PING"}); reply.elements.at(0).text != "pong"; reply = client_.Read()) {
    const std::string& channel = reply.elements.at(2).text;
    const std::string& message = reply.elements.at(3).text;
    if (channel == kUnheard) {
      is_heard = !is_heard;
      continue;
    }
    const std::string topic = channel.substr(channel.find(':') + 1);
    const auto [event, key] = channel.starts_with("__keyspace") ? std::tie(message, topic) : std::tie(topic, message);
    const std::string line = std::string(channel).append(" ").append(message).append("; ");
    if (event == "expired") {
      expiries_.push_back(line);
    } else if (is_heard && !(event == "keymiss" && IsNamedByPattern(key))) {
      heard += line;
    }
  }
  return heard;
}

std::string Listener::TakeExpiries() {
  std::sort(expiries_.begin(), expiries_.end());
  std::string joined;
  for (const std::string& line : std::exchange(expiries_, {})) joined += line;
  return joined;
}

}  // namespace scoria::differential
