#include "server/script/script_cache.h"

#include <algorithm>

namespace scoria {
namespace {

constexpr size_t kMaxEvictableScripts = 500;

}  // namespace

std::shared_ptr<Script> ScriptCache::Find(const Sha& sha) const {
  const std::lock_guard lock(mutex_);
  const auto found = scripts_.find(sha);
  return found == scripts_.end() ? nullptr : found->second;
}

Result<std::shared_ptr<Script>> ScriptCache::Add(std::shared_ptr<Script> script, bool is_evictable) {
  const std::lock_guard lock(mutex_);
  if (const auto found = scripts_.find(script->sha); found != scripts_.end()) {
    Script& cached = *found->second;
    if (!is_evictable && cached.is_evictable.exchange(false)) {
      std::erase(evictable_, &cached);
      lasting_bytes_ += MemoryFor(cached);
    }
    return found->second;
  }
  const size_t bytes = MemoryFor(*script);
  if (lasting_bytes_ + bytes > max_bytes_) {
    return Status(Error::kTooLarge, "the script cache would hold more than " + std::to_string(max_bytes_) +
                                        " bytes, the limit that maxmemory sets; SCRIPT FLUSH empties it");
  }
  if (is_evictable && evictable_.size() == kMaxEvictableScripts) EvictOne();
  while (bytes_ + bytes > max_bytes_ && !evictable_.empty()) EvictOne();
  bytes_ += bytes;
  if (is_evictable) {
    evictable_.push_back(script.get());
  } else {
    lasting_bytes_ += bytes;
  }
  script->is_evictable = is_evictable;
  script->is_cached = true;
  NoteUse(*script);
  scripts_.emplace(script->sha, script);
  return script;
}

void ScriptCache::EvictOne() {
  const auto oldest = std::min_element(evictable_.begin(), evictable_.end(),
                                       [](const Script* a, const Script* b) { return a->last_use < b->last_use; });
  Script& script = **oldest;
  evictable_.erase(oldest);
  bytes_ -= MemoryFor(script);
  script.is_cached = false;
  ++evictions_;
  scripts_.erase(scripts_.find(script.sha));
}

void ScriptCache::Clear() {
  const std::lock_guard lock(mutex_);
  for (const auto& [sha, script] : scripts_) script->is_cached = false;
  evictable_.clear();
  scripts_.clear();
  bytes_ = lasting_bytes_ = 0;
}

size_t ScriptCache::size() const {
  const std::lock_guard lock(mutex_);
  return scripts_.size();
}

}  // namespace scoria
