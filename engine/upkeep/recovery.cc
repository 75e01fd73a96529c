#include "engine/upkeep/recovery.h"

#include <absl/container/flat_hash_map.h>

#include <deque>

#include "encoding/journal/patch.h"
#include "encoding/journal/record.h"
#include "engine/base/log.h"
#include "engine/journal/journal_reader.h"
#include "engine/upkeep/write_back.h"

namespace scoria {
namespace {

using encoding::Checkpoint;
using encoding::Effect;
using encoding::EffectKind;
using encoding::Family;

Status Malformed() { return {Error::kDamaged, "a journal record does not fit the data"}; }

// Gathers the last version of each row that the journal's tail changes.
class Replay {
 public:
  explicit Replay(Checkpoint& checkpoint) : checkpoint_(checkpoint) {
    for (const Checkpoint::Database& database : checkpoint.databases) counts_[database.id] = database;
  }

  Status Apply(std::string_view effects) {
    while (!effects.empty()) {
      const std::optional<Effect> effect = encoding::TakeEffect(effects);
      if (!effect) return Malformed();
      SCORIA_TRY(Apply(*effect));
    }
    return Status::Ok();
  }

  Result<FrozenRows> Finish(Core& core) {
    for (Checkpoint::Database& database : checkpoint_.databases) {
      database = {database.id, counts_[database.id].keys, counts_[database.id].volatile_keys};
    }
    for (auto& index : index_) index = {};
    SCORIA_TRY(PatchStoredRows(core));
    FrozenRows frozen;
    for (size_t family = 0; family < frozen.size(); ++family) {
      std::vector<Ref<DirtyRow>> rows;
      for (std::deque<Row>& left = rows_[family]; !left.empty(); left.pop_front()) {
        if (left.front().state == State::kEdited) left.front().row->value = Blob::Copy(left.front().bytes);
        rows.push_back(std::move(left.front().row));
      }
      frozen[family] = std::make_shared<const Run>(std::move(rows));
    }
    return frozen;
  }

 private:
  enum class State {
    kWhole,    // `row` has the value.
    kEdited,   // `bytes` is the value.
    kPatches,  // `bytes` is a patch to the row in the store.
  };
  struct Row {
    Ref<DirtyRow> row;
    std::string bytes;
    State state = State::kPatches;
  };

  Status Apply(const Effect& effect) {
    switch (effect.kind) {
      case EffectKind::kPut:
      case EffectKind::kDelete: {
        Row& row = RowOf(effect);
        row.row->value = effect.kind == EffectKind::kPut ? Blob::Copy(effect.bytes) : BlobRef();
        std::string().swap(row.bytes);
        row.state = State::kWhole;
        break;
      }
      case EffectKind::kPatch:
        return Patch(RowOf(effect), effect.bytes);
      case EffectKind::kCounts:
        counts_[effect.id].keys += effect.keys;
        counts_[effect.id].volatile_keys += effect.volatile_keys;
        break;
      case EffectKind::kDatabase:
        if (effect.database_index >= checkpoint_.databases.size()) return Malformed();
        checkpoint_.databases[effect.database_index].id = effect.id;
        break;
      case EffectKind::kIdsUsed:
        checkpoint_.next_id = std::max(checkpoint_.next_id, effect.id + 1);
        break;
      case EffectKind::kOwner:
        break;
    }
    return Status::Ok();
  }

  static Status Patch(Row& row, std::string_view patch) {
    if (row.state == State::kPatches) {
      row.bytes.append(patch);
      return Status::Ok();
    }
    if (row.state == State::kWhole) {
      if (!row.row->value) return Malformed();
      row.bytes = std::exchange(row.row->value, {})->view();
      row.state = State::kEdited;
    }
    return encoding::ApplyPatch(patch, row.bytes) ? Status::Ok() : Malformed();
  }

  Row& RowOf(const Effect& effect) {
    const auto family = static_cast<size_t>(effect.family);
    if (const auto found = index_[family].find(effect.key); found != index_[family].end()) return *found->second;
    Row& row = rows_[family].emplace_back(Row{DirtyRow::Make(effect.key, {})});
    index_[family].emplace(row.row->key(), &row);
    return row;
  }

