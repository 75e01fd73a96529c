#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

namespace scoria::rdb {

// Returns the next bytes, which last until the next call, or none at the end.
using Source = std::function<std::string_view()>;

// Reads the lengths and strings that writer.h draws. It keeps its first fault and from then on returns zeros and empty
// strings, so a loop over a count that it has read checks ok(). No length is trusted before the bytes have arrived.
class Reader {
 public:
  enum class Fault { kNone, kDamaged, kUnsupported, kTooLarge };

  // A string that must be held whole may have `max_string_bytes`, compressed or not.
  Reader(Source source, size_t max_string_bytes);
  Reader(std::string_view bytes, size_t max_string_bytes);

  bool ok() const { return fault_ == Fault::kNone; }
  Fault fault() const { return fault_; }
  const std::string& complaint() const { return complaint_; }
  // Returns false.
  bool Fail(std::string_view complaint, Fault fault = Fault::kDamaged);

  size_t max_string_bytes() const { return max_string_bytes_; }
  // How many bytes have been read, up to any fault.
  uint64_t offset() const { return fetched_ - window_.size(); }
  bool AtEnd() { return window_.empty() && !Fetch(); }

  uint8_t Byte();
  // Both read at most 8 bytes.
  uint64_t LittleEndian(size_t size);
  uint64_t BigEndian(size_t size);
  uint64_t Length();
  // Both replace the contents of `buffer`, and return them.
  std::string_view Raw(uint64_t size, std::string& buffer);
  std::string_view String(std::string& buffer) { return StringAfter(ReadStringHead(), buffer); }

 private:
  friend class StringPieces;

  struct StringHead {
    enum Form { kPlain, kInteger, kCompressed };

    Form form = kPlain;
    uint64_t size = 0;  // Of an integer, in binary.
    uint64_t compressed_size = 0;
  };

  bool Fetch();
  // At least one byte, unless it fails.
  std::string_view Some(uint64_t most);
  uint64_t LengthAfter(uint8_t first);
  StringHead ReadStringHead();
  std::string_view StringAfter(const StringHead& head, std::string& buffer);
  bool Admits(uint64_t string_bytes);

  Source source_;
  std::string_view window_;
  uint64_t fetched_ = 0;
  size_t max_string_bytes_;
  Fault fault_ = Fault::kNone;
  std::string complaint_;
  std::string compressed_;
};

// Reads one string of any size in bounded memory.
class StringPieces {
 public:
  // A string that is no longer comes in one piece.
  static constexpr size_t kPieceBytes = 256 << 10;

  explicit StringPieces(Reader& in);

  uint64_t size() const { return size_; }
  // Empty at the end, and after a fault.
  std::string_view Next();

 private:
  std::string_view Inflate();
  uint8_t CompressedByte();

  Reader& in_;
  Reader::StringHead head_;
  uint64_t size_;
  uint64_t left_;
  std::string buffer_;
};

}  // namespace scoria::rdb
