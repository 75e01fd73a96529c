// What COMMAND says of each command, and what ACL rules allow, against Redis.

#include <gtest/gtest.h>

#include <algorithm>
#include <cstdlib>
#include <iterator>
#include <map>
#include <random>
#include <sstream>

#include "tests/harness/server.h"

namespace scoria::harness {
namespace {

Command Split(const std::string& line) {
  std::istringstream stream(line);
  return {std::istream_iterator<std::string>(stream), {}};
}

Command Join(Command front, const Command& back) {
  front.insert(front.end(), back.begin(), back.end());
  return front;
}

// Sets are sorted, and the notes on keys are left out.
std::string Canonical(const Reply& reply) {
  std::vector<std::string> parts;
  for (size_t i = 0; i < reply.elements.size(); ++i) {
    if (reply.type == '%' && reply.elements[i].text == "notes") i += 2;
    parts.push_back(Canonical(reply.elements[i]));
  }
  if (reply.type == '~') std::sort(parts.begin(), parts.end());
  std::string text = parts.empty() ? reply.text : "[";
  for (const std::string& part : parts) text += part + ' ';
  return parts.empty() ? text : text + ']';
}

void Collect(const Reply& entries, std::map<std::string, Reply>& by_name) {
  for (const Reply& entry : entries.elements) {
    by_name[entry.elements.at(0).text] = entry;
    Collect(entry.elements.at(9), by_name);
  }
}

class AccessTest : public testing::Test {
 protected:
  void SetUp() override {
    const char* program = std::getenv("SCORIA_ORACLE");
    if (program == nullptr || *program == '\0') GTEST_SKIP() << "Needs Redis 7.4";
    for (const std::string& each : {ServerProgram(), std::string(program)}) {
      clients_.push_back(servers_.emplace_back(std::make_unique<Server>(Settings(), each))->Connect());
      clients_.back().Call({"HELLO", "3"});
    }
    Collect(clients_[0].Call({"COMMAND"}), ours);
    Collect(clients_[1].Call({"COMMAND"}), theirs);
    std::erase_if(ours, [&](const auto& entry) { return !theirs.contains(entry.first); });
    ASSERT_GT(ours.size(), 250);
  }

  void ExpectSame(const std::vector<Command>& commands) {
    const std::vector<Reply> got = clients_[0].Pipeline(commands);
    const std::vector<Reply> wanted = clients_[1].Pipeline(commands);
    for (size_t i = 0; i < commands.size(); ++i) EXPECT_EQ(got[i].raw, wanted[i].raw) << Printable(commands[i]);
  }

  // A request for each command, and some with the options that move keys or change what happens to them.
  std::vector<Command> Requests() const {
    std::vector<Command> requests;
    for (const char* line :
         {"set a v get", "bitfield a get u8 0 overflow sat", "bitfield a get u8 0 set u8 0 1", "mset a 1 b 2",
          "sort a by store get store store b", "georadius a 0 0 1 m store b", "georadiusbymember a x 1 m storedist b",
          "xread count 1 streams a b 0 0", "xreadgroup group streams c streams a b 0 0", "zunionstore a 2 b c",
          "blmpop 0 2 a b left", "bitop and a b c", "pfmerge a b c", "psubscribe a* b", "select 0"}) {
      requests.push_back(Split(line));
    }
    for (auto [name, entry] : ours) {
      // Those three are above. For PFMERGE with no source, Redis finds no key and so checks none.
      if (!entry.elements[9].elements.empty() || name == "xread" || name == "xreadgroup" || name == "pfmerge") continue;
      std::string words = name;
      std::replace(words.begin(), words.end(), '|', ' ');
      Command& request = requests.emplace_back(Split(words));
      // Wherever a count of keys belongs, there is a good one.
      const bool counts = entry.elements[8].raw.find("keynum") != std::string::npos;
      const auto size = static_cast<size_t>(std::abs(entry.elements[1].Number())) + (counts ? 1 : 0);
      while (request.size() < size) request.emplace_back(1, counts ? '1' : static_cast<char>('a' + request.size() - 1));
    }
    return requests;
  }

  std::map<std::string, Reply> ours;  // Those that Redis has too.
  std::map<std::string, Reply> theirs;

 private:
  std::vector<std::unique_ptr<Server>> servers_;
  std::vector<Client> clients_;
};

TEST_F(AccessTest, EveryCommandIsDescribedAsInRedis) {
  for (const auto& [name, entry] : ours) {
    // The arity, the flags, the first key, the last, the step, the categories, and how to find and use the keys.
    for (const int field : {1, 2, 3, 4, 5, 6, 8})
      EXPECT_EQ(Canonical(entry.elements[field]), Canonical(theirs[name].elements[field])) << name << ", " << field;
  }
}

TEST_F(AccessTest, EveryRequestHasTheSameKeysAndUsesThemAlike) {
  std::vector<Command> commands = {Split("COMMAND GETKEYSANDFLAGS zinterstore a 5 b")};
  for (const Command& request : Requests()) commands.push_back(Join({"COMMAND", "GETKEYSANDFLAGS"}, request));
  ExpectSame(commands);
}

TEST_F(AccessTest, RandomRulesAllowTheSame) {
  const Command rules = Split(
      "on off nopass resetpass >one >two skip-sanitize-payload allkeys resetkeys resetkeys ~a ~b %R~a %W~a %r~b %W~b "
      "%RW~c %R~* ~[1b] %X~a % allchannels resetchannels resetchannels &a &a* &b &? allcommands +@all +@all -@all "
      "+@read "
      "+@WRITE -@write +@slow -@fast -@dangerous +@keyspace -@string +@pubsub +@connection -@admin +@nothing +get -GET "
      "+set -set +config -config +config|get -config|get +config|no +config|get|x +select|0 +SELECT|A -select "
      "-select|0 "
      "+get| +nothing clearselectors reset");
  const std::vector<Command> requests = Requests();
  std::mt19937 random(1);  // NOLINT(cert-msc32-c,cert-msc51-cpp)
  const auto pick = [&](const auto& choices) { return choices[random() % choices.size()]; };
  const auto pick_permission = [&] {
    std::string rule;
    while (rule.find_first_of("+-~%&") != 0) rule = pick(rules);
    return rule;
  };
  for (int round = 0; round < (kSanitized ? 100 : 400) && !HasFailure(); ++round) {
    Command change = {"ACL", "SETUSER", "al", pick(rules), pick(rules)};
    if (round % 8 == 0) change = Join(change, {'(' + pick_permission(), pick_permission(), pick_permission() + ')'});
    std::vector<Command> commands = {change, {"ACL", "GETUSER", "al"}, {"ACL", "LIST"}};
    for (int i = 0; i < 40; ++i) commands.push_back(Join({"ACL", "DRYRUN", "al"}, pick(requests)));
    ExpectSame(commands);
  }
}

TEST_F(AccessTest, BadArgumentsGetTheSameErrors) {
  std::vector<Command> commands;
  for (const char* line : {"CAT nothing", "CAT a b", "GENPASS 0", "GENPASS 4097", "GENPASS x", "GENPASS 1 2", "LOG x",
                           "LOG -1", "LOG 1 2", "DRYRUN nobody get a", "DRYRUN default nothing", "DRYRUN default get",
                           "DRYRUN default config no", "GETUSER nobody", "DELUSER a default", "SETUSER al (+get ~a"}) {
    commands.push_back(Join({"ACL"}, Split(line)));
  }
  ExpectSame(commands);
}

}  // namespace
}  // namespace scoria::harness
