#include "encoding/rdb/module.h"

#include "encoding/rdb/writer.h"

namespace scoria::rdb {
namespace {

constexpr std::string_view kLetters = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";
constexpr int kLetterBits = 6;
constexpr int kVersionBits = 10;

constexpr uint64_t kEndTag = 0;
constexpr uint64_t kNumberTag = 2;
constexpr uint64_t kStringTag = 5;

uint64_t IdOf(ValueType type) {
  const std::string_view name = type == ValueType::kBloom ? "scoria-bf" : "scoria-cf";
  uint64_t id = 0;
  for (const char letter : name) id = (id << kLetterBits) + kLetters.find(letter);
  return id << kVersionBits;
}

}  // namespace

ValueType ReadFilterType(Reader& in) {
  const uint64_t id = in.Length();
  for (const ValueType type : {ValueType::kBloom, ValueType::kCuckoo}) {
    if (id == IdOf(type)) return type;
  }
  std::string name;
  for (int shift = 64 - kLetterBits; shift >= kVersionBits; shift -= kLetterBits) name += kLetters[(id >> shift) % 64];
  in.Fail("the module type " + name + " is not supported", Reader::Fault::kUnsupported);
  return ValueType::kNone;
}

int64_t ReadFilterChunk(Reader& in, std::string& chunk) {
  const uint64_t tag = in.Length();
  if (tag == kEndTag) return 0;
  const auto iterator = static_cast<int64_t>(in.Length());
  if (tag != kNumberTag || iterator <= 0 || in.Length() != kStringTag) in.Fail("a filter is damaged");
  in.String(chunk);
  return in.ok() ? iterator : 0;
}

void WriteFilterType(Writer& out, ValueType type) { out.Length(IdOf(type)); }

void WriteFilterChunk(Writer& out, int64_t iterator, std::string_view chunk) {
  if (iterator == 0) return out.Length(kEndTag);
  out.Length(kNumberTag);
  out.Length(iterator);
  out.Length(kStringTag);
  out.String(chunk);
}

}  // namespace scoria::rdb
