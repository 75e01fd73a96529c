#pragma once

#include <cstdint>
#include <optional>

namespace scoria {

// What becomes of a value that a field cannot hold.
enum class FieldOverflow { kWrap, kSaturate, kFail };

// An integer within a bitmap, most significant bit first: 1 to 64 bits if it is signed, and up to 63 if not.
struct BitField {
  int64_t offset = 0;
  int width = 1;
  bool is_signed = false;

  // The number that the lowest `width` of these bits stand for.
  int64_t ValueOf(uint64_t bits) const;
  // Both return what the field is to hold, or nothing on an overflow under kFail.
  std::optional<int64_t> Fit(int64_t value, FieldOverflow overflow) const;
  std::optional<int64_t> FitSum(int64_t value, int64_t increment, FieldOverflow overflow) const;
};

}  // namespace scoria
