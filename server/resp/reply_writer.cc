#include "server/resp/reply_writer.h"

#include <algorithm>
#include <array>
#include <charconv>

#include "engine/types/double_text.h"

namespace scoria {

void ReplyWriter::Double(double value) { Decimal(DoubleText(value).view()); }

void ReplyWriter::Decimal(std::string_view text) {
  if (protocol_ != 3) return Bulk(text);
  out_.push_back(',');
  BulkPiece(text);
  EndBulk();
}

void ReplyWriter::Bulk(std::string_view bytes) {
  BeginBulk(bytes.size());
  BulkPiece(bytes);
  EndBulk();
}

void ReplyWriter::BulkPiece(std::string_view bytes) {
  if (out_.size() + bytes.size() > max_buffered_) [[unlikely]] {
    Spill(bytes);
  } else {
    out_.append(bytes);
  }
}

void ReplyWriter::Verbatim(std::string_view text, std::string_view format) {
  if (protocol_ != 3) return Bulk(text);
  Number('=', static_cast<int64_t>(format.size() + 1 + text.size()));
  out_.append(format).push_back(':');
  BulkPiece(text);
  EndBulk();
}

void ReplyWriter::BigNumber(std::string_view digits) {
  std::string line;
  ReplyWriter(line, protocol_).Line('(', digits);
  protocol_ == 3 ? BulkPiece(line) : Bulk(std::string_view(line).substr(1, digits.size()));
}

void ReplyWriter::Discard() {
  out_.resize(start_);
  spilled_.reset();
  status_ = Status::Ok();
}

void ReplyWriter::Rewind(uint64_t mark) {
  if (!status_.ok()) return;
  if (mark < spilled_bytes()) spilled_->Truncate(mark);
  out_.resize(mark - spilled_bytes());
}

void ReplyWriter::Line(char type, std::string_view text) {
  out_.push_back(type);
  out_.append(text);
  std::replace_if(
      out_.end() - static_cast<ptrdiff_t>(text.size()), out_.end(), [](char c) { return c == '\r' || c == '\n'; }, ' ');
  out_.append("\r\n");
}

void ReplyWriter::Number(char type, int64_t value) {
  std::array<char, 24> line;
  line[0] = type;
  char* end = std::to_chars(line.data() + 1, line.data() + line.size() - 2, value).ptr;
  *end++ = '\r';
  *end++ = '\n';
  BulkPiece({line.data(), static_cast<size_t>(end - line.data())});
}

void ReplyWriter::Insert(uint64_t mark, std::string text) {
  if (!status_.ok()) return;
  if (mark >= spilled_bytes()) {
    out_.insert(mark - spilled_bytes(), text);
  } else {
    spilled_->Insert(mark, std::move(text));
  }
}

void ReplyWriter::Spill(std::string_view more) {
  if (status_.ok()) {
    status_ = [&]() -> Status {
      if (spill_folder_ == nullptr) {
        return {Error::kTooLarge, "the reply would take more than " + std::to_string(max_buffered_) +
                                      " bytes of memory, the limit that maxmemory sets"};
      }
      if (Mark() + more.size() > kMaxReplyBytes) return ReplyTooLarge();
      if (!spilled_) {
        SCORIA_ASSIGN(File file, File::Temporary(*spill_folder_));
        spilled_ = std::make_unique<SpilledReply>(std::move(file));
      }
      SCORIA_TRY(spilled_->Append(out_));
      return spilled_->Append(more);
    }();
  }
  out_.clear();
}

}  // namespace scoria
