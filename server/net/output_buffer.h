#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace scoria {

// Replies that have not been sent, in order, each held back until the journal has acknowledged what it shows.
class OutputBuffer {
 public:
  // Append replies to this, then call Hold.
  std::string& bytes() { return bytes_; }
  size_t size() const { return bytes_.size(); }

  // What was appended since the last call waits for `position`.
  void Hold(uint64_t position) {
    if (bytes_.size() == (holds_.empty() ? released_ : holds_.back().end)) return;
    // The journal acknowledges many positions at once, so a long list of them gains nothing.
    if (!holds_.empty() && (position <= holds_.back().position || holds_.size() == kMaxHolds)) {
      holds_.back() = {bytes_.size(), std::max(position, holds_.back().position)};
    } else {
      holds_.push_back({bytes_.size(), position});
    }
  }

  // What may be sent now.
  std::string_view Release(uint64_t acknowledged) {
    auto hold = holds_.begin();
    for (; hold != holds_.end() && hold->position <= acknowledged; ++hold) released_ = hold->end;
    holds_.erase(holds_.begin(), hold);
    return std::string_view(bytes_).substr(0, released_);
  }

  void DropReleased() {
    bytes_.erase(0, released_);
    for (Held& hold : holds_) hold.end -= released_;
    released_ = 0;
  }

  // The position that the first held reply waits for, or 0.
  uint64_t awaited_position() const { return holds_.empty() ? 0 : holds_.front().position; }

 private:
  static constexpr size_t kMaxHolds = 16;

  struct Held {
    size_t end;
    uint64_t position;
  };

  std::string bytes_;
  size_t released_ = 0;
  std::vector<Held> holds_;
};

}  // namespace scoria
