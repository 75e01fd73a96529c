#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "encoding/rows/row_key.h"

namespace scoria::encoding {

// A record holds the effects of one transaction, so replay needs no clock, command or random number.
//   record: | size of the effects: 4 bytes, little-endian | effects |
//   effect: | kind in the high four bits, column family in the low | its fields |
// Keys, values and patches have a varint size before them. Changes in counts are signed varints, the rest varints.
// Example: a record that puts "v" under the header key "k" is 05 00 00 00 | 11 | 01 6b | 01 76.
enum class EffectKind : uint8_t {
  kPut = 1,       // key, value
  kPatch = 2,     // key, patch
  kDelete = 3,    // key
  kOwner = 4,     // key of an unchanged header. Rows of structures follow the header that they belong to.
  kCounts = 5,    // database id, change in keys, change in keys with a deadline
  kDatabase = 6,  // id that the database has from now on, index of the database
  kIdsUsed = 7,   // highest id handed out
};

struct Effect {
  EffectKind kind = EffectKind::kPut;
  Family family = Family::kMeta;
  std::string_view key;
  std::string_view bytes;
  uint64_t id = 0;
  uint64_t database_index = 0;
  int64_t keys = 0;
  int64_t volatile_keys = 0;
};

inline constexpr size_t kRecordSizeBytes = 4;

class RecordWriter {
 public:
  // Starts a record in `out`, in place of what was there.
  explicit RecordWriter(std::string& out);

  // `bytes` is the value or the patch, for the kinds that have one.
  void Row(EffectKind kind, Family family, const RowKey& key, std::string_view bytes = {});
  void Counts(uint64_t database_id, int64_t keys, int64_t volatile_keys);
  void Database(uint64_t id, uint64_t index);
  void IdsUsed(uint64_t highest_id);
  void Finish();

 private:
  std::string& out_;
};

// Takes one record from a stream of them and returns its effects, or nothing if it has not all arrived.
std::optional<std::string_view> TakeRecord(std::string_view& stream);
// Nothing if the effect is malformed.
std::optional<Effect> TakeEffect(std::string_view& effects);

}  // namespace scoria::encoding
