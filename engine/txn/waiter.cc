#include "engine/txn/waiter.h"

#include <algorithm>

#include "engine/txn/core.h"
#include "engine/txn/transaction.h"

namespace scoria {

void WaitQueues::Announce(const std::vector<News>& news) {
  const std::lock_guard lock(mutex_);
  for (const News& one : news) {
    Queue* queue = table_.Find(one.key);
    if (queue == nullptr) continue;
    if (queue->promised != one.entry) {
      if (queue->promised != nullptr) cache_.EndPromise(queue->promised);
      cache_.Promise(queue->promised = one.entry);
    }
    StartRound(*queue, one.exists);
  }
}

void WaitQueues::AnnounceDatabase(int database) {
  const std::lock_guard lock(mutex_);
  table_.ForEachIn(database, [this](Queue& queue) {
    if (queue.promised != nullptr) cache_.EndPromise(std::exchange(queue.promised, nullptr));
    StartRound(queue, /*exists=*/true);
  });
}

size_t WaitQueues::CountKeys() {
  const std::lock_guard lock(mutex_);
  return table_.size();
}

void WaitQueues::StartRound(Queue& queue, bool exists) {
  queue.exists = exists;
  queue.next = exists || queue.deletion_waiters > 0 ? queue.places.begin() : queue.places.end();
  Advance(queue);
}

void WaitQueues::Advance(Queue& queue) {
  while (queue.taker == nullptr && queue.next != queue.places.end()) {
    Place& place = *queue.next++;
    const Waiter& waiter = *place.waiter;
    if (!queue.exists && !waiter.options_.wants_deletion) continue;
    if (std::exchange(place.turn, Turn::kOffered) == Turn::kNone) ++queue.open_turns;
    if (waiter.options_.takes) queue.taker = &place;
    waiter.wake_();
  }
  if (queue.open_turns == 0 && queue.promised != nullptr) cache_.EndPromise(std::exchange(queue.promised, nullptr));
}

void WaitQueues::EndTurn(Queue& queue, Place& place) {
  if (std::exchange(place.turn, Turn::kNone) != Turn::kNone) --queue.open_turns;
  if (queue.taker == &place) queue.taker = nullptr;
}

Waiter::Waiter(const Transaction& txn, Options options, std::function<void()> wake)
    : queues_(txn.core().wait_queues), options_(options), wake_(std::move(wake)) {}

Waiter::~Waiter() {
  const std::lock_guard lock(queues_.mutex_);
  for (const auto& [slot, place] : tickets_) {
    WaitQueues::Queue& queue = slot->second;
    WaitQueues::EndTurn(queue, *place);
    if (queue.next == place) ++queue.next;
    queue.places.erase(place);
    if (options_.wants_deletion && --queue.deletion_waiters == 0) --queues_.deletion_key_count_;
    queues_.Advance(queue);
    if (queue.places.empty()) queues_.table_.Erase(slot);
  }
}

void Waiter::Join(const IndexedKey& key) {
  const std::lock_guard lock(queues_.mutex_);
  const auto slot = queues_.table_.FindOrAdd(key);
  WaitQueues::Queue& queue = slot->second;
  // Nobody else can have joined since this waiter last named the key, as it holds the lock.
  if (!queue.places.empty() && queue.places.back().waiter == this) return;
  tickets_.push_back({slot, queue.places.insert(queue.places.end(), {this})});
  if (options_.wants_deletion && queue.deletion_waiters++ == 0) ++queues_.deletion_key_count_;
}

bool Waiter::is_offered_a_turn() const {
  const std::lock_guard lock(queues_.mutex_);
  return std::any_of(tickets_.begin(), tickets_.end(),
                     [](const Ticket& ticket) { return ticket.place->turn == WaitQueues::Turn::kOffered; });
}

void Waiter::TakeTurns() {
  taken_.clear();
  const std::lock_guard lock(queues_.mutex_);
  for (const auto& [slot, place] : tickets_) {
    if (place->turn == WaitQueues::Turn::kNone) continue;
    place->turn = WaitQueues::Turn::kTaken;
    taken_.push_back(WaitQueues::Table::KeyOf(slot).name);
  }
  std::sort(taken_.begin(), taken_.end());
}

bool Waiter::HasTurnOn(std::string_view name) const { return std::binary_search(taken_.begin(), taken_.end(), name); }

void Waiter::EndTurns() {
  const std::lock_guard lock(queues_.mutex_);
  for (const auto& [slot, place] : tickets_) {
    if (place->turn != WaitQueues::Turn::kTaken) continue;
    WaitQueues::EndTurn(slot->second, *place);
    queues_.Advance(slot->second);
  }
}

}  // namespace scoria
