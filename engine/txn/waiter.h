#pragma once

#include <cstdint>
#include <functional>
#include <list>
#include <mutex>
#include <string_view>
#include <vector>

#include "engine/txn/key_table.h"

namespace scoria {

class Cache;
class Entry;
class Transaction;
class Waiter;

// For each key that clients wait on, a queue of them, oldest first. When a commit brings news of the key, each gets a
// turn to try its command again. Until the last turn is over the key is promised to them: it is busy for all other
// transactions, so none can take what a waiter is owed. Threading: thread-safe.
class WaitQueues {
 public:
  struct News {
    IndexedKey key;
    Entry* entry;  // The caller holds its lock.
    bool exists;
  };

  explicit WaitQueues(Cache& cache) : cache_(cache) {}

  bool MayHave(uint64_t hash) const { return table_.MayHave(hash); }
  // A waiter on several of the keys gets all its turns at once.
  void Announce(const std::vector<News>& news);
  // Gives a turn to all who wait in a database that was flushed or swapped.
  void AnnounceDatabase(int database);

  size_t CountKeys();
  // Those with a waiter that wants to hear of a deletion.
  size_t deletion_key_count() const { return deletion_key_count_; }

 private:
  friend class Waiter;

  enum class Turn { kNone, kOffered, kTaken };
  struct Place {
    Waiter* waiter;
    Turn turn = Turn::kNone;
  };
  struct Queue {
    std::list<Place> places;
    std::list<Place>::iterator next = places.end();  // The next to get a turn.
    const Place* taker = nullptr;                    // It has a turn, and those behind wait to see what it leaves.
    size_t open_turns = 0;
    size_t deletion_waiters = 0;
    bool exists = false;
    Entry* promised = nullptr;
  };
  using Table = KeyTable<Queue>;

  void StartRound(Queue& queue, bool exists);
  void Advance(Queue& queue);
  static void EndTurn(Queue& queue, Place& place);

  Cache& cache_;
  std::mutex mutex_;
  Table table_;
  std::atomic<size_t> deletion_key_count_ = 0;
};

// A client that waits for any of several keys; see Transaction::Enqueue. Destroying it passes its turns on.
// Threading: one thread at a time.
class Waiter {
 public:
  struct Options {
    // It may use up what it finds. Those that only look get their turns side by side.
    bool takes = true;
    // It gets a turn when a key is deleted, too.
    bool wants_deletion = false;
  };

  // `wake` is called on any thread when it gets a turn, and must not wait. A turn holds up the key: take it soon.
  Waiter(const Transaction& txn, Options options, std::function<void()> wake);
  ~Waiter();
  Waiter(const Waiter&) = delete;
  Waiter& operator=(const Waiter&) = delete;

  bool is_offered_a_turn() const;
  // An attempt starts with TakeTurns. If it commits and has found nothing, EndTurns follows.
  void TakeTurns();
  bool HasTurnOn(std::string_view name) const;
  void EndTurns();

 private:
  friend class Transaction;
  friend class WaitQueues;

  struct Ticket {
    WaitQueues::Table::Slot slot;
    std::list<WaitQueues::Place>::iterator place;
  };

  void Join(const IndexedKey& key);

  WaitQueues& queues_;
  const Options options_;
  const std::function<void()> wake_;
  std::vector<Ticket> tickets_;
  std::vector<std::string_view> taken_;  // Sorted.
};

}  // namespace scoria
