#pragma once

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>

#include "server/clients/memory_share.h"

namespace scoria {

// A connection's input that could not be run as it arrived. An idle connection holds none.
class InputBuffer {
 public:
  // Any connection may hold this much. What it holds beyond is added to a total that all share.
  static constexpr size_t kFreeBytes = 128 << 10;

  explicit InputBuffer(MemoryPool& pool) : memory_(pool, kFreeBytes) {}

  std::string_view view() const { return std::string_view(bytes_).substr(start_); }
  size_t size() const { return bytes_.size() - start_ + arrived_.size(); }
  bool is_charged() const { return memory_.is_charged(); }

  void Append(std::string_view bytes);
  void Consume(size_t size);
  // Makes room for a request of `size` bytes, unless that takes the total beyond `max_total_bytes`.
  bool Reserve(size_t size, size_t max_total_bytes);

  // In between, view() neither moves nor grows.
  void Pin() { is_pinned_ = true; }
  void Unpin();

 private:
  void Charge() { memory_.Set(std::max(reserved_bytes_, bytes_.size() + arrived_.size())); }

  MemoryShare memory_;
  std::string bytes_;
  size_t start_ = 0;
  std::string arrived_;  // While pinned.
  size_t reserved_bytes_ = 0;
  bool is_pinned_ = false;
};

}  // namespace scoria
