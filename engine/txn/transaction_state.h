#pragma once

#include <absl/container/flat_hash_map.h>

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "engine/txn/committer.h"
#include "engine/txn/core.h"
#include "engine/txn/transaction.h"

namespace scoria {

// What a transaction holds. Only this folder sees it.
struct Transaction::State {
  struct UsedDatabase {
    int index;
    std::shared_ptr<Database> replacement;  // Null unless this transaction flushed or swapped it.
  };
  struct NamedKey {
    uint32_t database;
    std::string name;
    bool operator>(const NamedKey& other) const {
      return database != other.database ? database > other.database : name > other.name;
    }
  };

  explicit State(Transaction& txn) : committer(txn) {}

  std::span<const std::unique_ptr<Key>> open_keys() const { return std::span(keys).first(key_count); }

  std::shared_ptr<const Catalog> catalog;
  std::vector<UsedDatabase> used_databases;
  std::vector<std::shared_ptr<Database>> dead_databases;

  // The first `key_count` are in use; the rest wait to be used again.
  std::vector<std::unique_ptr<Key>> keys;
  size_t key_count = 0;
  absl::flat_hash_map<const Entry*, Key*> key_index;  // Only for those beyond the first few.
  std::vector<Ref<Collection>> dead_collections;

  uint64_t highest_new_id = 0;
  size_t staged_bytes = 0;
  size_t bytes_filled_by_reads = 0;  // Since it last shed rows.
  size_t bytes_filled_by_scans = 0;
  uint64_t expired_keys = 0;
  uint64_t expired_fields = 0;
  uint64_t depends_on = 0;

  bool is_in_run = false;
  Entry* kept_entry = nullptr;
  bool is_kept_shared = false;
  bool is_read_only = false;
  bool is_compound = false;
  bool runs_alone = false;
  bool is_writer = false;
  bool hides_expired_keys = false;

  std::vector<Event> events;
  std::vector<WaitQueues::News> news;
  std::vector<Key*> listened_keys;
  Watch* watch = nullptr;
  Waiter* waiter = nullptr;

  // What the last attempt found busy, and all that earlier ones of the same command did.
  NamedKey busy_key;
  Holder busy_holder = Holder::kNobody;
  std::vector<NamedKey> contended_keys;
  std::vector<NamedKey> to_reserve;  // The next to lock is last.
  bool is_reserving = false;
  // Positive while reading headers without waiting has lately tended to work.
  int quick_read_credit = 0;

  Committer committer;
};

}  // namespace scoria
