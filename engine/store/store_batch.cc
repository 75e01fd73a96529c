#include "engine/store/store_batch.h"

#include <rocksdb/sst_file_writer.h>

#include <cstdio>

#include "engine/store/rocks_state.h"

namespace scoria {

struct StoreBatch::Table {
  Table(RocksState& rocks, encoding::Family family)
      : path(rocks.scratch_folder + "/" + std::to_string(rocks.next_scratch_file++) + ".sst"),
        family(rocks.Handle(family)),
        writer(rocksdb::EnvOptions(rocks.options), rocks.options, this->family) {}
  // Once RocksDB has adopted the file, there is nothing here to remove.
  ~Table() { std::remove(path.c_str()); }

  const std::string path;
  rocksdb::ColumnFamilyHandle* const family;
  rocksdb::SstFileWriter writer;
};

StoreBatch::StoreBatch(Store& store) : rocks_(*store.rocks_) {}
StoreBatch::~StoreBatch() = default;

Result<StoreBatch::Table*> StoreBatch::TableOf(encoding::Family family) {
  std::unique_ptr<Table>& table = tables_[static_cast<int>(family)];
  if (!table) {
    table = std::make_unique<Table>(rocks_, family);
    SCORIA_TRY(FromRocks(table->writer.Open(table->path)));
    // A file that overlaps nothing goes straight to the last level, where small ones would pile up unmerged.
    // So every file starts with the same row, under id 0, which nothing else uses.
    SCORIA_TRY(FromRocks(table->writer.Put(encoding::IdPrefix(0), "")));
  }
  return table.get();
}

Status StoreBatch::Put(encoding::Family family, std::string_view key, std::string_view value) {
  SCORIA_ASSIGN(Table * table, TableOf(family));
  return FromRocks(table->writer.Put(key, value));
}

Status StoreBatch::Delete(encoding::Family family, std::string_view key) {
  SCORIA_ASSIGN(Table * table, TableOf(family));
  return FromRocks(table->writer.Delete(key));
}

Status StoreBatch::Commit() {
  std::vector<rocksdb::IngestExternalFileArg> files;
  for (const std::unique_ptr<Table>& table : tables_) {
    if (!table) continue;
    SCORIA_TRY(FromRocks(table->writer.Finish()));
    rocksdb::IngestExternalFileArg& file = files.emplace_back();
    file.column_family = table->family;
    file.external_files = {table->path};
    file.options.move_files = true;
    file.options.write_global_seqno = false;
  }
  return files.empty() ? Status::Ok() : FromRocks(rocks_.db->IngestExternalFiles(files));
}

}  // namespace scoria
