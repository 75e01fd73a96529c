#include "server/clients/tracking.h"

#include <algorithm>
#include <map>
#include <shared_mutex>
#include <span>
#include <vector>

#include "engine/runtime/engine.h"
#include "server/clients/channels.h"
#include "server/clients/client.h"
#include "server/clients/tracking_table.h"
#include "server/resp/reply_writer.h"

namespace scoria {
namespace {

constexpr size_t kEvictionsInOneStep = 512;

using Keys = std::span<const std::string_view>;

// No keys stand for all.
void WriteKeys(Keys keys, ReplyWriter& writer) {
  keys.empty() ? writer.Null() : writer.Array(keys.size());
  for (const std::string_view key : keys) writer.Bulk(key);
}

// A key that expires was not written by the client whose command found it so.
bool HasExpired(const Event& change) { return !change.name.empty(); }

Keys WithPrefix(Keys sorted, std::string_view prefix) {
  const auto first = std::lower_bound(sorted.begin(), sorted.end(), prefix);
  return {first,
          std::partition_point(first, sorted.end(), [&](std::string_view key) { return key.starts_with(prefix); })};
}

}  // namespace

class Tracking::State : public std::enable_shared_from_this<State> {
 public:
  State(Engine& engine, const Channels& channels) : engine_(engine), channels_(channels) {
    // Flushes are rare and lock no key. With these always on, `mutex_` orders each against the first client to track.
    engine_.WantEvents(kDatabaseChangeEvent, true);
  }

  void Add(Tracker& tracker) {
    const std::lock_guard lock(mutex_);
    trackers_[tracker.client_.id()] = &tracker;
    // A commit asks for this while it holds its keys, so one that follows a tracked read of any of them sees it.
    engine_.WantEvents(kKeyChangeEvent, true);
  }

  void Remove(Tracker& tracker) {
    const std::lock_guard lock(mutex_);
    trackers_.erase(tracker.client_.id());
    for (const std::string& prefix : tracker.prefixes_) {
      const auto listeners = by_prefix_.find(prefix);
      listeners->second.erase(&tracker);
      if (listeners->second.empty()) by_prefix_.erase(listeners);
    }
    if (!trackers_.empty()) return;
    engine_.WantEvents(kKeyChangeEvent, false);
    ClearTable();
  }

  void SetOptions(Tracker& tracker, Tracker::Options options) {
    const std::lock_guard lock(mutex_);
    tracker.options_ = std::move(options);
    tracker.is_redirect_broken_ = false;
  }

  void AddPrefix(Tracker& tracker, const std::string& prefix) {
    const std::lock_guard lock(mutex_);
    by_prefix_[prefix].insert(&tracker);
  }

  void SetLimits(size_t max_keys, size_t max_bytes) {
    table_.SetLimits(max_keys, max_bytes);
    if (!ShrinkOneStep()) return;
    engine_.RunOnWorker([self = shared_from_this()] {
      while (self->ShrinkOneStep()) {
      }
    });
  }

  void Follow(const CommittedEvents& committed) {
    uint32_t kinds = 0;
    for (const Event& event : committed.events) kinds |= event.kind;
    if ((kinds & (kKeyReadEvent | kKeyChangeEvent | kDatabaseChangeEvent)) == 0) return;
    const std::shared_lock lock(mutex_);
    for (const Event& event : committed.events) {
      if (event.kind == kKeyReadEvent) Register(event.subject, committed.origin);
      if (event.kind == kKeyChangeEvent) Invalidate(event, committed);
    }
    if ((kinds & kKeyChangeEvent) != 0 && !by_prefix_.empty()) Broadcast(committed);
    if ((kinds & kDatabaseChangeEvent) == 0) return;
    // In this order, a read that is forgotten here is followed by the mail.
    ClearTable();
    for (const auto& [id, tracker] : trackers_) Send(*tracker, {}, committed.position);
  }

  Counts Count() {
    const std::shared_lock lock(mutex_);
    return {trackers_.size(), table_.key_count(), table_.reader_count(), by_prefix_.size()};
  }

 private:
  void Register(std::string_view key, uint64_t reader) {
    table_.Add(key, reader);
    // One large name may need the room of many small ones.
    Evict(2 + key.size() / 64);
  }

  void Invalidate(const Event& change, const CommittedEvents& committed) {
    if (table_.key_count() == 0) return;
    const std::optional<TrackingTable::Entry> entry = table_.Take(change.subject);
    if (entry) TellReaders(*entry, HasExpired(change) ? 0 : committed.origin, committed.position);
  }

