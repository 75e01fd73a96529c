#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

namespace scoria::rdb {

// Takes the next bytes. Returns false if it could not, and is then given no more.
using Sink = std::function<bool(std::string_view bytes)>;

// Compresses a string that comes in pieces.
class Deflater {
 public:
  void Add(std::string_view piece);
  std::string_view compressed() const { return compressed_; }
  uint64_t plain_size() const { return plain_size_; }

 private:
  std::string compressed_;
  uint64_t plain_size_ = 0;
};

// Writes RDB's lengths and strings, in bounded memory. The sink has them all only after Flush.
// A length is big-endian, in the first of these that holds it:
//   | 00xxxxxx |    | 01xxxxxx | 1 byte |    | 80 | 4 bytes |    | 81 | 8 bytes |
// A string is one of
//   | length | bytes |
//   | c0, c1 or c2 | the integer that it spells: 1, 2 or 4 bytes, little-endian |
//   | c3 | compressed length | length | LZF |
// Examples: the length 300 is 41 2c, the string "al" is 02 61 6c, and "300" is c1 2c 01.
class Writer {
 public:
  explicit Writer(Sink sink) : sink_(std::move(sink)) {}

  bool ok() const { return ok_; }

  void Byte(uint8_t byte) { LittleEndian(byte, 1); }
  void LittleEndian(uint64_t value, size_t size);
  void Length(uint64_t length);
  void Raw(std::string_view bytes);
  void String(std::string_view text);
  // Writes the string that `deflater` was given. Returns false, having written nothing, if it has not shrunk.
  bool Compressed(const Deflater& deflater);

  void Flush();
  // Writes the CRC-64 of all so far, with which a file or a payload ends, and flushes.
  void Finish();

 private:
  bool AsInteger(std::string_view text);
  void Emit(std::string_view bytes);

  Sink sink_;
  std::string buffer_;
  uint64_t checksum_ = 0;
  bool ok_ = true;
};

}  // namespace scoria::rdb
