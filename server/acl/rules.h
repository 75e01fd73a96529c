#pragma once

#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "engine/base/status.h"
#include "server/acl/user.h"

// Redis's language for users, such as "on >secret ~cache:* +@read". No error repeats what could be a password.
namespace scoria {

enum class CommandKind { kUnknown, kPlain, kContainer, kSubcommand };

struct RuleContext {
  // Takes a name in lower case. If it is null, any name is accepted.
  std::function<CommandKind(std::string_view name)> kind_of;
  // What a new user or selector starts with.
  bool all_channels = false;
};

User NewUser(const RuleContext& context);
// It may do anything, with no password.
User InitialDefaultUser();
Status CheckUserName(std::string_view name);

// After an error, `user` is partly changed.
Status ApplyRules(std::span<const std::string_view> words, const RuleContext& context, User& user);
// Makes `hash` the only password. If it is empty, none is needed.
void SetOnlyPassword(const std::string& hash, User& user);
// What `requirepass` stands for in SetOnlyPassword.
std::string HashOfRequirepass(std::string_view password);

// Rules that make the same user in any context. ReadDescription takes them back.
std::string Describe(const User& user);
Result<User> ReadDescription(std::string_view description);
// The parts of that.
std::vector<std::string_view> FlagsOf(const User& user);
std::string DescribeCommands(const Selector& selector);
std::string DescribeKeys(const Selector& selector);
std::string DescribeChannels(const Selector& selector);

std::vector<std::string_view> SplitAtSpaces(std::string_view text);

}  // namespace scoria
