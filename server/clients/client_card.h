#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

namespace scoria {

// What others may know of a connection's state. It renews the card after each run of requests, so that CLIENT LIST
// waits for no event loop.
struct ClientCard {
  std::string name;
  std::string library_name;
  std::string library_version;
  std::string user;
  std::string_view last_command = "NULL";
  int64_t active_ms = 0;  // On the steady clock.
  int database = 0;

  size_t channels = 0;
  size_t patterns = 0;
  size_t shard_channels = 0;
  int64_t queued_commands = -1;  // -1 outside MULTI.
  size_t watched_keys = 0;
  int64_t redirect_id = -1;  // -1 while it does not track.
  std::string flags;         // Redis's letters, but for those that the Client knows better.

  size_t input_bytes = 0;
  size_t queued_bytes = 0;
  size_t session_bytes = 0;  // Those included.

  bool is_subscriber() const { return channels + patterns + shard_channels > 0; }
};

}  // namespace scoria
