#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#include "tools/bench/random.h"

namespace scoria::bench {

// Written as the prefix and 16 hex digits. Loaded keys have tag 0; any other tag names a new key right beside one.
struct Key {
  std::string_view prefix;
  uint32_t number;
  uint32_t tag = 0;
};

// The commands that one connection has yet to see answered, in RESP. Stops allocating once it has grown.
//   queue.Command("HGET", 2).Add(key).Add("user").ExpectAtLeast(32);
class CommandQueue {
 public:
  struct Entry {
    std::string_view name;
    size_t end_offset;
    int64_t min_reply_size;
  };

  // `name` must outlive the queue. Exactly `argument_count` arguments must follow.
  CommandQueue& Command(std::string_view name, size_t argument_count);
  CommandQueue& Add(std::string_view argument);
  CommandQueue& Add(const Key& key);
  CommandQueue& AddNumber(int64_t number);
  CommandQueue& AddRandomText(Random& random, size_t size);
  // A smaller reply, as ReplySkimmer sizes it, means that data is missing and fails the run.
  void ExpectAtLeast(int64_t reply_size) { entries_.back().min_reply_size = reply_size; }

  size_t size() const { return entries_.size(); }
  const Entry& operator[](size_t index) const { return entries_[index]; }
  std::string_view BytesOfFirst(size_t count) const { return {bytes_.data(), EndOfFirst(count)}; }
  void DropFirst(size_t count);

 private:
  size_t EndOfFirst(size_t count) const { return count == 0 ? 0 : entries_[count - 1].end_offset; }
  void AddHeader(char type, size_t number, size_t room_after);
  // Returns where the argument's `size` bytes go.
  char* AddBlank(size_t size);

  std::vector<char> bytes_;
  size_t used_bytes_ = 0;
  std::vector<Entry> entries_;
};

}  // namespace scoria::bench
