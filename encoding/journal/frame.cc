#include "encoding/journal/frame.h"

#include "encoding/bytes/hash.h"
#include "encoding/bytes/integers.h"
#include "encoding/bytes/small_bytes.h"

namespace scoria::encoding {
namespace {

constexpr size_t kChecksumOffset = 8;
constexpr size_t kCheckedOffset = 16;

SmallBytes EightBytes(uint64_t value) {
  SmallBytes bytes;
  PutFixed(bytes, value, 8);
  return bytes;
}

}  // namespace

uint64_t SegmentTag(uint64_t history_id, uint64_t segment) { return Hash(EightBytes(segment), history_id); }

void AppendFrame(std::string& out, uint64_t tag, const Frame& frame) {
  const size_t start = out.size();
  PutFixed(out, tag, 8);
  PutFixed(out, 0, 8);
  PutFixed(out, frame.position, 8);
  PutFixed(out, frame.synced, 8);
  PutFixed(out, frame.time_ms, 6);
  PutFixed(out, frame.payload.size(), 4);
  out.append(frame.payload);
  const uint64_t checksum = Hash(std::string_view(out).substr(start + kCheckedOffset), tag);
  std::memcpy(out.data() + start + kChecksumOffset, &checksum, 8);
}

std::optional<Frame> DecodeFrame(std::string_view bytes, uint64_t tag) {
  std::string_view in = bytes;
  if (in.size() < kFrameHeaderBytes || TakeFixed(in, 8) != tag) return std::nullopt;
  const uint64_t checksum = TakeFixed(in, 8);
  Frame frame;
  frame.position = TakeFixed(in, 8);
  frame.synced = TakeFixed(in, 8);
  frame.time_ms = TakeFixed(in, 6);
  const uint64_t size = TakeFixed(in, 4);
  if (size > in.size()) return std::nullopt;
  if (checksum != Hash(bytes.substr(kCheckedOffset, kFrameHeaderBytes - kCheckedOffset + size), tag)) {
    return std::nullopt;
  }
  frame.payload = in.substr(0, size);
  return frame;
}

std::optional<Frame> FindFrame(std::string_view& bytes, uint64_t tag) {
  const SmallBytes wanted = EightBytes(tag);
  for (size_t at = bytes.find(wanted); at != std::string_view::npos; at = bytes.find(wanted, at + 1)) {
    if (std::optional<Frame> frame = DecodeFrame(bytes.substr(at), tag)) {
      bytes.remove_prefix(at + kFrameHeaderBytes + frame->payload.size());
      return frame;
    }
  }
  return std::nullopt;
}

}  // namespace scoria::encoding
