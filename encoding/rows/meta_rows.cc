#include "encoding/rows/meta_rows.h"

#include "encoding/bytes/integers.h"

namespace scoria::encoding {

std::string EncodeCheckpoint(const Checkpoint& checkpoint) {
  std::string out;
  PutVarint(out, checkpoint.position);
  PutVarint(out, checkpoint.segment);
  PutVarint(out, checkpoint.next_id);
  PutVarint(out, checkpoint.databases.size());
  for (const Checkpoint::Database& database : checkpoint.databases) {
    PutVarint(out, database.id);
    PutVarint(out, database.keys);
    PutVarint(out, database.volatile_keys);
  }
  return out;
}

std::optional<Checkpoint> DecodeCheckpoint(std::string_view row) {
  std::string_view in = row;
  Checkpoint checkpoint;
  checkpoint.position = TakeVarint(in);
  checkpoint.segment = TakeVarint(in);
  checkpoint.next_id = TakeVarint(in);
  for (uint64_t left = TakeVarint(in); left > 0 && !in.empty(); --left) {
    Checkpoint::Database& database = checkpoint.databases.emplace_back();
    database.id = TakeVarint(in);
    database.keys = static_cast<int64_t>(TakeVarint(in));
    database.volatile_keys = static_cast<int64_t>(TakeVarint(in));
  }
  if (EncodeCheckpoint(checkpoint) != row) return std::nullopt;
  return checkpoint;
}

RowKey DeadIdKey(uint64_t id) {
  RowKey key;
  key.prefix.append(kDeadIdsBegin);
  PutOrdered(key.prefix, id);
  return key;
}

uint64_t DecodeDeadIdKey(std::string_view row_key) { return IdOf(row_key.substr(kDeadIdsBegin.size())); }

}  // namespace scoria::encoding
