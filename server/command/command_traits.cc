#include "server/command/command_traits.h"

#include <algorithm>
#include <utility>

#include "server/acl/rules.h"
#include "server/command/arg_cursor.h"
#include "server/command/command_table.h"
#include "server/config/glob.h"

namespace scoria {
namespace {

constexpr uint16_t kLooks = kUseReadOnly;
constexpr uint16_t kReads = kUseReadOnly | kUseAccess;
constexpr uint16_t kReplaces = kUseOverwrite | kUseUpdate;
constexpr uint16_t kCreates = kUseOverwrite | kUseInsert;
constexpr uint16_t kInserts = kUseReadWrite | kUseInsert;
constexpr uint16_t kTakes = kUseReadWrite | kUseAccess | kUseDelete;
constexpr uint16_t kReadsAndUpdates = kUseReadWrite | kUseAccess | kUseUpdate;

struct KeyRule {
  std::string_view commands;  // Patterns of names.
  uint16_t first_key;
  uint16_t other_keys = first_key;
};

// The first that matches counts. Any other read-only command reads its keys, and the rest read and update theirs, which
// asks the most of a user.
constexpr KeyRule kKeyRules[] = {
    {"exists touch type watch *len ?card hexists sismember object|* memory|*", kLooks},
    {"xreadgroup", kReads},
    {"pfcount pfdebug", kUseReadWrite | kUseAccess},
    {"set bitfield", kReadsAndUpdates | kUseVaries},
    {"mset *setex restore", kReplaces},
    {"setnx msetnx", kCreates},
    {"del unlink", kUseRemove | kUseDelete},
    {"*store bitop", kReplaces, kReads},
    {"copy sort georadius georadiusbymember", kReads, kReplaces},
    {"rename", kTakes, kReplaces},
    {"renamenx", kTakes, kCreates},
    {"*lmove smove *poplpush", kTakes, kInserts},
    {"*pop* getdel", kTakes},
    {"pfmerge", kInserts | kUseAccess, kReads},
    {"?push* append hsetnx linsert pfadd sadd xgroup|create*", kInserts},
    {"?del ?rem* ?trim xautoclaim xgroup|de*", kUseReadWrite | kUseDelete},
    {"*expire *expireat *persist *setid hset hmset lset setrange geoadd zadd xadd xack xclaim",
     kUseReadWrite | kUseUpdate},
};

// A group that is not here has the category of its own name, if there is one.
constexpr std::pair<std::string_view, std::string_view> kCategoriesOfGroups[] = {
    {"generic", "keyspace"},
    {"sorted-set", "sortedset"},
    {"transactions", "transaction"},
    {"bf", "bloom"},
    {"cf", "cuckoo"},
    {"pubsub", ""},
};

// Commands whose categories are not those of their group.
constexpr std::pair<std::string_view, std::string_view> kCategoriesOfCommands[] = {
    {"dbsize", "keyspace"},
    {"flushall flushdb swapdb keys restore", "keyspace dangerous"},
    {"sort sort_ro", "list set sortedset dangerous"},
    {"info", "dangerous"},
    {"role lastsave", "admin dangerous"},
    {"command command|* wait waitaof readonly readwrite asking", "connection"},
};

bool IsAmong(const Command& command, std::string_view patterns) {
  const std::vector<std::string_view> globs = SplitAtSpaces(patterns);
  return std::any_of(globs.begin(), globs.end(), [&](std::string_view glob) { return GlobMatch(glob, command.name); });
}

std::string_view SubjectsOf(const Command& command, std::string_view group) {
  if (IsContainer(command)) return "";
  for (const auto& [commands, categories] : kCategoriesOfCommands) {
    if (IsAmong(command, commands)) return categories;
  }
  for (const auto& [name, categories] : kCategoriesOfGroups) {
    if (name == group) return categories;
  }
  return group;
}

Categories CategoriesOf(const Command& command, std::string_view group) {
  Categories categories = CategoryNamed((command.flags & kFast) != 0 ? "fast" : "slow");
  for (const std::string_view name : SplitAtSpaces(SubjectsOf(command, group))) categories |= CategoryNamed(name);
  // Letting a user read does not let it run scripts.
  if ((command.flags & kReadOnly) != 0 && group != "scripting") categories |= CategoryNamed("read");
  if ((command.flags & kWrite) != 0) categories |= CategoryNamed("write");
  if ((command.flags & kAdmin) != 0) categories |= CategoryNamed("admin") | CategoryNamed("dangerous");
  if ((command.flags & kPubSub) != 0) categories |= CategoryNamed("pubsub");
  if ((command.flags & kBlocking) != 0) categories |= CategoryNamed("blocking");
  return categories;
}

KeyRule KeyRuleOf(const Command& command) {
  for (const KeyRule& rule : kKeyRules) {
    if (IsAmong(command, rule.commands)) return rule;
  }
  return {"", (command.flags & kReadOnly) != 0 ? kReads : kReadsAndUpdates};
}

CommandTraits::ChannelUse ChannelUseOf(const Command& command) {
  using enum CommandTraits::ChannelUse;
  if (IsAmong(command, "publish spublish")) return kFirstArgument;
  if (IsAmong(command, "subscribe ssubscribe")) return kAllArguments;
  return command.name == "psubscribe" ? kAllArePatterns : kNone;
}

bool BitfieldOnlyReads(Args words) {
  for (ArgCursor args(words, 2); !args.done();) {
    const size_t operands = args.Take("get") ? 2 : args.Take("overflow") ? 1 : 0;
    if (operands == 0 || args.remaining() < operands) return false;
    args.Strings(operands);
  }
  return true;
}

}  // namespace

CommandTraits DeriveTraits(const Command& command, std::string_view group) {
  const KeyRule keys = KeyRuleOf(command);
  return {.categories = CategoriesOf(command, group),
          .first_key = keys.first_key,
          .other_keys = keys.other_keys,
          .channels = ChannelUseOf(command),
          .follows_patterns = IsAmong(command, "sort sort_ro"),
          .runs_script = group == "scripting" && command.keys.count_at != 0};
}

uint16_t KeyUseOf(const Command& command, const CommandTraits& traits, Args words, size_t index) {
  if (index > 0) return traits.other_keys;
  if ((traits.first_key & kUseVaries) == 0) return traits.first_key;
  if (command.name == "bitfield") return BitfieldOnlyReads(words) ? kReads : kReadsAndUpdates;
  const bool gets = std::any_of(words.begin() + 3, words.end(), [](auto word) { return IsKeyword(word, "get"); });
  return gets ? kReadsAndUpdates : kReplaces;
}

}  // namespace scoria
