#include "tools/bench/command_queue.h"

#include <algorithm>
#include <charconv>

namespace scoria::bench {
namespace {

constexpr size_t kMaxDigits = 20;
constexpr std::string_view kLineEnd = "\r\n";

}  // namespace

CommandQueue& CommandQueue::Command(std::string_view name, size_t argument_count) {
  entries_.push_back({.name = name, .min_reply_size = INT64_MIN});
  AddHeader('*', argument_count + 1, 0);
  return Add(name);
}

CommandQueue& CommandQueue::Add(std::string_view argument) {
  std::copy(argument.begin(), argument.end(), AddBlank(argument.size()));
  return *this;
}

CommandQueue& CommandQueue::Add(const Key& key) {
  char* out = std::copy(key.prefix.begin(), key.prefix.end(), AddBlank(key.prefix.size() + 16));
  const uint64_t id = uint64_t{key.number} << 32 | key.tag;
  for (int shift = 60; shift >= 0; shift -= 4) *out++ = "0123456789abcdef"[(id >> shift) & 15];
  return *this;
}

CommandQueue& CommandQueue::AddNumber(int64_t number) {
  char digits[kMaxDigits];
  return Add(std::string_view(digits, std::to_chars(digits, digits + kMaxDigits, number).ptr));
}

CommandQueue& CommandQueue::AddRandomText(Random& random, size_t size) {
  random.FillWithText(AddBlank(size), size);
  return *this;
}

void CommandQueue::DropFirst(size_t count) {
  if (count == 0) return;
  const size_t dropped_bytes = EndOfFirst(count);
  std::copy(bytes_.data() + dropped_bytes, bytes_.data() + used_bytes_, bytes_.data());
  used_bytes_ -= dropped_bytes;
  entries_.erase(entries_.begin(), entries_.begin() + static_cast<ptrdiff_t>(count));
  for (Entry& entry : entries_) entry.end_offset -= dropped_bytes;
}

void CommandQueue::AddHeader(char type, size_t number, size_t room_after) {
  const size_t needed = used_bytes_ + 1 + kMaxDigits + kLineEnd.size() + room_after;
  if (needed > bytes_.size()) bytes_.resize(2 * needed);
  char* out = bytes_.data() + used_bytes_;
  *out++ = type;
  out = std::to_chars(out, out + kMaxDigits, number).ptr;
  used_bytes_ = std::copy(kLineEnd.begin(), kLineEnd.end(), out) - bytes_.data();
}

char* CommandQueue::AddBlank(size_t size) {
  AddHeader('$', size, size + kLineEnd.size());
  char* blank = bytes_.data() + used_bytes_;
  used_bytes_ = std::copy(kLineEnd.begin(), kLineEnd.end(), blank + size) - bytes_.data();
  entries_.back().end_offset = used_bytes_;
  return blank;
}

}  // namespace scoria::bench
