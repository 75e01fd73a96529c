#include <gtest/gtest.h>

#include <atomic>
#include <random>
#include <stdexcept>

#include "tests/system/history.h"
#include "tests/system/support.h"

namespace scoria::harness {
namespace {

using std::to_string;

constexpr int kAccounts = 5;
constexpr int kTellers = 8;
constexpr int kTransfersEach = kSanitized ? 60 : 250;

// One client of a bank. Account N is the keys version:N and balance:N. A cheque is a token that goes from the
// list "issued" to the list "cleared", and is then cashed. Its three steps are its versions.
class Teller {
 public:
  Teller(const Server& server, std::atomic<int64_t>& clock, int number)
      : client_(server.Connect()), clock_(clock), random_(number), number_(number) {}

  void TakeTurn() {
    static constexpr void (Teller::*kActions[])() = {
        &Teller::Transfer,
        &Teller::TransferWatching,
        &Teller::TransferByScript,
        &Teller::Issue,
        &Teller::Clear,
        &Teller::Cash,
        &Teller::Audit,
        &Teller::CountAndAddKey,
    };
    from_ = to_string(random_() % kAccounts);
    do {
      to_ = to_string(random_() % kAccounts);
    } while (to_ == from_);
    amount_ = 1 + static_cast<int64_t>(random_() % 100);
    Record(kActions[random_() % std::size(kActions)]);
  }

  void AuditAtTheEnd() { Record(&Teller::Audit); }

  const std::vector<Committed>& history() const { return history_; }

 private:
  void Record(void (Teller::*action)()) {
    history_.push_back({.started = clock_++});
    (this->*action)();
    history_.back().ended = clock_++;
  }

  void Note(Access access) { history_.back().accesses.push_back(std::move(access)); }

  Reply Exec(std::vector<Command> commands) {
    commands.insert(commands.begin(), {"MULTI"});
    commands.push_back({"EXEC"});
    Reply reply = client_.Pipeline(commands).back();
    if (reply.IsError()) throw std::runtime_error(reply.text);
    return reply;
  }

  static int64_t NumberOrZero(const Reply& reply) { return reply.IsNil() ? 0 : reply.Number(); }
  static Command Bump(const std::string& account) { return {"INCR", "version:" + account}; }
  static Command Add(const std::string& account, int64_t change) {
    return {"INCRBY", "balance:" + account, to_string(change)};
  }
  // Elements `first` and the next are the account's new version and balance.
  void NoteChange(const std::string& account, int64_t change, const Reply& reply, size_t first) {
    Note({account, reply.elements.at(first).Number(), true, reply.elements.at(first + 1).Number(), change});
  }
  void NoteTransfer(const Reply& reply) {
    NoteChange(from_, -amount_, reply, 0);
    NoteChange(to_, amount_, reply, 2);
  }

  void Transfer() { NoteTransfer(Exec({Bump(from_), Add(from_, -amount_), Bump(to_), Add(to_, amount_)})); }

  // It declares no key, and reads before it writes.
  void TransferByScript() {
    constexpr char kScript[] = R"(
      local keys = {'version:' .. ARGV[1], 'balance:' .. ARGV[1], 'version:' .. ARGV[2], 'balance:' .. ARGV[2]}
      local values = {1, -ARGV[3], 1, ARGV[3]}
      for i, key in ipairs(keys) do values[i] = values[i] + (redis.call('GET', key) or 0) end
      for i, key in ipairs(keys) do redis.call('SET', key, values[i]) end
      return values)";
    const Reply reply = client_.Call({"EVAL", kScript, "0", from_, to_, to_string(amount_)});
    if (reply.IsError()) throw std::runtime_error(reply.text);
    NoteTransfer(reply);
  }

  // Only WATCH keeps its blind writes from undoing another's.
  void TransferWatching() {
    const Command read = {"MGET", "version:" + from_, "balance:" + from_, "version:" + to_, "balance:" + to_};
    while (true) {
      Reply values = client_.Pipeline({{"WATCH", read[1], read[4]}, read})[1];
      const int64_t changes[] = {1, -amount_, 1, amount_};
      Command write = {"MSET"};
      for (size_t i = 0; i < std::size(changes); ++i) {
        Reply& value = values.elements.at(i);
        value = {.type = ':', .text = to_string(NumberOrZero(value) + changes[i])};
        write.insert(write.end(), {read[i + 1], value.text});
      }
      if (!Exec({write}).IsNil()) return NoteTransfer(values);
    }
  }

  // The version of "issued" is the cheque's place in both lists. The padding takes them beyond one row.
  void Issue() {
    const std::string cheque = "cheque " + to_string(number_) + " " + to_string(history_.size());
    const Reply reply =
        Exec({Bump(from_), Add(from_, -amount_), Bump("issued"), {"RPUSH", "issued", cheque + std::string(200, ' ')}});
    NoteChange(from_, -amount_, reply, 0);
    Note({"issued", reply.elements.at(2).Number(), true});
    Note({cheque, 1, true});
  }

  static std::string NameOf(const Reply& cheque) { return cheque.text.substr(0, cheque.text.find("  ")); }

  void Clear() {
    const Reply cheque = client_.Call({"BLMOVE", "issued", "cleared", "LEFT", "RIGHT", "0.005"});
    if (!cheque.IsNil()) Note({NameOf(cheque), 2, true});
  }

