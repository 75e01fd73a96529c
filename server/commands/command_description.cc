#include "server/commands/command_description.h"

#include <string>
#include <utility>

#include "server/resp/reply_writer.h"

namespace scoria {
namespace {

using TableEntry = CommandTable::Entry;
using Names = std::vector<std::string_view>;

constexpr std::pair<CommandFlag, std::string_view> kFlagNames[] = {
    {kWrite, "write"},          {kReadOnly, "readonly"}, {kDenyOom, "denyoom"},   {kAdmin, "admin"},
    {kPubSub, "pubsub"},        {kNoScript, "noscript"}, {kBlocking, "blocking"}, {kLoading, "loading"},
    {kStale, "stale"},          {kFast, "fast"},         {kNoAuth, "no_auth"},    {kNoMulti, "no_multi"},
    {kAllowBusy, "allow_busy"},
};

// In the order of their bits.
constexpr std::string_view kKeyUseNames[] = {"RO",     "RW",     "OW",     "RM",      "access",
                                             "update", "insert", "delete", "not_key", "variable_flags"};

void WriteNames(const Names& names, ReplyWriter& reply, std::string_view prefix = {}) {
  reply.Set(names.size());
  for (const std::string_view name : names) reply.Simple(std::string(prefix).append(name));
}

Names NamesOfBits(uint32_t bits, std::span<const std::string_view> all) {
  Names names;
  for (size_t bit = 0; bit < all.size(); ++bit) {
    if ((bits >> bit & 1U) != 0) names.push_back(all[bit]);
  }
  return names;
}

Names FlagsOf(const TableEntry& entry) {
  const Command& command = *entry.command;
  Names names;
  for (const auto& [flag, name] : kFlagNames) {
    if (command.flags & flag) names.push_back(name);
  }
  if (entry.traits.runs_script) names.insert(names.end(), {"skip_monitor", "no_mandatory_keys"});
  if (command.flags & kEndsMulti) names.emplace_back("skip_slowlog");
  if (command.keys.is_movable() || entry.traits.follows_patterns) names.emplace_back("movablekeys");
  return names;
}

// Clients route a shard channel as they do a key, so it is described as one.
bool NamesShardChannels(const Command& command) {
  return command.name == "spublish" || command.name == "ssubscribe" || command.name == "sunsubscribe";
}

KeySpec RoutedKeys(const Command& command) {
  if (!NamesShardChannels(command)) return command.keys;
  return command.arity > 0 ? KeyAt(1) : KeysFrom(1);
}

// One of the two steps by which a client finds keys. Without a type, it has to ask COMMAND GETKEYS.
struct SearchStep {
  std::string_view type = "unknown";
  std::vector<std::pair<std::string_view, int>> numbers;
  std::string_view keyword;
};

struct KeyDescription {
  uint16_t use;
  SearchStep begin;
  SearchStep find;
};

SearchStep AtIndex(int index) { return {"index", {{"index", index}}}; }
SearchStep AfterKeyword(std::string_view keyword, int from) { return {"keyword", {{"startfrom", from}}, keyword}; }
SearchStep Range(int last, int step = 1, int limit = 0) {
  return {"range", {{"lastkey", last}, {"keystep", step}, {"limit", limit}}};
}

std::vector<KeyDescription> DescribeKeys(const TableEntry& entry) {
  KeySpec keys = RoutedKeys(*entry.command);
  const CommandTraits& traits = entry.traits;
  std::vector<KeyDescription> all;
  const auto add = [&](SearchStep begin, SearchStep find) {
    const uint16_t use = all.empty() ? traits.first_key : traits.other_keys;
    all.push_back({NamesShardChannels(*entry.command) ? uint16_t{kUseNotKey} : use, std::move(begin), std::move(find)});
  };
  if (keys.first != keys.last && traits.first_key != traits.other_keys) add(AtIndex(keys.first++), Range(0));
  if (keys.first != 0) add(AtIndex(keys.first), Range(keys.last < 0 ? keys.last : keys.last - keys.first, keys.step));
  if (keys.count_at != 0) add(AtIndex(keys.count_at), {"keynum", {{"keynumidx", 0}, {"firstkey", 1}, {"keystep", 1}}});
  if (keys.streams_from != 0) add(AfterKeyword("STREAMS", keys.streams_from), Range(-1, 1, 2));
  if (traits.follows_patterns) all.push_back({traits.first_key, {}, {}});
  // A pattern may read like the option.
  if (keys.store_from != 0)
    traits.follows_patterns ? add({}, {}) : add(AfterKeyword("STORE", keys.store_from), Range(0));
  if (keys.has_store_dist) add(AfterKeyword("STOREDIST", keys.store_from), Range(0));
  return all;
}

void WriteSearchStep(const SearchStep& step, ReplyWriter& reply) {
  reply.Map(2);
  reply.Bulk("type");
  reply.Bulk(step.type);
  reply.Bulk("spec");
  reply.Map(step.numbers.size() + (step.keyword.empty() ? 0 : 1));
  if (!step.keyword.empty()) {
    reply.Bulk("keyword");
    reply.Bulk(step.keyword);
  }
  for (const auto& [name, number] : step.numbers) {
    reply.Bulk(name);
    reply.Integer(number);
  }
}

void WriteKeySpecs(const TableEntry& entry, ReplyWriter& reply) {
  const std::vector<KeyDescription> all = DescribeKeys(entry);
  reply.Set(all.size());
  for (const KeyDescription& keys : all) {
    reply.Map(3);
    reply.Bulk("flags");
    WriteKeyUse(keys.use, reply);
    reply.Bulk("begin_search");
    WriteSearchStep(keys.begin, reply);
    reply.Bulk("find_keys");
    WriteSearchStep(keys.find, reply);
  }
}

void AppendNames(std::span<const TableEntry> entries, const EntryFilter& filter, Names& names) {
  for (const TableEntry& entry : entries) {
    if (filter(entry)) names.push_back(entry.command->name);
    AppendNames(entry.subcommands, filter, names);
  }
}

}  // namespace

void WriteCommandInfo(const TableEntry& entry, ReplyWriter& reply) {
  const Command& command = *entry.command;
  reply.Array(10);
  reply.Bulk(command.name);
  reply.Integer(command.arity);
  WriteNames(FlagsOf(entry), reply);
  const KeySpec keys = RoutedKeys(command);
  reply.Integer(keys.first);
  reply.Integer(keys.last);
  reply.Integer(keys.step);
  WriteNames(NamesOfBits(entry.traits.categories, kCategoryNames), reply, "@");
  reply.Set(0);  // Tips, which are for routing in a cluster.
  WriteKeySpecs(entry, reply);
  if (entry.subcommands.empty()) {
    reply.Set(0);
  } else {
    reply.Array(entry.subcommands.size());
    for (const TableEntry& subcommand : entry.subcommands) WriteCommandInfo(subcommand, reply);
  }
}

void WriteCommandDocs(const TableEntry& entry, ReplyWriter& reply) {
  reply.Bulk(entry.command->name);
  reply.Map(entry.subcommands.empty() ? 3 : 4);
  reply.Bulk("summary");
  reply.Bulk(entry.command->summary);
  reply.Bulk("group");
  reply.Bulk(entry.group);
  reply.Bulk("complexity");
  reply.Bulk(entry.command->cost);
  if (entry.subcommands.empty()) return;
  reply.Bulk("subcommands");
  reply.Map(entry.subcommands.size());
  for (const TableEntry& subcommand : entry.subcommands) WriteCommandDocs(subcommand, reply);
}

void WriteCommandNames(const CommandTable& table, const EntryFilter& filter, ReplyWriter& reply) {
  Names names;
  AppendNames(table.entries(), filter, names);
  reply.Array(names.size());
  for (const std::string_view name : names) reply.Bulk(name);
}

void WriteKeyUse(uint16_t use, ReplyWriter& reply) { WriteNames(NamesOfBits(use, kKeyUseNames), reply); }

}  // namespace scoria
