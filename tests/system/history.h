#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace scoria::harness {

// What a transaction saw of one object, whose writes are numbered from 1. Version 0 has an amount of 0.
struct Access {
  std::string object;
  int64_t version = 0;  // That it read or made.
  bool writes = false;
  int64_t amount = 0;  // In that version.
  int64_t change = 0;  // That its write made to the amount.
};

// A transaction that committed between two ticks of a counter that all clients share.
struct Committed {
  int64_t started = 0;
  int64_t ended = 0;
  std::vector<Access> accesses;
};

// Says why a history is not strictly serializable, or nothing if it is.
std::string FindAnomaly(const std::vector<Committed>& history);

}  // namespace scoria::harness
