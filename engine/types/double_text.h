#pragma once

#include <array>
#include <cstddef>
#include <string_view>

namespace scoria {

// A double as Redis writes a score, with no allocation: 3, 0.1, 1e+20, -inf. It reads back as the same number.
class DoubleText {
 public:
  explicit DoubleText(double value);

  std::string_view view() const { return {text_.data(), size_}; }

 private:
  void Append(std::string_view text) { size_ += text.copy(text_.data() + size_, text.size()); }
  void AppendPositive(double value);

  std::array<char, 32> text_;
  size_t size_ = 0;
};

}  // namespace scoria
