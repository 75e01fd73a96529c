#pragma once

#include <cstdint>
#include <string>

namespace scoria {

// What a connection has told the server about itself. Only its own event loop touches it.
struct Session {
  uint64_t id = 0;
  std::string name;
  std::string library_name;
  std::string library_version;
  int protocol = 2;
  int database = 0;
  // It gave the password, or connected while none was set. It stays in when the password changes.
  bool authenticated = false;
  bool close_after_reply = false;
};

}  // namespace scoria
