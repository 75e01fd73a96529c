#include "tests/harness/client.h"

#include <charconv>
#include <stdexcept>

namespace scoria::harness {
namespace {

[[noreturn]] void ThrowMalformed(std::string_view bytes) {
  throw std::runtime_error("malformed reply at " + Printable(bytes));
}

int64_t ParseLength(const std::string& line) {
  int64_t length = 0;
  const auto [end, error] = std::from_chars(line.data(), line.data() + line.size(), length);
  if (error != std::errc() || end != line.data() + line.size() || length < -1) ThrowMalformed(line);
  return length;
}

}  // namespace

Reply Client::Call(const Command& command) {
  socket_.Write(Encode(command));
  return Read();
}

std::vector<Reply> Client::Pipeline(const std::vector<Command>& commands) {
  Send(commands);
  return Read(commands.size());
}

void Client::Send(const std::vector<Command>& commands) {
  std::string bytes;
  for (const Command& command : commands) bytes += Encode(command);
  socket_.Write(bytes);
}

Reply Client::Read() {
  if (parsed_ > buffer_.size() / 2) buffer_.erase(0, std::exchange(parsed_, 0));
  return ParseValue();
}

std::vector<Reply> Client::Read(size_t count) {
  std::vector<Reply> replies(count);
  for (Reply& reply : replies) reply = Read();
  return replies;
}

std::string Client::ReadUntilClosed() {
  try {
    while (true) socket_.ReadInto(buffer_);
  } catch (const Disconnected&) {
    return buffer_.substr(std::exchange(parsed_, buffer_.size()));
  }
}

void Client::AwaitBytes() {
  if (parsed_ == buffer_.size()) socket_.ReadInto(buffer_);
}

std::vector<std::string> Client::Walk(const Command& prefix, const Command& options) {
  constexpr int kMaxPages = 1'000'000;
  Command command = prefix;
  command.emplace_back("0");
  command.insert(command.end(), options.begin(), options.end());
  std::vector<std::string> elements;
  for (int pages = 0; pages < kMaxPages; ++pages) {
    const Reply page = Call(command);
    if (page.elements.size() != 2) throw std::runtime_error(Printable(command) + " gave " + Printable(page.raw));
    for (const Reply& element : page.elements[1].elements) elements.push_back(element.text);
    if (page.elements[0].text == "0") return elements;
    command[prefix.size()] = page.elements[0].text;
  }
  throw std::runtime_error(Printable(command) + " never came back to cursor 0");
}

Reply Client::ParseValue() {
  const size_t start = parsed_;
  const std::string line = TakeLine();
  if (line.empty()) ThrowMalformed(buffer_.substr(start));
  Reply reply{.type = line[0], .text = line.substr(1)};
  const auto is_one_of = [&](std::string_view types) { return types.find(reply.type) != std::string_view::npos; };
  if (is_one_of("$=!")) {
    const int64_t size = ParseLength(reply.text);
    reply.text = size < 0 ? "" : TakePayload(size);
  } else if (is_one_of("*~>%")) {
    const int64_t count = ParseLength(reply.text) * (reply.type == '%' ? 2 : 1);
    for (int64_t i = 0; i < count; ++i) reply.elements.push_back(ParseValue());
  } else if (!is_one_of("+-:_,#(")) {
    ThrowMalformed(line);
  }
  reply.raw = buffer_.substr(start, parsed_ - start);
  return reply;
}

std::string Client::TakeLine() {
  size_t end = 0;
  while ((end = buffer_.find("\r\n", parsed_)) == std::string::npos) socket_.ReadInto(buffer_);
  return TakePayload(end - parsed_);
}

std::string Client::TakePayload(size_t size) {
  while (buffer_.size() < parsed_ + size + 2) socket_.ReadInto(buffer_);
  if (buffer_.compare(parsed_ + size, 2, "\r\n") != 0) ThrowMalformed(buffer_.substr(parsed_));
  std::string payload = buffer_.substr(parsed_, size);
  parsed_ += size + 2;
  return payload;
}

}  // namespace scoria::harness
