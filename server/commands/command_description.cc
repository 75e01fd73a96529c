#include "server/commands/command_description.h"

#include <algorithm>
#include <initializer_list>
#include <string>
#include <utility>

#include "server/resp/reply_writer.h"

namespace scoria {
namespace {

using Entry = CommandTable::Entry;
using Names = std::vector<std::string_view>;

constexpr std::pair<CommandFlag, std::string_view> kFlagNames[] = {
    {kWrite, "write"},          {kReadOnly, "readonly"}, {kDenyOom, "denyoom"},   {kAdmin, "admin"},
    {kPubSub, "pubsub"},        {kNoScript, "noscript"}, {kBlocking, "blocking"}, {kLoading, "loading"},
    {kStale, "stale"},          {kFast, "fast"},         {kNoAuth, "no_auth"},    {kNoMulti, "no_multi"},
    {kAllowBusy, "allow_busy"},
};

// Besides these, every administrative command is dangerous.
constexpr std::string_view kDangerousCommands[] = {"flushall", "flushdb", "info", "keys", "sort", "sort_ro", "swapdb"};

void WriteNames(const Names& names, ReplyWriter& reply, std::string_view prefix = {}) {
  reply.Set(names.size());
  for (const std::string_view name : names) reply.Simple(std::string(prefix).append(name));
}

Names FlagsOf(const Command& command) {
  Names names;
  for (const auto& [flag, name] : kFlagNames) {
    if (command.flags & flag) names.push_back(name);
  }
  if (command.keys.is_movable()) names.emplace_back("movablekeys");
  return names;
}

using Numbers = std::initializer_list<std::pair<std::string_view, int>>;

void WriteSearchStep(std::string_view type, Numbers numbers, ReplyWriter& reply, std::string_view keyword = {}) {
  reply.Map(2);
  reply.Bulk("type");
  reply.Bulk(type);
  reply.Bulk("spec");
  reply.Map(numbers.size() + (keyword.empty() ? 0 : 1));
  if (!keyword.empty()) {
    reply.Bulk("keyword");
    reply.Bulk(keyword);
  }
  for (const auto& [name, number] : numbers) {
    reply.Bulk(name);
    reply.Integer(number);
  }
}

// The table does not say what a command does to each key, so the flags give the most that it may do to any.
void WriteKeySpec(const Command& command, int start, std::string_view type, Numbers numbers, ReplyWriter& reply,
                  std::string_view keyword = {}) {
  reply.Map(3);
  reply.Bulk("flags");
  WriteNames(command.flags & kWrite ? Names{"RW", "access", "update"} : Names{"RO", "access"}, reply);
  reply.Bulk("begin_search");
  if (!keyword.empty()) {
    WriteSearchStep("keyword", {{"startfrom", start}}, reply, keyword);
  } else {
    WriteSearchStep("index", {{"index", start}}, reply);
  }
  reply.Bulk("find_keys");
  WriteSearchStep(type, numbers, reply);
}

void WriteKeySpecs(const Command& command, ReplyWriter& reply) {
  const KeySpec& keys = command.keys;
  reply.Set((keys.first != 0 ? 1 : 0) + (keys.is_movable() ? 1 : 0) + (keys.has_store_dist ? 1 : 0));
  if (keys.first != 0) {
    const int last = keys.last < 0 ? keys.last : keys.last - keys.first;
    WriteKeySpec(command, keys.first, "range", {{"lastkey", last}, {"keystep", keys.step}, {"limit", 0}}, reply);
  }
  if (keys.count_at != 0) {
    WriteKeySpec(command, keys.count_at, "keynum", {{"keynumidx", 0}, {"firstkey", 1}, {"keystep", 1}}, reply);
  }
  if (keys.streams_from != 0) {
    WriteKeySpec(command, keys.streams_from, "range", {{"lastkey", -1}, {"keystep", 1}, {"limit", 2}}, reply,
                 "STREAMS");
  }
  const Numbers one_key = {{"lastkey", 0}, {"keystep", 1}, {"limit", 0}};
  if (keys.store_from != 0) WriteKeySpec(command, keys.store_from, "range", one_key, reply, "STORE");
  if (keys.has_store_dist) WriteKeySpec(command, keys.store_from, "range", one_key, reply, "STOREDIST");
}

}  // namespace

void WriteCommandInfo(const Entry& entry, ReplyWriter& reply) {
  const Command& command = *entry.command;
  reply.Array(10);
  reply.Bulk(command.name);
  reply.Integer(command.arity);
  WriteNames(FlagsOf(command), reply);
  reply.Integer(command.keys.first);
  reply.Integer(command.keys.last);
  reply.Integer(command.keys.step);
  WriteNames(CategoriesOf(entry), reply, "@");
  reply.Set(0);  // Tips, which are for routing in a cluster.
  WriteKeySpecs(command, reply);
  if (entry.subcommands.empty()) {
    reply.Set(0);
  } else {
    reply.Array(entry.subcommands.size());
    for (const Entry& subcommand : entry.subcommands) WriteCommandInfo(subcommand, reply);
  }
}

void WriteCommandDocs(const Entry& entry, ReplyWriter& reply) {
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
  for (const Entry& subcommand : entry.subcommands) WriteCommandDocs(subcommand, reply);
}

Names CategoriesOf(const Entry& entry) {
  const Command& command = *entry.command;
  const bool is_data = command.run != nullptr || (command.flags & kBlocking) != 0;
  const bool is_typeless = entry.group == "generic" || entry.group == "server";
  const bool is_about_connection = entry.group == "connection" || command.name.starts_with("command");
  Names names;
  if (is_data && is_typeless) names.emplace_back("keyspace");
  if (command.flags & kReadOnly) names.emplace_back("read");
  if (command.flags & kWrite) names.emplace_back("write");
  if (is_data && !is_typeless) names.push_back(entry.group);
  if (command.flags & kAdmin) names.emplace_back("admin");
  names.emplace_back(command.flags & kFast ? "fast" : "slow");
  if ((command.flags & kAdmin) ||
      std::count(std::begin(kDangerousCommands), std::end(kDangerousCommands), command.name) > 0) {
    names.emplace_back("dangerous");
  }
  if (!is_data && is_about_connection) names.emplace_back("connection");
  return names;
}

}  // namespace scoria
