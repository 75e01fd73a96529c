#pragma once

#include <cstdint>
#include <string_view>

#include "server/acl/categories.h"
#include "server/command/command.h"

namespace scoria {

// What a command does to a key, in Redis's terms: one of the first four, and any of the next four.
enum KeyUse : uint16_t {
  kUseReadOnly = 1U << 0,
  kUseReadWrite = 1U << 1,
  kUseOverwrite = 1U << 2,
  kUseRemove = 1U << 3,
  kUseAccess = 1U << 4,  // The client learns what the value holds.
  kUseUpdate = 1U << 5,
  kUseInsert = 1U << 6,
  kUseDelete = 1U << 7,
  kUseNotKey = 1U << 8,
  kUseVaries = 1U << 9,  // It may do less, depending on its options.
};

// What follows from a command's table entry, for COMMAND and for access control.
struct CommandTraits {
  enum class ChannelUse : uint8_t { kNone, kFirstArgument, kAllArguments, kAllArePatterns };

  Categories categories = 0;
  uint16_t first_key = 0;
  uint16_t other_keys = 0;
  ChannelUse channels = ChannelUse::kNone;
  bool follows_patterns = false;  // To keys that it does not name, as SORT does.
  bool runs_script = false;
};

CommandTraits DeriveTraits(const Command& command, std::string_view group);

// What a request does to the key at `index` among those that AppendKeys finds.
uint16_t KeyUseOf(const Command& command, const CommandTraits& traits, Args words, size_t index);

}  // namespace scoria
