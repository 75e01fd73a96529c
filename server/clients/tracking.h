#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <memory>
#include <set>
#include <string>
#include <string_view>

namespace scoria {

class Channels;
class Client;
class Engine;
struct CommittedEvents;

// The server's side of client-side caching: it tells clients when keys that they may have cached change.
// A read is registered, and a change is announced, while its transaction holds the key. So a change either precedes
// the read or finds it, and its mail goes out behind the reader's reply. Threading: thread-safe.
class Tracking {
 public:
  struct Counts {
    size_t clients = 0;
    size_t keys = 0;
    size_t items = 0;  // Pairs of a key and a client.
    size_t prefixes = 0;
  };

  Tracking(Engine& engine, const Channels& channels);

  // Keys beyond a limit are invalidated and forgotten. `max_keys` may be 0 for no limit.
  void SetLimits(size_t max_keys, size_t max_bytes);
  void Follow(const CommittedEvents& committed);
  Counts Count() const;

 private:
  friend class Tracker;
  class State;

  const std::shared_ptr<State> state_;
};

// One client's tracking, from CLIENT TRACKING ON to its end. Threading: that of its session.
class Tracker {
 public:
  enum class Mode : uint8_t { kAllReads, kOptIn, kOptOut, kBroadcast };
  struct Options {
    Mode mode = Mode::kAllReads;
    bool skips_own_writes = false;
    uint64_t redirect_id = 0;  // 0 for none.
    std::weak_ptr<Client> redirect;
  };
  using Prefixes = std::set<std::string, std::less<>>;

  Tracker(Tracking& tracking, Client& client, Options options);
  ~Tracker();
  Tracker(const Tracker&) = delete;
  Tracker& operator=(const Tracker&) = delete;

  const Options& options() const { return options_; }
  // The mode changes neither to nor from kBroadcast.
  void SetOptions(Options options);
  bool is_redirect_broken() const { return is_redirect_broken_; }

  const Prefixes& prefixes() const { return prefixes_; }
  void AddPrefix(std::string_view prefix);
  size_t memory_bytes() const { return memory_bytes_; }
  static size_t MemoryFor(std::string_view prefix) { return 2 * prefix.size() + 256; }

  // Whether the keys that the running command reads are to be registered.
  bool wants_reads() const {
    return options_.mode == Mode::kAllReads ||
           options_.mode == (has_caching_choice || has_queued_caching_choice ? Mode::kOptIn : Mode::kOptOut);
  }

  // CLIENT CACHING has reversed the mode's default: for the next request or transaction, and for the rest of this
  // attempt at EXEC.
  bool has_caching_choice = false;
  bool has_queued_caching_choice = false;

 private:
  friend class Tracking::State;

  Tracking::State& all_;
  Client& client_;
  Options options_;
  Prefixes prefixes_;
  size_t memory_bytes_ = 0;
  std::atomic<bool> is_redirect_broken_ = false;
};

}  // namespace scoria
