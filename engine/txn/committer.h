#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "encoding/journal/record.h"
#include "engine/cache/collection.h"
#include "engine/dirty/dirty_rows.h"
#include "engine/txn/transaction.h"

namespace scoria {

// Turns a transaction's drafts into one journal record and into dirty rows, both from one list of changes.
class Committer {
 public:
  explicit Committer(Transaction& txn) : txn_(txn) {}

  Status Commit();
  // Commits the drafted rows of a new collection ahead of the rest, so that a value may be larger than memory.
  // No header leads to them yet, and they are reclaimed if none ever does.
  Status CommitPiece(Collection& rows);
  // Drops the drafts, and gives up what CommitPiece wrote.
  void Undo();

 private:
  struct Change {
    encoding::Family family;
    encoding::RowKey key;
    Cell* cell;    // Null for a row that is not cached.
    Draft* draft;  // Null if `value` is given instead.
    BlobRef value;
    bool was_absent;
  };
  struct CountChange {
    Database* database;
    int64_t keys;
    int64_t volatile_keys;
    int64_t earliest_filed_ms;
  };

  void Start();
  void AddKey(Key& key, encoding::RecordWriter& record);
  void AddExpiry(Key& key, encoding::RecordWriter& record);
  void AddRows(Collection& rows, encoding::RecordWriter& record);
  void AddDeadId(uint64_t id, std::string_view kind, bool was_absent, encoding::RecordWriter& record);
  void Add(Change change, encoding::RecordWriter& record);
  bool ShouldPatch(const Change& change);
  CountChange& CountsOf(Database* database);
  Result<uint64_t> Publish(encoding::RecordWriter& record, bool is_whole_transaction);
  Result<uint64_t> TryPublish(bool is_whole_transaction);
  void PublishCatalog(uint64_t position);
  void HandOverRows();

  Transaction& txn_;
  std::string record_;
  std::vector<Change> changes_;
  std::vector<CountChange> counts_;
  std::vector<Collection*> collections_;
  bool changes_catalog_ = false;
  bool changes_key_list_ = false;  // A key comes, goes, or changes its type or its deadline.
};

}  // namespace scoria
