#include "encoding/journal/record.h"

#include "encoding/bytes/integers.h"

namespace scoria::encoding {
namespace {

char Tag(EffectKind kind, Family family = Family::kMeta) {
  return static_cast<char>(static_cast<unsigned>(kind) << 4 | static_cast<unsigned>(family));
}

bool HasBytes(EffectKind kind) { return kind == EffectKind::kPut || kind == EffectKind::kPatch; }

bool TakeWhole(std::string_view& in, std::string_view* bytes) {
  if (in.empty()) return false;
  const uint64_t size = TakeVarint(in);
  *bytes = TakeBytes(in, size);
  return bytes->size() == size;
}

}  // namespace

RecordWriter::RecordWriter(std::string& out) : out_(out) { out_.assign(kRecordSizeBytes, '\0'); }

void RecordWriter::Row(EffectKind kind, Family family, const RowKey& key, std::string_view bytes) {
  out_.push_back(Tag(kind, family));
  PutVarint(out_, key.size());
  out_.append(key.prefix).append(key.name);
  if (HasBytes(kind)) PutSized(out_, bytes);
}

void RecordWriter::Counts(uint64_t database_id, int64_t keys, int64_t volatile_keys) {
  out_.push_back(Tag(EffectKind::kCounts));
  PutVarint(out_, database_id);
  PutSigned(out_, keys);
  PutSigned(out_, volatile_keys);
}

void RecordWriter::Database(uint64_t id, uint64_t index) {
  out_.push_back(Tag(EffectKind::kDatabase));
  PutVarint(out_, id);
  PutVarint(out_, index);
}

void RecordWriter::IdsUsed(uint64_t highest_id) {
  out_.push_back(Tag(EffectKind::kIdsUsed));
  PutVarint(out_, highest_id);
}

void RecordWriter::Finish() {
  const auto size = static_cast<uint32_t>(out_.size() - kRecordSizeBytes);
  std::memcpy(out_.data(), &size, kRecordSizeBytes);
}

std::optional<std::string_view> TakeRecord(std::string_view& stream) {
  if (stream.size() < kRecordSizeBytes) return std::nullopt;
  std::string_view rest = stream;
  const uint64_t size = TakeFixed(rest, kRecordSizeBytes);
  if (rest.size() < size) return std::nullopt;
  stream = rest.substr(size);
  return rest.substr(0, size);
}

std::optional<Effect> TakeEffect(std::string_view& effects) {
  const uint64_t tag = TakeFixed(effects, 1);
  if (effects.empty() || tag % 16 >= kFamilyCount) return std::nullopt;
  Effect effect{.kind = static_cast<EffectKind>(tag / 16), .family = static_cast<Family>(tag % 16)};
  switch (effect.kind) {
    case EffectKind::kPut:
    case EffectKind::kPatch:
    case EffectKind::kDelete:
    case EffectKind::kOwner:
      if (!TakeWhole(effects, &effect.key)) return std::nullopt;
      if (HasBytes(effect.kind) && !TakeWhole(effects, &effect.bytes)) return std::nullopt;
      return effect;
    case EffectKind::kCounts:
      effect.id = TakeVarint(effects);
      effect.keys = TakeSigned(effects);
      effect.volatile_keys = TakeSigned(effects);
      return effect;
    case EffectKind::kDatabase:
      effect.id = TakeVarint(effects);
      effect.database_index = TakeVarint(effects);
      return effect;
    case EffectKind::kIdsUsed:
      effect.id = TakeVarint(effects);
      return effect;
  }
  return std::nullopt;
}

}  // namespace scoria::encoding
