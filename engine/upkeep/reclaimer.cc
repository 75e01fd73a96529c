#include "engine/upkeep/reclaimer.h"

#include <algorithm>

#include "encoding/rows/header_row.h"
#include "encoding/rows/meta_rows.h"
#include "engine/store/store_batch.h"

namespace scoria {
namespace {

using encoding::Family;
using encoding::IdPrefix;

constexpr size_t kBatchIds = 10'000;
constexpr size_t kBatchRows = 250'000;
// Each batch adds a file, which write-back would pay for.
constexpr int kMaxUnmergedFiles = 6;

// Deletes the rows of ids, given in ascending order, from one family.
class RowEraser {
 public:
  RowEraser(Store& store, StoreBatch& batch, Family family, uint64_t last_id, size_t& rows_left, std::string& resume_at)
      : batch_(batch),
        family_(family),
        rows_(store.NewCursor(family, IdPrefix(last_id + 1))),
        rows_left_(rows_left),
        resume_at_(resume_at) {}

  // Returns whether none of the id's rows are left. Calls `on_row` with the value of each.
  Result<bool> Erase(uint64_t id, absl::FunctionRef<void(std::string_view)> on_row) {
    if (!has_sought_ || (!rows_->at_end() && encoding::IdOf(rows_->key()) < id)) {
      SCORIA_TRY(rows_->Seek(encoding::IdOf(resume_at_) == id ? resume_at_ : IdPrefix(id)));
      has_sought_ = true;
    }
    for (; !rows_->at_end() && encoding::IdOf(rows_->key()) == id; --rows_left_) {
      if (rows_left_ == 0) {
        resume_at_ = rows_->key();
        return false;
      }
      on_row(rows_->value());
      SCORIA_TRY(batch_.Delete(family_, rows_->key()));
      SCORIA_TRY(rows_->Next());
    }
    return true;
  }

 private:
  StoreBatch& batch_;
  const Family family_;
  const std::unique_ptr<RowCursor> rows_;
  size_t& rows_left_;
  std::string& resume_at_;
  bool has_sought_ = false;
};

}  // namespace

Result<bool> Reclaimer::Step() {
  const std::lock_guard lock(mutex_);
  const uint64_t position = core_.stored_position;
  if (position == idle_at_position_) return false;
  if (core_.store->UnmergedFiles() >= kMaxUnmergedFiles) {
    std::this_thread::sleep_for(std::chrono::milliseconds(50));
    return true;
  }
  Result<bool> reclaimed = ReclaimIds();
  if (!reclaimed.ok()) resume_at_ = {};
  if (!reclaimed.ok() || *reclaimed) return reclaimed;
  SCORIA_TRY(CompactDeletions());
  idle_at_position_ = position;
  return false;
}

// Returns whether there were any.
Result<bool> Reclaimer::ReclaimIds() {
  std::vector<uint64_t> collections;
  std::vector<uint64_t> databases;
  {
    const auto dead = core_.store->NewCursor(Family::kMeta, std::string(encoding::kDeadIdsEnd));
    SCORIA_TRY(dead->Seek(encoding::kDeadIdsBegin));
    while (!dead->at_end() && collections.size() + databases.size() < kBatchIds) {
      const uint64_t id = encoding::DecodeDeadIdKey(dead->key());
      if (dead->value() == encoding::kDeadDatabase) {
        databases.push_back(id);
      } else if (dead->value() == encoding::kDeadCollection || id < first_id_of_this_run_) {
        collections.push_back(id);
      }
      SCORIA_TRY(dead->Next());
    }
  }
  if (!collections.empty()) {
    SCORIA_TRY(Reclaim(collections, encoding::kElementFamilies));
  } else if (!databases.empty()) {
    SCORIA_TRY(Reclaim(databases, std::array{Family::kHeaders, Family::kExpiry}));
  }
  return !collections.empty() || !databases.empty();
}

Status Reclaimer::Reclaim(const std::vector<uint64_t>& ids, std::span<const Family> families) {
  StoreBatch batch(*core_.store);
  size_t rows_left = kBatchRows;
  size_t finished = ids.size();
  // The collections of a dead database's keys die in their turn.
  std::vector<std::pair<uint64_t, bool>> id_is_dead;
  for (const Family family : families) {
    // Headers must be read before they go, and a dropped file could bring back an old one whose collection lives on.
    if (family != Family::kHeaders) SCORIA_TRY(DropWholeFiles(family, ids));
    RowEraser eraser(*core_.store, batch, family, ids.back(), rows_left, resume_at_[static_cast<size_t>(family)]);
    for (size_t next = 0; next < finished; ++next) {
      SCORIA_ASSIGN(const bool is_gone, eraser.Erase(ids[next], [&](std::string_view row) {
        encoding::Header header;
        if (family == Family::kHeaders) encoding::DecodeHeader(row, &header);
        if (header.collection_id != 0) id_is_dead.emplace_back(header.collection_id, true);
      }));
      if (!is_gone) finished = next;
    }
  }
  for (size_t next = 0; next < finished; ++next) id_is_dead.emplace_back(ids[next], false);
  std::sort(id_is_dead.begin(), id_is_dead.end());
  for (const auto& [id, is_dead] : id_is_dead) {
    const std::string key = encoding::DeadIdKey(id).Joined();
    SCORIA_TRY(is_dead ? batch.Put(Family::kMeta, key, encoding::kDeadCollection) : batch.Delete(Family::kMeta, key));
  }
  return batch.Commit();
}

Status Reclaimer::DropWholeFiles(Family family, const std::vector<uint64_t>& ids) {
  std::vector<std::pair<std::string, std::string>> ranges;
  for (const uint64_t id : ids) {
    // Its own deletions may fill whole files by now, and must stay.
    if (encoding::IdOf(resume_at_[static_cast<size_t>(family)]) == id) continue;
    if (!ranges.empty() && ranges.back().second == IdPrefix(id)) {
      ranges.back().second = IdPrefix(id + 1);
    } else {
      ranges.emplace_back(IdPrefix(id), IdPrefix(id + 1));
    }
  }
  return core_.store->DropFiles(family, ranges);
}

// RocksDB compacts only when a level overflows, which deletions seldom make it do. Waiting until they are a fixed
// share of a family keeps the cost of rewriting it constant for each deletion.
Status Reclaimer::CompactDeletions() {
  for (int index = 0; index < encoding::kFamilyCount; ++index) {
    const FamilyStats stats = core_.store->StatsOf(static_cast<Family>(index));
    if (stats.deletions > 0 && stats.deletions * 6 >= stats.rows)
      SCORIA_TRY(core_.store->Compact(static_cast<Family>(index)));
  }
  return Status::Ok();
}

}  // namespace scoria
