#include "server/acl/rules.h"

#include <absl/strings/ascii.h>
#include <fmt/format.h>

#include <algorithm>

namespace scoria {
namespace {

using Words = std::span<const std::string_view>;

constexpr std::string_view kSpaces = " \t\r\n\v\f";
constexpr size_t kHashSize = 64;
constexpr size_t kMaxRules = 4096;
constexpr size_t kMaxUserBytes = 64 << 10;

// Rules written for Redis often name these or their subcommands. One that Scoria lacks is kept, to no effect.
constexpr std::string_view kCommandsOfRedis[] = {
    "asking",    "bgrewriteaof",   "bgsave",  "cluster",    "debug", "failover", "lastsave",  "lolwut",
    "migrate",   "module",         "pfdebug", "pfselftest", "psync", "readonly", "readwrite", "replconf",
    "replicaof", "restore-asking", "save",    "slaveof",    "sync",  "wait",     "waitaof"};

Status SyntaxError() { return Status::Invalid("Syntax error"); }
Status UnknownName() { return Status::Invalid("Unknown command or category name in ACL"); }

Status PatternAfterAll(std::string_view things) {
  return Status::Invalid(
      fmt::format("Adding a pattern after the * pattern (or the 'all{0}' flag) is not valid and does not have any "
                  "effect. Try 'reset{0}' to start with an empty list of {1}",
                  things, things == "keys" ? "patterns" : things));
}

std::string Lowered(std::string_view word) { return absl::AsciiStrToLower(std::string(word)); }

bool HasSpaces(std::string_view word) {
  return word.find_first_of(kSpaces) != std::string_view::npos || word.find('\0') != std::string_view::npos;
}

void AppendWord(std::string& text, std::string_view word) {
  if (!word.empty()) text.append(text.empty() ? "" : " ").append(word);
}

void AddOnce(std::vector<std::string>& list, std::string_view item) {
  if (std::find(list.begin(), list.end(), item) == list.end()) list.emplace_back(item);
}

// A word that is not plainly a permission may be a password, or a part of one that lost its quotes.
std::string Redacted(std::string_view rule) {
  const bool opens = rule.starts_with('(');
  if (!opens && rule.find_first_of("+-~%&") != 0) return "(redacted)";
  std::string shown;
  for (const std::string_view word : SplitAtSpaces(rule.substr(opens ? 1 : 0)))
    AppendWord(shown, word.find_first_of("+-~%&)") == 0 ? word : "(redacted)");
  return (opens ? "(" : "") + shown;
}

Status CheckCommandName(std::string_view name, bool allows, const RuleContext& context) {
  if (!context.kind_of || context.kind_of(name) != CommandKind::kUnknown) return Status::Ok();
  const std::string_view parent = name.substr(0, name.rfind('|'));
  if (std::count(std::begin(kCommandsOfRedis), std::end(kCommandsOfRedis), parent) > 0) return Status::Ok();
  const CommandKind kind = context.kind_of(parent);
  if (kind == CommandKind::kUnknown || !allows) return UnknownName();
  if (kind == CommandKind::kSubcommand) return Status::Invalid("Allowing first-arg of a subcommand is not supported");
  if (name.ends_with('|')) return SyntaxError();
  return kind == CommandKind::kContainer ? UnknownName() : Status::Ok();
}

Status AddCommandRule(bool allows, const std::string& subject, const RuleContext& context, Selector& selector) {
  const Categories category = subject.starts_with('@') ? CategoryNamed(std::string_view(subject).substr(1)) : 0;
  if (category == 0) SCORIA_TRY(CheckCommandName(subject, allows, context));
  if (HasSpaces(subject)) return SyntaxError();
  const std::string children = subject + '|';
  std::erase_if(selector.command_rules, [&](const Selector::CommandRule& earlier) {
    return earlier.subject == subject || earlier.subject.starts_with(children);
  });
  selector.command_rules.push_back({allows, subject, category});
  return Status::Ok();
}

// "~glob", or "%R~glob" with R, W or both.
Status AddKeyPattern(std::string_view rule, Selector& selector) {
  if (selector.all_keys) return PatternAfterAll("keys");
  const size_t tilde = std::min(rule.find('~'), rule.size());
  const std::string letters = tilde == 0 ? "rw" : Lowered(rule.substr(1, tilde - 1));
  const std::string_view glob = rule.substr(std::min(tilde + 1, rule.size()));
  if ((letters != "r" && letters != "w" && letters != "rw" && letters != "wr") || HasSpaces(glob)) return SyntaxError();
  const uint8_t rights = letters == "r" ? kMayRead : letters == "w" ? kMayWrite : kMayReadAndWrite;
  auto& patterns = selector.key_patterns;
  const auto same = std::find_if(patterns.begin(), patterns.end(), [&](const auto& own) { return own.glob == glob; });
  if (same == patterns.end()) {
    patterns.push_back({std::string(glob), rights});
  } else {
    same->rights |= rights;
  }
  return Status::Ok();
}

Status ApplyPermission(std::string_view rule, const RuleContext& context, Selector& selector) {
  const std::string lower = Lowered(rule);
  if (lower == "allkeys" || lower == "~*" || lower == "resetkeys") {
    selector.all_keys = lower != "resetkeys";
    selector.key_patterns.clear();
  } else if (lower == "allchannels" || lower == "&*" || lower == "resetchannels") {
    selector.all_channels = lower != "resetchannels";
    selector.channel_patterns.clear();
  } else if (lower == "allcommands" || lower == "+@all" || lower == "nocommands" || lower == "-@all") {
    selector.all_commands = lower == "allcommands" || lower == "+@all";
    selector.command_rules.clear();
  } else if (rule.starts_with('&')) {
    if (selector.all_channels) return PatternAfterAll("channels");
    if (HasSpaces(rule)) return SyntaxError();
    AddOnce(selector.channel_patterns, rule.substr(1));
  } else if (rule.starts_with('~') || rule.starts_with('%')) {
    return AddKeyPattern(rule, selector);
  } else if (rule.starts_with('+') || rule.starts_with('-')) {
    return AddCommandRule(rule.starts_with('+'), lower.substr(1), context, selector);
  } else {
    return SyntaxError();
  }
  return Status::Ok();
}

Status AddSelector(std::string_view rule, const RuleContext& context, User& user) {
  Selector selector{.all_channels = context.all_channels};
  for (const std::string_view word : SplitAtSpaces(rule.substr(1, rule.size() - 2))) {
    SCORIA_TRY(ApplyPermission(word, context, selector));
    // In a description, it would end the selector early.
    if (word.ends_with(')')) return SyntaxError();
  }
  user.selectors.push_back(std::move(selector));
  return Status::Ok();
}

// ">password" and "#hash" add one, and "<password" and "!hash" remove one.
Status ChangePassword(char sign, std::string_view text, User& user) {
  const bool is_hash = sign == '#' || sign == '!';
  if (is_hash && (text.size() != kHashSize || text.find_first_not_of("0123456789abcdef") != std::string_view::npos)) {
    return Status::Invalid(
        "The password hash must be exactly 64 characters and contain only lowercase hexadecimal characters");
  }
  const std::string hash = is_hash ? std::string(text) : HashPassword(text);
  if (sign == '>' || sign == '#') {
    AddOnce(user.password_hashes, hash);
    user.needs_no_password = false;
  } else if (std::erase(user.password_hashes, hash) == 0) {
    return Status::Invalid("The password you are trying to remove from the user does not exist");
  }
  return Status::Ok();
}

Status ApplyRule(std::string_view rule, const RuleContext& context, User& user) {
  if (rule.find_first_of("><#!") == 0) return ChangePassword(rule.front(), rule.substr(1), user);
  if (rule.starts_with('(')) return AddSelector(rule, context, user);
  const std::string lower = Lowered(rule);
  if (lower == "on" || lower == "off") {
    user.is_enabled = lower == "on";
  } else if (lower == "sanitize-payload" || lower == "skip-sanitize-payload") {
    user.sanitizes_payloads = lower == "sanitize-payload";
  } else if (lower == "nopass" || lower == "resetpass") {
    user.needs_no_password = lower == "nopass";
    user.password_hashes.clear();
  } else if (lower == "clearselectors") {
    user.selectors.resize(1);
  } else if (lower == "reset") {
    user = NewUser(context);
  } else if (!rule.empty()) {
    return ApplyPermission(rule, context, user.selectors.front());
  }
  return Status::Ok();
}

// A selector may be spread over several words.
Result<std::vector<std::string>> JoinSelectors(Words words) {
  std::vector<std::string> rules;
  for (size_t next = 0; next < words.size();) {
    const std::string_view first = words[next++];
    std::string& rule = rules.emplace_back(first);
    while (rule.starts_with('(') && !rule.ends_with(')')) {
      if (next == words.size())
        return Status::Invalid(fmt::format("Unmatched parenthesis in acl selector starting at '{}'.", Redacted(first)));
      rule.append(" ").append(words[next++]);
    }
  }
  return rules;
}

Status ApplyAll(Words words, const RuleContext& context, User& user) {
  SCORIA_ASSIGN(const std::vector<std::string> rules, JoinSelectors(words));
  for (const std::string& rule : rules) {
    if (const Status status = ApplyRule(rule, context, user); !status.ok())
      return Status::Invalid(fmt::format("Error in ACL SETUSER modifier '{}': {}", Redacted(rule), status.message()));
  }
  return Status::Ok();
}

Status CheckSize(Words words) {
  size_t bytes = 0;
  for (const std::string_view word : words) bytes += word.size();
  if (words.size() <= kMaxRules && bytes <= kMaxUserBytes) return Status::Ok();
  return Status::Invalid(
      fmt::format("a user may have {} rules and {} bytes of them at most", kMaxRules, kMaxUserBytes));
}

std::string DescribeSelector(const Selector& selector) {
  std::string text = DescribeKeys(selector);
  if (!selector.all_channels) AppendWord(text, "resetchannels");
  AppendWord(text, DescribeChannels(selector));
  AppendWord(text, DescribeCommands(selector));
  return text;
}

}  // namespace

User NewUser(const RuleContext& context) { return {.selectors = {{.all_channels = context.all_channels}}}; }

User InitialDefaultUser() {
  return {.is_enabled = true,
          .needs_no_password = true,
          .selectors = {{.all_commands = true, .all_keys = true, .all_channels = true}}};
}

Status CheckUserName(std::string_view name) {
  constexpr size_t kMaxNameBytes = 1024;
  if (name.empty() || name.size() > kMaxNameBytes)
    return Status::Invalid(fmt::format("Usernames must have 1 to {} bytes", kMaxNameBytes));
  return HasSpaces(name) ? Status::Invalid("Usernames can't contain spaces or null characters") : Status::Ok();
}

Status ApplyRules(Words words, const RuleContext& context, User& user) {
  SCORIA_TRY(CheckSize(words));
  SCORIA_TRY(ApplyAll(words, context, user));
  const std::string description = Describe(user);
  return CheckSize(SplitAtSpaces(description));
}

void SetOnlyPassword(const std::string& hash, User& user) {
  user.needs_no_password = hash.empty();
  user.password_hashes.assign(hash.empty() ? 0 : 1, hash);
}

std::string HashOfRequirepass(std::string_view password) { return password.empty() ? "" : HashPassword(password); }

std::string Describe(const User& user) {
  std::string text;
  for (const std::string_view flag : FlagsOf(user)) AppendWord(text, flag);
  for (const std::string& hash : user.password_hashes) AppendWord(text, '#' + hash);
  AppendWord(text, DescribeSelector(user.selectors.front()));
  for (const Selector& selector : std::span(user.selectors).subspan(1))
    AppendWord(text, '(' + DescribeSelector(selector) + ')');
  return text;
}

Result<User> ReadDescription(std::string_view description) {
  User user;
  if (!ApplyAll(SplitAtSpaces(description), {}, user).ok())
    return Status(Error::kDamaged, "the stored rules of a user cannot be read");
  return user;
}

std::vector<std::string_view> FlagsOf(const User& user) {
  std::vector<std::string_view> flags = {user.is_enabled ? "on" : "off"};
  if (user.needs_no_password) flags.emplace_back("nopass");
  flags.emplace_back(user.sanitizes_payloads ? "sanitize-payload" : "skip-sanitize-payload");
  return flags;
}

std::string DescribeCommands(const Selector& selector) {
  std::string text = selector.all_commands ? "+@all" : "-@all";
  for (const auto& rule : selector.command_rules) AppendWord(text, (rule.allows ? '+' : '-') + rule.subject);
  return text;
}

std::string DescribeKeys(const Selector& selector) {
  std::string text = selector.all_keys ? "~*" : "";
  for (const auto& [glob, rights] : selector.key_patterns) {
    // Read back, "~*" would do away with the other patterns.
    const char* both = glob == "*" && selector.key_patterns.size() > 1 ? "%RW~" : "~";
    AppendWord(text, (rights == kMayRead ? "%R~" : rights == kMayWrite ? "%W~" : both) + glob);
  }
  return text;
}

std::string DescribeChannels(const Selector& selector) {
  std::string text = selector.all_channels ? "&*" : "";
  for (const std::string& glob : selector.channel_patterns) AppendWord(text, '&' + glob);
  return text;
}

std::vector<std::string_view> SplitAtSpaces(std::string_view text) {
  std::vector<std::string_view> words;
  for (size_t start = text.find_first_not_of(kSpaces); start != std::string_view::npos;) {
    const size_t end = text.find_first_of(kSpaces, start);
    words.push_back(text.substr(start, end - start));
    start = text.find_first_not_of(kSpaces, end);
  }
  return words;
}

}  // namespace scoria