  void Cash() {
    const Reply reply = Exec({Bump(to_), Add(to_, amount_), {"LPOP", "cleared"}});
    NoteChange(to_, amount_, reply, 0);
    if (!reply.elements.at(2).IsNil()) Note({NameOf(reply.elements[2]), 3, true});
  }

  void Audit() {
    std::vector<Command> reads;
    for (int account = 0; account < kAccounts; ++account) {
      for (const char* part : {"version:", "balance:"}) reads.push_back({"GET", part + to_string(account)});
    }
    const Reply reply = Exec(reads);
    for (size_t account = 0; account < kAccounts; ++account) {
      Note({to_string(account), NumberOrZero(reply.elements.at(2 * account)), false,
            NumberOrZero(reply.elements.at(2 * account + 1))});
    }
  }

  // The count is the version of the second database. Two of these need have no key in common.
  void CountAndAddKey() {
    const Command count = random_() % 2 == 0 ? Command{"DBSIZE"} : Command{"KEYS", "*"};
    const Reply reply = Exec({Bump(from_),
                              Add(from_, 0),
                              {"SELECT", "1"},
                              count,
                              {"SET", to_string(history_.back().started), ""},
                              {"SELECT", "0"}});
    NoteChange(from_, 0, reply, 0);
    const Reply& counted = reply.elements.at(3);
    Note({"keys", 1 + (counted.type == ':' ? counted.Number() : std::ssize(counted.elements)), true});
  }

  Client client_;
  std::atomic<int64_t>& clock_;
  std::minstd_rand random_;
  const int number_;
  std::string from_;
  std::string to_;
  int64_t amount_ = 0;
  std::vector<Committed> history_;
};

// The move of a cheque carries no version. But lists keep their order, so the nth move is that of the nth cheque.
void NumberTheMoves(std::vector<Committed>& history) {
  std::map<std::string, int64_t> places;
  for (const Committed& committed : history) {
    const std::vector<Access>& accesses = committed.accesses;
    if (accesses.size() == 3 && accesses[1].object == "issued") places[accesses[2].object] = accesses[1].version;
  }
  for (Committed& committed : history) {
    if (committed.accesses.empty()) continue;
    const Access last = committed.accesses.back();
    if (!last.object.starts_with("cheque") || last.version == 1) continue;
    committed.accesses.push_back({last.version == 2 ? "cleared" : "cashed", places.at(last.object), true});
  }
}

using SerializabilityTest = testing::TestWithParam<Profile>;

TEST_P(SerializabilityTest, TransfersOfEveryKindHaveOneOrderThatAgreesWithRealTime) {
  const Server server(GetParam().settings);
  std::atomic<int64_t> clock = 0;
  std::vector<Teller> tellers;
  std::vector<std::function<void()>> tasks;
  for (int number = 0; number < kTellers; ++number) {
    tellers.emplace_back(server, clock, number + 1);
    tasks.emplace_back([&, number] {
      for (int turn = 0; turn < kTransfersEach; ++turn) tellers[number].TakeTurn();
    });
  }
  RunTogether(tasks);
  ASSERT_FALSE(HasFailure());
  tellers[0].AuditAtTheEnd();

  std::vector<Committed> history;
  for (const Teller& teller : tellers) history.insert(history.end(), teller.history().begin(), teller.history().end());
  NumberTheMoves(history);
  EXPECT_EQ(FindAnomaly(history), "");

  std::map<std::string, int64_t> writes;
  for (const Committed& committed : history) {
    for (const Access& access : committed.accesses) writes[access.object] += access.writes ? 1 : 0;
  }
  Client client = server.Connect();
  EXPECT_GT(writes["cashed"], 0);
  EXPECT_EQ(client.Call({"LLEN", "issued"}).Number(), writes["issued"] - writes["cleared"]);
  EXPECT_EQ(client.Call({"LLEN", "cleared"}).Number(), writes["cleared"] - writes["cashed"]);
}

INSTANTIATE_TEST_SUITE_P(All, SerializabilityTest,
                         testing::Values(Profile{"DefaultCache", {{"io-threads", "4"}}},
                                         Profile{"TinyCache", {{"io-threads", "4"}, {"cache-size", "1"}}}),
                         testing::PrintToStringParamName());

TEST(HistoryTest, TheCheckerFindsEachKindOfAnomaly) {
  const Committed write = {0, 2, {{"a", 1, true, 5, 5}}};
  EXPECT_EQ(FindAnomaly({write, {1, 3, {{"a", 0}}}}), "");
  EXPECT_NE(FindAnomaly({write, {3, 4, {{"a", 0}}}}), "") << "a stale read";
  EXPECT_NE(FindAnomaly({write, {1, 3, write.accesses}}), "") << "a lost update";
  EXPECT_NE(FindAnomaly({write, {1, 3, {{"a", 1, false, 0}}}}), "") << "half a write";
  EXPECT_NE(FindAnomaly({write, {1, 3, {{"a", 2, false, 5}}}}), "") << "a write that nobody made";
  EXPECT_NE(FindAnomaly({{0, 2, {{"a", 0}, {"b", 1, true}}}, {1, 3, {{"b", 0}, {"a", 1, true}}}}), "") << "write skew";
}

}  // namespace
}  // namespace scoria::harness