  // Returns whether there may be more to do.
  bool Evict(size_t max_count) {
    for (; max_count > 0; --max_count) {
      const std::optional<TrackingTable::Entry> entry = table_.TakeExcess();
      if (!entry) return false;
      TellReaders(*entry, /*writer=*/0, /*position=*/0);
    }
    return true;
  }

  bool ShrinkOneStep() {
    const std::shared_lock lock(mutex_);
    return Evict(kEvictionsInOneStep);
  }

  void ClearTable() {
    if (table_.key_count() > 0) engine_.RunOnWorker(table_.Clear());
  }

  void TellReaders(const TrackingTable::Entry& entry, uint64_t writer, uint64_t position) {
    const std::string_view key = entry.key;
    for (const uint64_t reader : entry.readers) {
      const auto found = trackers_.find(reader);
      if (found == trackers_.end()) continue;
      const Tracker::Options& options = found->second->options_;
      if (options.mode == Tracker::Mode::kBroadcast || (options.skips_own_writes && reader == writer)) continue;
      Send(*found->second, {&key, 1}, position);
    }
  }

  // One message for each prefix and listener, with its keys in order.
  void Broadcast(const CommittedEvents& committed) {
    std::vector<std::string_view> changed;
    std::vector<std::string_view> expired;
    for (const Event& event : committed.events) {
      if (event.kind != kKeyChangeEvent) continue;
      changed.emplace_back(event.subject);
      if (HasExpired(event)) expired.emplace_back(event.subject);
    }
    for (std::vector<std::string_view>* keys : {&changed, &expired}) {
      std::sort(keys->begin(), keys->end());
      keys->erase(std::unique(keys->begin(), keys->end()), keys->end());
    }
    for (const auto& [prefix, listeners] : by_prefix_) {
      const Keys matching = WithPrefix(changed, prefix);
      if (matching.empty()) continue;
      for (Tracker* tracker : listeners) {
        const bool skips = tracker->options_.skips_own_writes && tracker->client_.id() == committed.origin;
        const Keys keys = skips ? WithPrefix(expired, prefix) : matching;
        if (!keys.empty()) Send(*tracker, keys, committed.position);
      }
    }
  }

  void Send(Tracker& tracker, Keys keys, uint64_t position) {
    const Tracker::Options& options = tracker.options_;
    const std::shared_ptr<Client> redirect = options.redirect.lock();
    if (options.redirect_id != 0 && (!redirect || redirect->is_leaving())) return ReportBrokenRedirect(tracker);
    Client& target = redirect ? *redirect : tracker.client_;
    std::string bytes;
    ReplyWriter writer(bytes, target.protocol());
    if (writer.protocol() == 3) {
      writer.Push(2);
      writer.Bulk("invalidate");
      WriteKeys(keys, writer);
      target.Send(bytes, position);
    } else if (redirect) {
      writer.Array(3);
      writer.Bulk("message");
      writer.Bulk("__redis__:invalidate");
      WriteKeys(keys, writer);
      channels_.PushIfSubscriber(target, bytes, position);
    }
  }

  static void ReportBrokenRedirect(Tracker& tracker) {
    tracker.is_redirect_broken_ = true;
    if (tracker.client_.protocol() != 3) return;
    std::string bytes;
    ReplyWriter writer(bytes, 3);
    writer.Push(2);
    writer.Bulk("tracking-redir-broken");
    writer.Integer(static_cast<int64_t>(tracker.options_.redirect_id));
    tracker.client_.Send(bytes, 0);
  }

  Engine& engine_;
  const Channels& channels_;
  TrackingTable table_;

  // It guards these two and each tracker's options.
  std::shared_mutex mutex_;
  absl::flat_hash_map<uint64_t, Tracker*> trackers_;
  std::map<std::string, std::set<Tracker*>> by_prefix_;
};

Tracking::Tracking(Engine& engine, const Channels& channels) : state_(std::make_shared<State>(engine, channels)) {}

void Tracking::SetLimits(size_t max_keys, size_t max_bytes) { state_->SetLimits(max_keys, max_bytes); }

void Tracking::Follow(const CommittedEvents& committed) { state_->Follow(committed); }

Tracking::Counts Tracking::Count() const { return state_->Count(); }

Tracker::Tracker(Tracking& tracking, Client& client, Options options)
    : all_(*tracking.state_), client_(client), options_(std::move(options)) {
  all_.Add(*this);
}

Tracker::~Tracker() { all_.Remove(*this); }

void Tracker::SetOptions(Options options) { all_.SetOptions(*this, std::move(options)); }

void Tracker::AddPrefix(std::string_view prefix) {
  const auto [own, is_new] = prefixes_.emplace(prefix);
  if (!is_new) return;
  memory_bytes_ += MemoryFor(prefix);
  all_.AddPrefix(*this, *own);
}

}  // namespace scoria
