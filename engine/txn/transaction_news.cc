// The part of Transaction that tells others what it has done: events, watches and waiters.

#include "engine/txn/transaction_state.h"

namespace scoria {

bool Transaction::Wants(EventKind kind) const {
  return (core_.wanted_events.load(std::memory_order_relaxed) & kind) != 0;
}

Status Transaction::Emit(Event event) {
  const size_t bytes = sizeof(Event) + event.name.size() + event.subject.size();
  state_->events.push_back(std::move(event));
  return Stage(bytes);
}

void Transaction::AddToWatch(Watch& watch, Key& key) {
  state_->watch = &watch;
  state_->listened_keys.push_back(&key);
}

void Transaction::Enqueue(Waiter& waiter, Key& key) {
  state_->waiter = &waiter;
  state_->listened_keys.push_back(&key);
}

void Transaction::AnnounceChanges() {
  State& state = *state_;
  for (const auto& key : state.open_keys()) {
    if (!key->is_changed() || key->database_ == nullptr || key->database_index_ == kSystemDatabase) continue;
    const IndexedKey name = key->indexed_name();
    core_.watched_keys.NoteChange(name);
    ++tally_.changes;
    if (key->has_news_ && core_.wait_queues.MayHave(name.hash)) [[unlikely]]
      state.news.push_back({name, key->entry_, key->exists()});
    if (Wants(kKeyChangeEvent)) [[unlikely]]
      key->EmitChange();
  }
  if (!state.news.empty()) {
    core_.wait_queues.Announce(state.news);
    state.news.clear();
    // After a swap since the commit, that news was of another database, and may have cut the swap's own round short.
    if (!DatabasesUnchanged()) {
      for (const State::UsedDatabase& used : state.used_databases) core_.wait_queues.AnnounceDatabase(used.index);
    }
  }
  for (const State::UsedDatabase& used : state.used_databases) {
    if (!used.replacement) continue;
    core_.wait_queues.AnnounceDatabase(used.index);
    ++tally_.changes;
    if (Wants(kDatabaseChangeEvent)) state.events.push_back({kDatabaseChangeEvent, used.index});
  }
  if (state.events.empty()) return;
  const std::shared_lock lock(core_.event_sink_mutex);
  if (core_.event_sink) core_.event_sink({state.events, state.depends_on, origin_});
}

// It comes after AnnounceChanges, so that a key which this transaction found expired is no news to its own client.
void Transaction::StartListening() {
  State& state = *state_;
  for (const Key* key : state.listened_keys) {
    if (state.watch != nullptr) {
      state.watch->Add(key->indexed_name(), state.catalog->replaced_at[key->database_index_], key->exists());
    } else {
      state.waiter->Join(key->indexed_name());
    }
  }
  // A swap since the commit may have made its announcement before the waiter joined.
  if (state.waiter != nullptr && !DatabasesUnchanged()) core_.wait_queues.AnnounceDatabase(database_);
}

}  // namespace scoria
