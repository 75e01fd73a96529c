#include "engine/types/double_text.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <cstdlib>

#include "engine/types/numbers.h"

// The digits come from Grisu2 (Loitsch, "Printing Floating-Point Numbers Quickly and Accurately with Integers"), as
// Redis's do. They are not always the shortest or the nearest, so std::to_chars would now and then give other text.

namespace scoria {
namespace {

__extension__ using Uint128 = unsigned __int128;

// significand * 2^exponent
struct Binary {
  uint64_t significand = 0;
  int exponent = 0;
};

// digits * 10^exponent
struct Decimal {
  uint64_t digits = 0;
  int exponent = 0;
};

constexpr int kFirstPower = -348;
constexpr int kPowerStep = 8;
constexpr int kPowerCount = 87;

// Every eighth power of ten, rounded to 64 bits. Working with 124 keeps the error of the steps out of those.
constexpr std::array<Binary, kPowerCount> kPowersOfTen = [] {
  constexpr int kBits = 124;
  std::array<Binary, kPowerCount> powers;
  for (const int step : {1, -1}) {
    Uint128 wide = Uint128{1} << (kBits - 1);
    int exponent = 1 - kBits;
    for (int place = -kFirstPower; place >= 0 && place < kPowerCount * kPowerStep; place += step) {
      if (place % kPowerStep == 0) {
        const auto rounded = static_cast<uint64_t>(((wide >> (kBits - 65)) + 1) >> 1);
        powers[place / kPowerStep] = {rounded, exponent + kBits - 64};
      }
      wide = step > 0 ? wide * 10 : (wide << 4) / 10;
      if (step < 0) exponent -= 4;
      for (; (wide >> kBits) != 0; wide >>= 1) ++exponent;
    }
  }
  return powers;
}();

uint64_t RoundedHighHalf(uint64_t a, uint64_t b) {
  return static_cast<uint64_t>((Uint128{a} * b + (uint64_t{1} << 63)) >> 64);
}

// A number and the interval that reads back as it, all multiplied by 10^power and in fixed point.
struct Scaled {
  uint64_t low;
  uint64_t value;
  uint64_t high;
  int fraction_bits;
  int power;
};

Scaled Scale(double number) {
  constexpr uint64_t kHiddenBit = uint64_t{1} << 52;
  constexpr int kMaxFractionBits = 60;
  const auto bits = std::bit_cast<uint64_t>(number);
  const auto biased_exponent = static_cast<int>(bits >> 52);
  const uint64_t significand = bits % kHiddenBit + (biased_exponent == 0 ? 0 : kHiddenBit);
  const int shift = std::countl_zero(significand);
  const int exponent = std::max(biased_exponent, 1) - 1075 - shift;
  const uint64_t value = significand << shift;
  const uint64_t half_gap_above = uint64_t{1} << (shift - 1);
  const uint64_t half_gap_below = significand == kHiddenBit ? half_gap_above / 2 : half_gap_above;

  const auto fraction_bits = [&](const Binary& power) { return -(exponent + power.exponent + 64); };
  const auto power = std::partition_point(kPowersOfTen.begin(), kPowersOfTen.end(),
                                          [&](const Binary& each) { return fraction_bits(each) > kMaxFractionBits; });
  // The interval is narrowed by what the rounding may have added to it.
  return {.low = RoundedHighHalf(value - half_gap_below, power->significand) + 1,
          .value = RoundedHighHalf(value, power->significand),
          .high = RoundedHighHalf(value + half_gap_above, power->significand) - 1,
          .fraction_bits = fraction_bits(*power),
          .power = kFirstPower + kPowerStep * static_cast<int>(power - kPowersOfTen.begin())};
}

// Cuts the top of the interval off at the coarsest decimal place that stays inside, then steps down towards the value.
Decimal ToDecimal(double number) {
  const Scaled scaled = Scale(number);
  uint64_t width = scaled.high - scaled.low;
  uint64_t to_value = scaled.high - scaled.value;
  uint64_t unit = uint64_t{1} << scaled.fraction_bits;  // Of the last digit.
  uint64_t cut_off = scaled.high & (unit - 1);
  Decimal decimal{scaled.high >> scaled.fraction_bits, -scaled.power};

  if (cut_off <= width) {
    for (; decimal.digits >= 10 && cut_off + decimal.digits % 10 * unit <= width; ++decimal.exponent) {
      cut_off += decimal.digits % 10 * unit;
      decimal.digits /= 10;
      unit *= 10;
    }
  } else {
    for (; cut_off >= width; --decimal.exponent) {
      cut_off *= 10;
      width *= 10;
      to_value *= 10;
      decimal.digits = decimal.digits * 10 + (cut_off >> scaled.fraction_bits);
      cut_off &= unit - 1;
    }
  }
  for (; cut_off < to_value && width - cut_off >= unit && to_value - cut_off > unit / 2; cut_off += unit) {
    --decimal.digits;
  }
  return decimal;
}

}  // namespace

DoubleText::DoubleText(double value) {
  constexpr double kMaxPlainInteger = 0x1p62;
  const double magnitude = std::fabs(value);
  if (std::isnan(value)) {
    Append("nan");
    return;
  }
  if (std::signbit(value)) Append("-");
  if (magnitude <= kMaxPlainInteger && static_cast<double>(static_cast<int64_t>(magnitude)) == magnitude) {
    Append(IntegerText(static_cast<int64_t>(magnitude)).view());
  } else if (std::isinf(value)) {
    Append("inf");
  } else {
    AppendPositive(magnitude);
  }
}

void DoubleText::AppendPositive(double value) {
  constexpr std::string_view kZeros = "0000000";
  const Decimal decimal = ToDecimal(value);
  const IntegerText digit_text(static_cast<int64_t>(decimal.digits));
  const std::string_view digits = digit_text.view();
  const int whole_digits = static_cast<int>(digits.size()) + decimal.exponent;
  const int magnitude = whole_digits - 1;

  if (decimal.exponent >= 0 && decimal.exponent <= std::ssize(kZeros)) {
    Append(digits);
    Append(kZeros.substr(0, decimal.exponent));
  } else if (decimal.exponent < 0 && (decimal.exponent > -7 || std::abs(magnitude) < 4)) {
    Append(whole_digits > 0 ? digits.substr(0, whole_digits) : "0");
    Append(".");
    Append(kZeros.substr(0, std::max(-whole_digits, 0)));
    Append(digits.substr(std::max(whole_digits, 0)));
  } else {
    Append(digits.substr(0, 1));
    if (digits.size() > 1) Append(".");
    Append(digits.substr(1));
    Append(magnitude < 0 ? "e-" : "e+");
    Append(IntegerText(std::abs(magnitude)).view());
  }
}

}  // namespace scoria
