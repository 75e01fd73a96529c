#include "engine/store/store.h"

#include <rocksdb/convenience.h>
#include <rocksdb/filter_policy.h>
#include <rocksdb/listener.h>
#include <rocksdb/table.h>
#include <rocksdb/version.h>

#include <algorithm>
#include <map>

#include "engine/base/log.h"
#include "engine/store/rocks_state.h"

namespace scoria {
namespace {

using encoding::Family;

// In the order of Family. RocksDB insists on one named "default".
constexpr const char* kFamilyNames[encoding::kFamilyCount] = {"default", "headers", "expiry", "maps", "trees", "bytes"};

class ErrorListener : public rocksdb::EventListener {
 public:
  explicit ErrorListener(std::function<void(const Status&)> on_failure) : on_failure_(std::move(on_failure)) {}

  void OnBackgroundError(rocksdb::BackgroundErrorReason reason, rocksdb::Status* error) override {
    if (reason != rocksdb::BackgroundErrorReason::kCompaction) return on_failure_(FromRocks(*error));
    // A failed compaction has changed nothing. With the error cleared, RocksDB tries it again in a second.
    Log(LogLevel::kWarning, "Compaction failed: " + error->ToString());
    *error = rocksdb::Status::OK();
  }

  // Its recovery in place had faults until 9.7. Opening it again is safe in every version.
  void OnErrorRecoveryBegin(rocksdb::BackgroundErrorReason /*reason*/, rocksdb::Status /*error*/,
                            bool* automatic) override {
    *automatic = false;
  }

 private:
  std::function<void(const Status&)> on_failure_;
};

rocksdb::BlockBasedTableOptions TableOptions(std::shared_ptr<rocksdb::Cache> block_cache) {
  rocksdb::BlockBasedTableOptions table;
  // Pinned, so that data moves between builds on different versions of RocksDB.
  table.format_version = 5;
  table.checksum = rocksdb::kXXH3;
  table.block_size = 4096;
  table.block_cache = std::move(block_cache);
  table.filter_policy.reset(rocksdb::NewBloomFilterPolicy(10));
  table.optimize_filters_for_memory = true;
  // Indexes and filters come in small pieces, charged to the block cache, so their memory is bounded at any size.
  table.index_type = rocksdb::BlockBasedTableOptions::kTwoLevelIndexSearch;
  table.partition_filters = true;
  table.cache_index_and_filter_blocks = true;
  table.pin_top_level_index_and_filter = true;
  return table;
}

rocksdb::Options StoreOptions(std::shared_ptr<rocksdb::Cache> block_cache) {
  rocksdb::Options options;
  options.table_factory.reset(rocksdb::NewBlockBasedTableFactory(TableOptions(std::move(block_cache))));
  options.compression = rocksdb::kLZ4Compression;
  options.level_compaction_dynamic_level_bytes = true;
  options.target_file_size_base = 32 << 20;
  options.max_background_jobs = 3;
  options.compaction_readahead_size = 256 << 10;
  // Writing out as it goes keeps a table's final sync from holding up the journal's.
  options.bytes_per_sync = 1 << 20;
  // A read that must not wait is only reliable with every file open.
  options.max_open_files = -1;
  options.skip_stats_update_on_db_open = true;
  options.max_bgerror_resume_count = 0;
  options.max_manifest_file_size = 16 << 20;
  options.allow_fallocate = false;
  options.info_log_level = rocksdb::WARN_LEVEL;
  options.max_log_file_size = 1 << 20;
  options.keep_log_file_num = 2;
  options.stats_dump_period_sec = 0;
  options.stats_persist_period_sec = 0;
  return options;
}

rocksdb::ReadOptions ReadingOptions() {
  rocksdb::ReadOptions options;
#if ROCKSDB_MAJOR < 9
  // There are none, and before 8.7 the code that looks for them can swallow a read error.
  options.ignore_range_deletions = true;
#endif
  return options;
}

class StoreCursor : public RowCursor {
 public:
  StoreCursor(RocksState& rocks, Family family, std::string end) : end_(std::move(end)), end_slice_(end_) {
    rocksdb::ReadOptions options = ReadingOptions();
    options.iterate_upper_bound = &end_slice_;
    iterator_.reset(rocks.db->NewIterator(options, rocks.Handle(family)));
  }

  Status Seek(std::string_view key) override {
    iterator_->Seek(key);
    return FromRocks(iterator_->status());
  }
  Status Next() override {
    iterator_->Next();
    return at_end() ? FromRocks(iterator_->status()) : Status::Ok();
  }
  bool at_end() const override { return !iterator_->Valid(); }
  std::string_view key() const override { return iterator_->key().ToStringView(); }
  std::string_view value() const override { return iterator_->value().ToStringView(); }

