#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/container/inlined_vector.h>

#include <array>
#include <atomic>
#include <cstdint>
#include <functional>
#include <list>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>

namespace scoria {

// Which clients may have cached each key. Keys of all databases share it, by name. Threading: thread-safe.
class TrackingTable {
 public:
  struct Entry {
    std::string key;
    absl::InlinedVector<uint64_t, 2> readers;  // Client ids, ascending. Some may have gone.
  };

  // `max_keys` may be 0 for no limit.
  void SetLimits(size_t max_keys, size_t max_bytes);

  void Add(std::string_view key, uint64_t reader);
  std::optional<Entry> Take(std::string_view key);
  // While the table is over a limit, takes a key that has not been read for long.
  std::optional<Entry> TakeExcess();
  // Empties the table in constant time. What it held is freed with the result, which does nothing else.
  std::function<void()> Clear();

  size_t key_count() const { return key_count_; }
  size_t reader_count() const { return reader_count_; }

 private:
  struct Contents {
    std::list<Entry> entries;  // The last that was read is at the back.
    absl::flat_hash_map<std::string_view, std::list<Entry>::iterator> by_key;
    size_t reader_count = 0;
    size_t name_bytes = 0;
  };
  struct alignas(64) Shard {
    std::mutex mutex;
    Contents contents;
  };

  Shard& ShardOf(std::string_view key);
  bool IsOverLimit() const;
  Entry Remove(Contents& contents, std::list<Entry>::iterator entry);

  std::array<Shard, 32> shards_;
  std::atomic<size_t> max_keys_ = 0;
  std::atomic<size_t> max_bytes_ = SIZE_MAX;
  std::atomic<size_t> key_count_ = 0;
  std::atomic<size_t> reader_count_ = 0;
  std::atomic<size_t> name_bytes_ = 0;
  std::atomic<size_t> next_to_shrink_ = 0;
};

}  // namespace scoria
