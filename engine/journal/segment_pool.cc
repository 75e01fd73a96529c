#include "engine/journal/segment_pool.h"

#include <fcntl.h>
#include <fmt/core.h>

#include <algorithm>
#include <charconv>

#include "engine/base/file.h"

namespace scoria {
namespace {

constexpr std::string_view kSuffix = ".journal";

}  // namespace

std::string SegmentPath(const std::string& folder, uint64_t segment) {
  return fmt::format("{}/{:012}{}", folder, segment, kSuffix);
}

Result<std::vector<uint64_t>> ListSegments(const std::string& folder) {
  SCORIA_ASSIGN(const std::vector<std::string> names, ListFolder(folder));
  std::vector<uint64_t> segments;
  for (const std::string& name : names) {
    uint64_t segment = 0;
    const auto [rest, error] = std::from_chars(name.data(), name.data() + name.size(), segment);
    if (error == std::errc() && rest == kSuffix) segments.push_back(segment);
  }
  std::sort(segments.begin(), segments.end());
  return segments;
}

SegmentPool::SegmentPool(std::string folder, size_t segment_bytes, Report report)
    : folder_(std::move(folder)), segment_bytes_(segment_bytes), report_(std::move(report)) {}

Result<uint64_t> SegmentPool::Start() {
  SCORIA_ASSIGN(earlier_runs_, ListSegments(folder_));
  const uint64_t first = earlier_runs_.empty() ? 1 : earlier_runs_.back() + 1;
  SCORIA_TRY(Create(first));
  oldest_ = last_ready_ = first;
  task_.Start("segments", std::chrono::seconds(1), [this] { Step(); });
  return first;
}

void SegmentPool::Want(uint64_t segment) {
  if (segment <= wanted_) return;
  wanted_ = segment;
  task_.Wake();
}

void SegmentPool::RetireBelow(uint64_t segment) {
  first_needed_ = segment;
  task_.Wake();
}

void SegmentPool::Step() {
  if (Status status = Supply(); !status.ok()) report_(std::move(status));
}

Status SegmentPool::Supply() {
  const uint64_t first_needed = first_needed_;
  for (; first_needed > 0 && !earlier_runs_.empty(); earlier_runs_.pop_back()) {
    SCORIA_TRY(RemoveFile(SegmentPath(folder_, earlier_runs_.back())));
  }
  // As many as were just used will probably be used again, and no more are kept.
  const uint64_t keep_through = wanted_ + (first_needed > oldest_ ? first_needed - oldest_ : 0);
  // A fast writer could keep this loop creating for ever, so newly retired segments start it afresh.
  while (!task_.stopping() && first_needed == first_needed_ && (oldest_ < first_needed || last_ready_ < wanted_)) {
    if (oldest_ >= first_needed) {
      SCORIA_TRY(Create(last_ready_ + 1));
    } else if (last_ready_ >= keep_through) {
      SCORIA_TRY(RemoveFile(SegmentPath(folder_, oldest_++)));
      continue;
    } else {
      SCORIA_TRY(RenameFile(SegmentPath(folder_, oldest_++), SegmentPath(folder_, last_ready_ + 1)));
      SCORIA_TRY(SyncFolder(folder_));
    }
    report_(++last_ready_);
  }
  return Status::Ok();
}

Status SegmentPool::Create(uint64_t segment) const {
  const std::string unfinished = folder_ + "/unfinished";
  Status status = [&]() -> Status {
    SCORIA_ASSIGN(const File file, File::Open(unfinished, O_WRONLY | O_CREAT | O_TRUNC));
    const std::string zeros(256 << 10, '\0');
    for (size_t offset = 0; offset < segment_bytes_; offset += zeros.size()) {
      SCORIA_TRY(file.WriteAt(offset, std::string_view(zeros).substr(0, segment_bytes_ - offset)));
    }
    SCORIA_TRY(file.SyncData());
    file.DropCachedPages();
    SCORIA_TRY(RenameFile(unfinished, SegmentPath(folder_, segment)));
    return SyncFolder(folder_);
  }();
  // What little space there was is better spent on write-back.
  if (!status.ok()) (void)RemoveFile(unfinished);
  return status;
}

}  // namespace scoria
