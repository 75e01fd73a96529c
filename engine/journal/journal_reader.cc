#include "engine/journal/journal_reader.h"

#include "encoding/journal/frame.h"
#include "encoding/journal/record.h"
#include "engine/base/file.h"
#include "engine/journal/segment_pool.h"

namespace scoria {
namespace {

using encoding::Frame;

// Whether any frame in `bytes` was written after a sync that went beyond `position`.
bool ProvesSyncBeyond(std::string_view bytes, uint64_t tag, uint64_t position) {
  while (const std::optional<Frame> frame = encoding::FindFrame(bytes, tag)) {
    if (frame->synced > position) return true;
  }
  return false;
}

Result<std::string> ReadSegment(const std::string& folder, uint64_t segment) {
  const std::string path = SegmentPath(folder, segment);
  if (!PathExists(path)) return Status(Error::kDamaged, "the journal file " + path + " is missing");
  return ReadWholeFile(path);
}

}  // namespace

Result<uint64_t> ReadJournal(const std::string& folder, uint64_t history_id, uint64_t segment, uint64_t position,
                             const std::function<Status(std::string_view effects)>& visit) {
  std::optional<uint64_t> read_through;  // Unknown until the first frame.
  std::string unparsed;                  // The stream from `position` on.
  std::string contents;
  std::string_view rest;
  for (;; ++segment) {
    SCORIA_ASSIGN(contents, ReadSegment(folder, segment));
    const uint64_t tag = encoding::SegmentTag(history_id, segment);
    rest = contents;
    while (const std::optional<Frame> frame = encoding::DecodeFrame(rest, tag)) {
      if (read_through ? frame->position != *read_through : frame->position > position) {
        return Status(Error::kDamaged, "the journal has a gap before or within " + SegmentPath(folder, segment));
      }
      read_through = frame->position + frame->payload.size();
      rest.remove_prefix(encoding::kFrameHeaderBytes + frame->payload.size());
      if (*read_through <= position) continue;
      unparsed.append(frame->payload.substr(position > frame->position ? position - frame->position : 0));
      std::string_view stream = unparsed;
      while (const std::optional<std::string_view> effects = encoding::TakeRecord(stream)) {
        if (const Status status = visit(*effects); !status.ok()) {
          return Status(status.error(), std::string(status.message()) + " in " + SegmentPath(folder, segment));
        }
      }
      position += unparsed.size() - stream.size();
      unparsed.erase(0, unparsed.size() - stream.size());
    }
    if (rest.size() > encoding::kFrameHeaderBytes) break;
  }

  // With no frame read, the first one's position is unknown, but it is not beyond `position`.
  const uint64_t end = read_through.value_or(position);
  const Status damage(Error::kDamaged, "the journal file " + SegmentPath(folder, segment) + " is damaged at byte " +
                                           std::to_string(contents.size() - rest.size()));
  // All that the store holds was synced first.
  if (end < position || ProvesSyncBeyond(rest, encoding::SegmentTag(history_id, segment), end)) return damage;
  SCORIA_ASSIGN(const std::vector<uint64_t> segments, ListSegments(folder));
  for (const uint64_t later : segments) {
    if (later <= segment) continue;
    SCORIA_ASSIGN(contents, ReadSegment(folder, later));
    if (ProvesSyncBeyond(contents, encoding::SegmentTag(history_id, later), end)) return damage;
  }
  return position;
}

}  // namespace scoria
