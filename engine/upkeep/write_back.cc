#include "engine/upkeep/write_back.h"

#include <algorithm>
#include <thread>

#include "engine/base/log.h"
#include "engine/store/store_batch.h"

namespace scoria {
namespace {

using Clock = std::chrono::steady_clock;
using encoding::Family;

// Nothing is at risk meanwhile, as the journal has it all. It is only the reclaiming of space that waits.
constexpr auto kLongestDirty = std::chrono::seconds(30);
constexpr int kTolerableUnmergedFiles = 8;
constexpr auto kPauseStep = std::chrono::milliseconds(20);

Status Write(StoreBatch& batch, Family family, const DirtyRow& row) {
  return row.value ? batch.Put(family, row.key(), row.value->view()) : batch.Delete(family, row.key());
}

}  // namespace

Status StoreRows(Store& store, const FrozenRows& rows, const encoding::Checkpoint& checkpoint,
                 uint64_t first_unstored_id) {
  StoreBatch batch(store);
  SCORIA_TRY(batch.Put(Family::kMeta, encoding::kCheckpointKey, encoding::EncodeCheckpoint(checkpoint)));
  std::vector<uint64_t> dead_ids;  // Ascending.
  for (size_t index = 0; index < rows.size(); ++index) {
    if (!rows[index]) continue;
    const auto family = static_cast<Family>(index);
    const std::vector<Run::Item>& items = rows[index]->items();
    for (size_t next = 0; next < items.size(); ++next) {
      // The rows lie all over memory.
      if (next + 8 < items.size()) __builtin_prefetch(items[next + 8].row.get());
      if (next + 4 < items.size()) __builtin_prefetch(items[next + 4].row->value.get());
      const DirtyRow& row = *items[next].row;
      if (family == Family::kMeta && row.value && row.value->view() == encoding::kDeadCollection) {
        dead_ids.push_back(encoding::DecodeDeadIdKey(row.key()));
        if (dead_ids.back() >= first_unstored_id) continue;
      } else if (family >= Family::kMaps &&
                 std::binary_search(dead_ids.begin(), dead_ids.end(), encoding::IdOf(row.key()))) {
        continue;
      }
      SCORIA_TRY(Write(batch, family, row));
    }
  }
  return batch.Commit();
}

void WriteBack::Step() {
  const Clock::time_point start = Clock::now();
  if (core_.journal.tail() == core_.stored_position) {
    clean_at_ = start;
    return;
  }
  if (!core_.WantsWriteBack() && start - clean_at_ < kLongestDirty) return;
  LetCompactionCatchUp();
  const Status status = Run();
  core_.throttle.NoteWriteBack(Clock::now() - start, status);
  if (status.ok()) {
    clean_at_ = start;
    return;
  }
  Log(LogLevel::kWarning, "Write-back failed, and will be tried again: " + std::string(status.message()));
  std::this_thread::sleep_for(std::chrono::seconds(1));
}

// The pause grows with the square of the excess. The throttle passes it on to writers as a lower rate.
void WriteBack::LetCompactionCatchUp() {
  for (int paused = 0; !core_.write_back_task.stopping(); ++paused) {
    const int excess = core_.store->UnmergedFiles() - kTolerableUnmergedFiles;
    if (excess <= 0 || paused >= 2 * excess * excess) return;
    std::this_thread::sleep_for(kPauseStep);
  }
}

Status WriteBack::Run() {
  const std::lock_guard lock(mutex_);
  if (cut_) SCORIA_TRY(WriteCut());
  if (core_.journal.tail() == core_.stored_position) return Status::Ok();
  cut_ = Freeze();
  return WriteCut();
}

WriteBack::Cut WriteBack::Freeze() {
  Cut cut;
  cut.rows = core_.dirty.Freeze([&] {
    core_.frozen_position = cut.checkpoint.position = core_.journal.tail();
    core_.replay_reads = 0;
    cut.checkpoint.next_id = core_.next_id;
    cut.first_unstored_id = core_.first_unstored_id.exchange(cut.checkpoint.next_id);
    const std::shared_ptr<const Catalog> catalog = core_.catalog.Get();
    for (const auto& database : catalog->databases) {
      cut.checkpoint.databases.push_back({database->id, database->keys, database->volatile_keys});
    }
  });
  return cut;
}

Status WriteBack::WriteCut() {
  encoding::Checkpoint& checkpoint = cut_->checkpoint;
  SCORIA_ASSIGN(checkpoint.segment, core_.journal.SyncThrough(checkpoint.position));
  SCORIA_TRY(StoreRows(*core_.store, cut_->rows, checkpoint, cut_->first_unstored_id));
  core_.stored_position = checkpoint.position;
  core_.dirty.Thaw();
  core_.journal.RetireBelow(checkpoint.segment);
  cut_.reset();
  ++count_;
  return Status::Ok();
}

}  // namespace scoria
