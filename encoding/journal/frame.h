#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace scoria::encoding {

// The journal is one stream of records, and a position is an offset in it. A segment file holds a stretch of the
// stream as frames, one for each write. A record may run on into the next frame.
//   | tag: 8 | checksum: 8 | position: 8 | synced: 8 | time: 6 | payload size: 4 | payload |      (little-endian)
// The tag is the hash of the segment's number, seeded with the history id, so what is left over in a reused file is
// never taken for a frame. The checksum is the hash of all that follows it, seeded with the tag.
struct Frame {
  uint64_t position = 0;  // Of the payload's first byte.
  uint64_t synced = 0;    // How much of the stream had reached the disk before this frame was written.
  uint64_t time_ms = 0;
  std::string_view payload;
};

inline constexpr size_t kFrameHeaderBytes = 42;

uint64_t SegmentTag(uint64_t history_id, uint64_t segment);

void AppendFrame(std::string& out, uint64_t tag, const Frame& frame);
// The frame at the start of `bytes`, if one is there and whole.
std::optional<Frame> DecodeFrame(std::string_view bytes, uint64_t tag);
// The next whole frame anywhere in `bytes`, which is moved past it.
std::optional<Frame> FindFrame(std::string_view& bytes, uint64_t tag);

}  // namespace scoria::encoding
