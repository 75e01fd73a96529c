#include "engine/types/bitmap.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>

#include "engine/types/bit_kernels.h"

namespace scoria {
namespace {

uint64_t BytesFor(int64_t bits) { return (bits + 7) / 8; }

// The bytes that a field lies in, as one big-endian number. There are at most nine.
class FieldBytes {
 public:
  explicit FieldBytes(BitField field)
      : field_(field),
        size_(BytesFor(field.offset + field.width) - first()),
        bits_after_(-(field.offset + field.width) & 7) {}

  Status ReadFrom(Bytes& bytes) {
    std::array<char, kMaxSize> buffer;
    const std::span<char> used = std::span(buffer).first(size_);
    SCORIA_TRY(bytes.CopyOut(first(), used));
    for (const char byte : used) number_ = number_ << 8 | static_cast<uint8_t>(byte);
    return Status::Ok();
  }

  int64_t value() const { return field_.ValueOf(static_cast<uint64_t>(number_ >> bits_after_)); }

  Status WriteTo(Bytes& bytes, int64_t new_value) const {
    const Number mask = ((Number{1} << field_.width) - 1) << bits_after_;
    Number number = (number_ & ~mask) | (static_cast<Number>(new_value) << bits_after_ & mask);
    std::array<char, kMaxSize> buffer;
    const std::span<char> used = std::span(buffer).first(std::min(size_, kMaxSize));
    for (auto byte = used.rbegin(); byte != used.rend(); ++byte, number >>= 8) *byte = static_cast<char>(number);
    return bytes.Write(first(), {used.data(), used.size()});
  }

 private:
  using Number = unsigned __int128;
  static constexpr size_t kMaxSize = 9;

  uint64_t first() const { return field_.offset / 8; }

  BitField field_;
  size_t size_;
  int64_t bits_after_;
  Number number_ = 0;
};

// The first position of `bit` in `bytes` that is not before `from`, which is below 8. Their size in bits if none.
int64_t FindInPiece(std::string_view bytes, bool bit, int64_t from) {
  const uint64_t flip = bit ? 0 : ~uint64_t{0};
  uint64_t wanted = ~uint64_t{0} >> from;
  const int64_t size = std::ssize(bytes);
  for (int64_t offset = 0; offset < size; offset += 8, wanted = ~uint64_t{0}) {
    uint64_t word = flip;
    size - offset >= 8 ? std::memcpy(&word, &bytes[offset], 8) : std::memcpy(&word, &bytes[offset], size - offset);
    const uint64_t matches = __builtin_bswap64(word ^ flip) & wanted;
    if (matches != 0) return offset * 8 + std::countl_zero(matches);
  }
  return size * 8;
}

}  // namespace

Result<Bitmap> Bitmap::Open(Transaction& txn, std::string_view name) {
  SCORIA_ASSIGN(Key* const key, txn.Open(name, ValueType::kString));
  return Bitmap(*key);
}

Result<int64_t> Bitmap::CountOnes(RankRange range) {
  if (range.count == 0) return 0;
  const BitKernels& kernels = SupportedBitKernels().front();
  const uint64_t first = range.first / 8;
  const uint64_t end = BytesFor(range.end());
  const auto before_range = static_cast<uint8_t>(0xff00 >> range.first % 8);
  const auto after_range = static_cast<uint8_t>(0x7f >> (range.end() - 1) % 8);
  uint64_t count = 0;
  SCORIA_TRY(bytes_.VisitStored(first, end, [&](uint64_t offset, std::string_view piece) -> Result<bool> {
    count += kernels.count_ones(piece);
    if (offset == first) count -= std::popcount<uint8_t>(piece.front() & before_range);
    if (offset + piece.size() == end) count -= std::popcount<uint8_t>(piece.back() & after_range);
    return true;
  }));
  return static_cast<int64_t>(count);
}

Result<std::optional<int64_t>> Bitmap::Find(bool bit, RankRange range) {
  int64_t position = range.first;  // None before this one matches.
  bool is_match = false;
  const auto search = [&](uint64_t offset, std::string_view piece) -> Result<bool> {
    const auto start = static_cast<int64_t>(offset * 8);
    if (!bit && start > position) return false;
    position = start + FindInPiece(piece, bit, std::max<int64_t>(position - start, 0));
    is_match = position < start + std::ssize(piece) * 8;
    return !is_match;
  };
  SCORIA_TRY(bytes_.VisitStored(range.first / 8, BytesFor(range.end()), search));
  // A search that stopped short of the end without a match has come to a gap, which is zeros.
  if (position >= range.end() || (bit && !is_match)) return std::nullopt;
  return position;
}

Result<int64_t> Bitmap::Get(BitField field) {
  FieldBytes around(field);
  SCORIA_TRY(around.ReadFrom(bytes_));
  return around.value();
}

Status Bitmap::MakeRoom(BitField field) {
  if (!exists()) key_.Reset(ValueType::kString);
  return bytes_.Extend(BytesFor(field.offset + field.width));
}

Result<int64_t> Bitmap::Exchange(BitField field, int64_t value) {
  FieldBytes around(field);
  SCORIA_TRY(around.ReadFrom(bytes_));
  if (!exists()) key_.Reset(ValueType::kString);
  SCORIA_TRY(around.value() == value ? MakeRoom(field) : around.WriteTo(bytes_, value));
  return around.value();
}

}  // namespace scoria
