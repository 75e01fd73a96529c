#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "engine/base/status.h"
#include "server/resp/spilled_reply.h"

namespace scoria {

inline constexpr uint64_t kMaxReplyBytes = uint64_t{16} << 30;
inline Status ReplyTooLarge() { return {Error::kTooLarge, "the reply would be larger than 16 GB"}; }

// Appends one command's reply to a buffer, in RESP2 or RESP3. Callers name the RESP3 type; the writer picks the form.
class ReplyWriter {
 public:
  // With a `spill_folder`, a large reply moves to a temporary file there as it grows, and `out` must start empty.
  ReplyWriter(std::string& out, int protocol, const std::string* spill_folder = nullptr)
      : out_(out),
        start_(out.size()),
        protocol_(protocol),
        spill_folder_(spill_folder),
        max_buffered_(spill_folder == nullptr ? SIZE_MAX : kSpillAboveBytes) {}

  // For a reply that cannot spill: it fails if it grows larger. `out` must start empty.
  void LimitTo(size_t bytes) { max_buffered_ = bytes; }

  int protocol() const { return protocol_; }
  void set_protocol(int protocol) { protocol_ = protocol; }

  void Ok() { out_.append("+OK\r\n"); }
  void Simple(std::string_view text) { Line('+', text); }
  // `text` starts with its code, such as ERR. Line breaks in it become spaces.
  void Error(std::string_view text) { Line('-', text); }
  void Integer(int64_t value) { Number(':', value); }
  void Double(double value);
  void Boolean(bool value) { protocol_ == 3 ? Line('#', value ? "t" : "f") : Integer(value ? 1 : 0); }
  // A double whose digits the caller has chosen.
  void Decimal(std::string_view text);
  void Bulk(std::string_view bytes);
  // `format` has three letters.
  void Verbatim(std::string_view text, std::string_view format = "txt");
  void BigNumber(std::string_view digits);
  void Null() { out_.append(protocol_ == 3 ? "_\r\n" : "$-1\r\n"); }
  void NullArray() { out_.append(protocol_ == 3 ? "_\r\n" : "*-1\r\n"); }

  // Each is followed by that many elements, or pairs.
  void Array(uint64_t size) { Number('*', static_cast<int64_t>(size)); }
  void Set(uint64_t size) { Number(protocol_ == 3 ? '~' : '*', static_cast<int64_t>(size)); }
  void Push(uint64_t size) { Number(protocol_ == 3 ? '>' : '*', static_cast<int64_t>(size)); }
  void Map(uint64_t pairs) { protocol_ == 3 ? Number('%', static_cast<int64_t>(pairs)) : Array(2 * pairs); }

  // A bulk string that comes in pieces.
  void BeginBulk(uint64_t size) { Number('$', static_cast<int64_t>(size)); }
  void BulkPiece(std::string_view bytes);
  void EndBulk() { out_.append("\r\n"); }

  // For what is known only afterwards, such as an array's size: take a mark, write the elements, then have `write`
  // put what belongs before them. Marks are used in the reverse of the order in which they were taken.
  uint64_t Mark() const { return spilled_bytes() + out_.size(); }
  template <typename Write>
  void InsertAt(uint64_t mark, Write write) {
    std::string text;
    ReplyWriter writer(text, protocol_);
    write(writer);
    Insert(mark, std::move(text));
  }
  // `text` is in RESP already.
  void Insert(uint64_t mark, std::string text);
  // Forgets what was written since a mark.
  void Rewind(uint64_t mark);

  // An error once the reply has outgrown its limit or the disk. A loop whose length is not bounded by the data checks
  // it.
  const Status& status() const { return status_; }

  // The text of the reply if it is an error, or else nothing.
  std::string_view error_text() const {
    if (out_[start_] != '-' || spilled_) [[likely]]
      return {};
    return std::string_view(out_).substr(start_ + 1);
  }

  // Forgets all that this writer wrote.
  void Discard();
  // The front of a reply that spilled, or null. What is in the buffer follows it.
  std::unique_ptr<SpilledReply> TakeSpilled() { return std::move(spilled_); }

 private:
  static constexpr size_t kSpillAboveBytes = 256 << 10;

  uint64_t spilled_bytes() const { return spilled_ ? spilled_->file_bytes() : 0; }
  void Line(char type, std::string_view text);
  void Number(char type, int64_t value);
  void Spill(std::string_view more);

  std::string& out_;
  size_t start_;
  int protocol_;
  const std::string* spill_folder_;
  size_t max_buffered_;
  std::unique_ptr<SpilledReply> spilled_;
  Status status_;
};

}  // namespace scoria
