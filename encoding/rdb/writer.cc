#include "encoding/rdb/writer.h"

#include <lzf.h>

#include <charconv>

#include "encoding/rdb/format.h"
#include "encoding/rdb/payload.h"

namespace scoria::rdb {
namespace {

constexpr size_t kBufferBytes = 64 << 10;
// Redis's thresholds, so that short strings come out as its own do.
constexpr size_t kMinCompressedBytes = 21;
constexpr size_t kMinSavedBytes = 5;
// A longer element is written as it is, which takes no copy of it.
constexpr size_t kMaxCompressedBytes = 1 << 20;

}  // namespace

// No reference reaches beyond its own piece, so the pieces join into one LZF stream.
void Deflater::Add(std::string_view piece) {
  const size_t start = compressed_.size();
  const size_t room = piece.size() + piece.size() / 16 + 16;  // LZF adds a byte in 32 at worst.
  plain_size_ += piece.size();
  if (piece.size() == 1) {  // liblzf would read two bytes of it.
    compressed_.append({'\0', piece.front()});
    return;
  }
  compressed_.resize(start + room);
  compressed_.resize(start + lzf_compress(piece.data(), piece.size(), compressed_.data() + start, room));
}

void Writer::LittleEndian(uint64_t value, size_t size) { Raw({reinterpret_cast<const char*>(&value), size}); }

void Writer::Length(uint64_t length) {
  if (length < 64) return Byte(length);
  if (length < 16384) return LittleEndian(__builtin_bswap16(kLength14 * 256 + length), 2);
  Byte(length <= UINT32_MAX ? kLength32 : kLength64);
  encoding::PutBigEndian(buffer_, length, length <= UINT32_MAX ? 4 : 8);
}

void Writer::Raw(std::string_view bytes) {
  if (buffer_.size() + bytes.size() > kBufferBytes) Flush();
  if (bytes.size() > kBufferBytes) return Emit(bytes);
  buffer_.append(bytes);
}

void Writer::String(std::string_view text) {
  if (text.size() < kMinCompressedBytes) {
    if (AsInteger(text)) return;
  } else if (text.size() <= kMaxCompressedBytes) {
    Deflater deflater;
    deflater.Add(text);
    if (Compressed(deflater)) return;
  }
  Length(text.size());
  Raw(text);
}

bool Writer::AsInteger(std::string_view text) {
  int32_t value = 0;
  if (std::from_chars(text.data(), text.data() + text.size(), value).ec != std::errc()) return false;
  if (std::to_string(value) != text) return false;
  const int size_log = value == SignExtended(value, 8) ? 0 : value == SignExtended(value, 16) ? 1 : 2;
  Byte(kInteger8 + size_log);
  LittleEndian(value, size_t{1} << size_log);
  return true;
}

bool Writer::Compressed(const Deflater& deflater) {
  if (deflater.compressed().size() + kMinSavedBytes > deflater.plain_size()) return false;
  Byte(kCompressed);
  Length(deflater.compressed().size());
  Length(deflater.plain_size());
  Raw(deflater.compressed());
  return true;
}

void Writer::Flush() {
  Emit(buffer_);
  buffer_.clear();
}

void Writer::Finish() {
  encoding::PutFixed(buffer_, Crc64(checksum_, buffer_), 8);
  Flush();
}

void Writer::Emit(std::string_view bytes) {
  if (!ok_ || bytes.empty()) return;
  checksum_ = Crc64(checksum_, bytes);
  ok_ = sink_(bytes);
}

}  // namespace scoria::rdb
