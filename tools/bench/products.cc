#include "tools/bench/products.h"

#include <algorithm>

#include "tools/bench/failure.h"
#include "tools/bench/files.h"

namespace scoria::bench {
namespace {

const char* AppendFsync(const Conditions& conditions) { return conditions.fsync ? "always" : "everysec"; }

Settings ScoriaSettings(const Conditions& conditions, const std::string& log_file) {
  return {{"appendfsync", AppendFsync(conditions)},
          {"maxmemory", std::to_string(conditions.scoria_maxmemory_bytes)},
          {"cache-size", conditions.bypass_cache ? "1" : "0"},
          {"logfile", log_file}};
}

Settings KvrocksSettings(const Conditions& conditions, const std::string& /*log_file*/) {
  const uint64_t cap_mb = conditions.cap_bytes / kMegabyte;
  const bool is_capped = cap_mb > 0 && !conditions.is_loading;
  Settings settings = {
      {"log-dir", "stdout"},
      // A worker blocks on each sync and each read from disk, so it takes many to overlap them.
      {"workers", conditions.fsync || is_capped ? "16" : "2"},
      {"rocksdb.block_size", "4096"},
      {"rocksdb.compression", "lz4"},
      {"rocksdb.write_options.sync", conditions.fsync ? "yes" : "no"},
      {"rocksdb.write_options.disable_wal", conditions.is_loading ? "yes" : "no"},
      // Old logs are kept for replicas by default, and would count towards its size on disk.
      {"rocksdb.wal_ttl_seconds", "0"},
      {"rocksdb.wal_size_limit_mb", "0"},
  };
  if (is_capped) {
    settings["rocksdb.block_cache_size"] = std::to_string(cap_mb / 3);
    // Two busy column families with two memtables each take a quarter of the cap. The defaults allow 512 MB.
    settings["rocksdb.write_buffer_size"] = std::to_string(std::clamp<uint64_t>(cap_mb / 16, 1, 64));
    settings.emplace("rocksdb.max_write_buffer_number", "2");
  }
  return settings;
}

Settings RedisSettings(const Conditions& conditions, const std::string& log_file) {
  return {{"appendonly", "yes"}, {"appendfsync", AppendFsync(conditions)}, {"save", ""}, {"logfile", log_file}};
}

}  // namespace

std::span<const Product> AllProducts() {
  static const Product products[] = {
      {.name = "scoria",
       .title = "Scoria",
       .default_program = "scoria-server",
       .serves_from_disk = true,
       .version_field = "scoria_version",
       .background_fields = {"compaction_pending"},
       .reads_field = "store_reads",
       .settings = ScoriaSettings},
      {.name = "kvrocks",
       .title = "Kvrocks",
       .default_program = "kvrocks",
       .serves_from_disk = true,
       .version_field = "kvrocks_version",
       .background_fields = {"compaction_pending", "num_running_compactions", "memtable_flush_pending",
                             "num_running_flushes"},
       .settings = KvrocksSettings},
      {.name = "redis",
       .title = "Redis",
       .default_program = "redis-server",
       .serves_from_disk = false,
       .version_field = "redis_version",
       .background_fields = {"aof_rewrite_in_progress", "aof_rewrite_scheduled"},
       .settings = RedisSettings},
  };
  return products;
}

const Product& FindProduct(std::string_view name) {
  for (const Product& product : AllProducts()) {
    if (product.name == name) return product;
  }
  Fail("there is no server named '{}'", name);
}

}  // namespace scoria::bench
