#include "engine/types/bit_field.h"

namespace scoria {
namespace {

int64_t Highest(const BitField& field) { return INT64_MAX >> (63 - field.width + (field.is_signed ? 1 : 0)); }

int64_t Lowest(const BitField& field) { return field.is_signed ? -Highest(field) - 1 : 0; }

std::optional<int64_t> Overflowed(const BitField& field, int64_t value, bool upwards, FieldOverflow overflow) {
  if (overflow == FieldOverflow::kFail) return std::nullopt;
  if (overflow == FieldOverflow::kWrap) return field.ValueOf(value);
  return upwards ? Highest(field) : Lowest(field);
}

bool Holds(const BitField& field, int64_t value) { return value >= Lowest(field) && value <= Highest(field); }

}  // namespace

int64_t BitField::ValueOf(uint64_t bits) const {
  const int spare = 64 - width;
  return is_signed ? static_cast<int64_t>(bits << spare) >> spare : static_cast<int64_t>(bits << spare >> spare);
}

std::optional<int64_t> BitField::Fit(int64_t value, FieldOverflow overflow) const {
  if (Holds(*this, value)) return value;
  // Redis takes a negative value for a huge one if the field is unsigned, or if it lies 2^63 or more below the highest.
  const bool upwards = value > 0 || !is_signed || value <= INT64_MIN + Highest(*this);
  return Overflowed(*this, value, upwards, overflow);
}

std::optional<int64_t> BitField::FitSum(int64_t value, int64_t increment, FieldOverflow overflow) const {
  int64_t sum = 0;
  if (!__builtin_add_overflow(value, increment, &sum) && Holds(*this, sum)) return sum;
  return Overflowed(*this, sum, /*upwards=*/increment > 0, overflow);
}

}  // namespace scoria