  Status PatchStoredRows(Core& core) {
    std::mutex mutex;
    Status failure;
    for (size_t family = 0; family < rows_.size(); ++family) {
      for (Row& row : rows_[family]) {
        if (row.state != State::kPatches) continue;
        core.workers.Submit([&, family] {
          const Status status = [&]() -> Status {
            SCORIA_ASSIGN(row.row->value, core.store->Get(static_cast<Family>(family), row.row->key()));
            row.state = State::kWhole;
            return Patch(row, std::exchange(row.bytes, {}));
          }();
          const std::lock_guard lock(mutex);
          if (!status.ok()) failure = status;
        });
      }
    }
    core.workers.Drain();
    return failure;
  }

  Checkpoint& checkpoint_;
  absl::flat_hash_map<uint64_t, Checkpoint::Database> counts_;
  std::array<std::deque<Row>, encoding::kFamilyCount> rows_;
  std::array<absl::flat_hash_map<std::string_view, Row*>, encoding::kFamilyCount> index_;
};

Result<Checkpoint> ReadCheckpoint(Core& core) {
  SCORIA_ASSIGN(const BlobRef row, core.store->Get(Family::kMeta, encoding::kCheckpointKey));
  std::optional<Checkpoint> checkpoint = row ? encoding::DecodeCheckpoint(row->view()) : std::nullopt;
  if (!checkpoint)
    return Status(Error::kDamaged, "the store in " + core.directory.store_folder() + " has lost its checkpoint");
  return std::move(*checkpoint);
}

Status SetDatabaseCount(Checkpoint& checkpoint, size_t count) {
  for (size_t index = count; index < checkpoint.databases.size(); ++index) {
    if (checkpoint.databases[index].keys == 0) continue;
    return Status::Invalid("database " + std::to_string(index) + " holds keys, so 'databases' must be above " +
                           std::to_string(index));
  }
  checkpoint.databases.resize(count);
  for (Checkpoint::Database& database : checkpoint.databases) {
    if (database.id == 0) database.id = checkpoint.next_id++;
  }
  return Status::Ok();
}

}  // namespace

Status Recover(Core& core) {
  Checkpoint checkpoint;
  checkpoint.next_id = core.system_database.id + 1;
  FrozenRows rows;
  uint64_t first_unstored_id = checkpoint.next_id;
  if (!core.directory.is_new()) {
    SCORIA_ASSIGN(checkpoint, ReadCheckpoint(core));
    first_unstored_id = checkpoint.next_id;
    const uint64_t stored_position = checkpoint.position;
    Replay replay(checkpoint);
    SCORIA_ASSIGN(checkpoint.position,
                  ReadJournal(core.directory.journal_folder(), core.directory.history_id(), checkpoint.segment,
                              stored_position, [&](std::string_view effects) { return replay.Apply(effects); }));
    SCORIA_ASSIGN(rows, replay.Finish(core));
    if (checkpoint.position > stored_position) {
      Log(LogLevel::kNotice,
          "Replayed " + std::to_string(checkpoint.position - stored_position) + " bytes of the journal");
    }
  }
  SCORIA_TRY(SetDatabaseCount(checkpoint, core.options.databases));
  // What was replayed may never have been synced. Once the store has it, the old segments no longer matter.
  SCORIA_ASSIGN(checkpoint.segment, core.journal.Start(checkpoint.position));
  SCORIA_TRY(StoreRows(*core.store, rows, checkpoint, first_unstored_id));
  if (core.directory.is_new()) SCORIA_TRY(core.directory.MarkComplete());
  core.journal.RetireBelow(checkpoint.segment);

  core.stored_position = core.frozen_position = checkpoint.position;
  core.next_id = core.first_unstored_id = checkpoint.next_id;
  auto catalog = std::make_shared<Catalog>();
  for (const Checkpoint::Database& stored : checkpoint.databases) {
    Database& database = *catalog->databases.emplace_back(std::make_shared<Database>(stored.id));
    database.keys = stored.keys;
    database.volatile_keys = stored.volatile_keys;
  }
  catalog->replaced_at.resize(catalog->databases.size());
  core.catalog.Replace(std::move(catalog));
  return Status::Ok();
}

}  // namespace scoria
