#pragma once

#include <absl/container/flat_hash_set.h>
#include <absl/hash/hash.h>

#include <cstdint>
#include <string_view>

#include "engine/base/random.h"
#include "engine/base/status.h"

namespace scoria {

// Visits min(count, size) distinct elements, each such choice as likely as any other.
// `elements` has Map's size, is_packed, ForEach and VisitRandom.
template <typename Elements, typename Visitor>
Status VisitSampleOf(Elements& elements, uint64_t count, Visitor visit) {
  // A larger sample is drawn in one pass, which needs no memory.
  constexpr uint64_t kMaxPickedOneByOne = 100'000;
  uint64_t unseen = elements.size();
  // A pick costs about as much as passing over 32 elements.
  if (elements.is_packed() || count > kMaxPickedOneByOne || count > unseen / 32) {
    return elements.ForEach([&](std::string_view name, std::string_view value) {
      if (RandomBelow(unseen--) >= count) return Status::Ok();
      --count;
      return visit(name, value);
    });
  }
  absl::flat_hash_set<size_t> picked;
  while (picked.size() < count) {
    SCORIA_TRY(elements.VisitRandom([&](std::string_view name, std::string_view value) {
      return picked.insert(absl::Hash<std::string_view>()(name)).second ? visit(name, value) : Status::Ok();
    }));
  }
  return Status::Ok();
}

}  // namespace scoria
