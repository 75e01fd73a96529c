#pragma once

#include <array>
#include <cassert>
#include <cstring>
#include <string_view>

namespace scoria::encoding {

// Room for a few encoded numbers, with no allocation.
class SmallBytes {
 public:
  void push_back(char byte) { append({&byte, 1}); }
  void append(std::string_view bytes) {
    assert(size_ + bytes.size() <= bytes_.size());
    std::memcpy(bytes_.data() + size_, bytes.data(), bytes.size());
    size_ += bytes.size();
  }

  size_t size() const { return size_; }
  operator std::string_view() const { return {bytes_.data(), size_}; }

 private:
  std::array<char, 56> bytes_;
  size_t size_ = 0;
};

}  // namespace scoria::encoding