 private:
  const std::string end_;
  const rocksdb::Slice end_slice_;
  std::unique_ptr<rocksdb::Iterator> iterator_;
};

}  // namespace

Store::Store() : rocks_(std::make_unique<RocksState>()) {}

Store::~Store() {
  for (rocksdb::ColumnFamilyHandle* family : rocks_->families) delete family;
}

Result<std::unique_ptr<Store>> Store::Open(const DataDirectory& directory,
                                           std::function<void(const Status&)> on_failure) {
  std::unique_ptr<Store> store(new Store());
  RocksState& rocks = *store->rocks_;
  rocks.scratch_folder = directory.scratch_folder();
  // Whole rows are cached above, so nearly all of this cache is kept for indexes and filters.
  rocks.block_cache = rocksdb::NewLRUCache(8 << 20, /*num_shard_bits=*/4, /*strict_capacity_limit=*/false,
                                           /*high_pri_pool_ratio=*/0.9);
  rocks.options = StoreOptions(rocks.block_cache);
  rocks.options.create_if_missing = rocks.options.create_missing_column_families = directory.is_new();
  rocks.options.listeners.push_back(std::make_shared<ErrorListener>(std::move(on_failure)));

  std::vector<rocksdb::ColumnFamilyDescriptor> families;
  for (const char* name : kFamilyNames) families.emplace_back(name, rocks.options);
#if ROCKSDB_MAJOR < 10
  rocksdb::DB* db = nullptr;
  const Status status =
      FromRocks(rocksdb::DB::Open(rocks.options, directory.store_folder(), families, &rocks.families, &db));
  rocks.db.reset(db);
#else
  const Status status =
      FromRocks(rocksdb::DB::Open(rocks.options, directory.store_folder(), families, &rocks.families, &rocks.db));
#endif
  if (!status.ok()) {
    return Status(status.error(), "cannot open " + directory.store_folder() + ": " + std::string(status.message()));
  }
  return store;
}

Result<BlobRef> Store::Get(Family family, std::string_view key) {
  rocksdb::PinnableSlice value;
  const rocksdb::Status status = rocks_->db->Get(ReadingOptions(), rocks_->Handle(family), key, &value);
  if (status.IsNotFound()) return BlobRef();
  SCORIA_TRY(FromRocks(status));
  return Blob::Copy(value.ToStringView());
}

std::optional<BlobRef> Store::GetWithoutWaiting(Family family, std::string_view key) {
  rocksdb::ReadOptions options = ReadingOptions();
  options.read_tier = rocksdb::kBlockCacheTier;
  rocksdb::PinnableSlice value;
  const rocksdb::Status status = rocks_->db->Get(options, rocks_->Handle(family), key, &value);
  // Before 9.1, success with an empty value can mean that the block was not in memory.
  if (!status.IsNotFound() && (!status.ok() || value.empty())) return std::nullopt;
  return status.ok() ? Blob::Copy(value.ToStringView()) : BlobRef();
}

std::unique_ptr<RowCursor> Store::NewCursor(Family family, std::string end) {
  return std::make_unique<StoreCursor>(*rocks_, family, std::move(end));
}

Status Store::DropFiles(Family family, const std::vector<std::pair<std::string, std::string>>& ranges) {
  // Most ranges are far smaller than a file, and asking costs less than trying.
  std::vector<rocksdb::Range> bounds;
  bounds.reserve(ranges.size());
  for (const auto& [begin, end] : ranges) bounds.emplace_back(begin, end);
  std::vector<uint64_t> sizes(bounds.size());
  SCORIA_TRY(FromRocks(rocks_->db->GetApproximateSizes(rocks_->Handle(family), bounds.data(),
                                                       static_cast<int>(bounds.size()), sizes.data())));
  for (size_t range = 0; range < bounds.size(); ++range) {
    if (sizes[range] < rocks_->options.target_file_size_base) continue;
    SCORIA_TRY(FromRocks(rocksdb::DeleteFilesInRange(rocks_->db.get(), rocks_->Handle(family), &bounds[range].start,
                                                     &bounds[range].limit, /*include_end=*/false)));
  }
  return Status::Ok();
}

Status Store::Compact(Family family) {
  rocksdb::CompactRangeOptions options;
  options.exclusive_manual_compaction = false;
  options.allow_write_stall = true;
  options.bottommost_level_compaction = rocksdb::BottommostLevelCompaction::kForceOptimized;
  const rocksdb::Status status = rocks_->db->CompactRange(options, rocks_->Handle(family), nullptr, nullptr);
  return status.IsManualCompactionPaused() ? Status::Ok() : FromRocks(status);
}

void Store::StopCompacting() { rocks_->db->DisableManualCompaction(); }

void Store::SetBlockCacheBytes(size_t bytes) { rocks_->block_cache->SetCapacity(bytes); }

int Store::UnmergedFiles() const {
  int most = 0;
  for (rocksdb::ColumnFamilyHandle* family : rocks_->families) {
    std::string count;
    if (rocks_->db->GetProperty(family, "rocksdb.num-files-at-level0", &count)) most = std::max(most, std::stoi(count));
  }
  return most;
}

FamilyStats Store::StatsOf(Family family) const {
  std::map<std::string, std::string> totals;
  if (!rocks_->db->GetMapProperty(rocks_->Handle(family), "rocksdb.aggregated-table-properties", &totals)) return {};
  const auto total = [&](const char* name) { return std::stoull(totals.at(name)); };
  return {total("num_entries"), total("num_deletions"), total("index_size") + total("filter_size")};
}

StoreStats Store::Stats() const {
  const auto total = [this](const char* property) {
    uint64_t value = 0;
    rocks_->db->GetAggregatedIntProperty(property, &value);
    return value;
  };
  return {.block_cache_bytes = rocks_->block_cache->GetUsage(),
          .table_bytes = total("rocksdb.live-sst-files-size"),
          .compaction_pending = total("rocksdb.compaction-pending") + total("rocksdb.num-running-compactions") > 0};
}

}  // namespace scoria
