#include "server/resp/spilled_reply.h"

#include <algorithm>

namespace scoria {
namespace {

constexpr uint64_t kPieceBytes = 128 << 10;

}  // namespace

Status SpilledReply::Append(std::string_view bytes) {
  SCORIA_TRY(file_.WriteAt(file_bytes_, bytes));
  file_bytes_ += bytes.size();
  return Status::Ok();
}

void SpilledReply::Insert(uint64_t offset, std::string text) {
  const auto place = std::find_if(insertions_.begin(), insertions_.end(),
                                  [offset](const auto& insertion) { return insertion.first < offset; });
  insertions_.emplace(place, offset, std::move(text));
}

void SpilledReply::Truncate(uint64_t offset) {
  file_bytes_ = offset;
  std::erase_if(insertions_, [offset](const auto& insertion) { return insertion.first >= offset; });
}

Status SpilledReply::ReadNext(std::string& out) {
  for (; !insertions_.empty() && insertions_.back().first == read_bytes_; insertions_.pop_back()) {
    out += insertions_.back().second;
  }
  const uint64_t end = insertions_.empty() ? file_bytes_ : insertions_.back().first;
  const size_t size = std::min(kPieceBytes, end - read_bytes_);
  out.resize(out.size() + size);
  SCORIA_TRY(file_.ReadAt(read_bytes_, size, out.data() + out.size() - size));
  read_bytes_ += size;
  return Status::Ok();
}

}  // namespace scoria
