#include "encoding/structures/tree_page.h"
#include "tests/engine/models.h"

namespace scoria {
namespace {

constexpr int kKeys = 2;
constexpr int kRounds = 600;
constexpr int kRoundsInPhase = 150;
constexpr TreeShape kTiny{64, 4};
constexpr TreeShape kSmall{128, 8};

// Random transactions over a few keys, with checkpoints, crashes and changes to the cache's size between them.
class ModelTest : public EngineTest {
 protected:
  struct Value {
    std::vector<PartModel> parts;
    int64_t deadline_ms = kNoDeadline;
  };
  // Only the keys that exist.
  using Values = std::map<std::string, Value>;

  void Exercise(std::vector<PartModel> empty_parts) {
    empty_.parts = std::move(empty_parts);
    for (int round = 0; round < kRounds; ++round) {
      ASSERT_TRUE(IsOk(RunTransaction(/*grow=*/round / kRoundsInPhase % 2 == 0))) << "in round " << round;
      if (dice_.OneIn(60)) Must(dice_.OneIn(4) ? engine_->RunUpkeep() : engine_->Checkpoint());
      if (dice_.OneIn(30)) engine_->SetCacheLimit(dice_.OneIn(3) ? 1 : 0);
      if (round % 140 == 139) dice_.OneIn(3) ? Restart() : Crash();
      if (round % 20 == 19) {
        ASSERT_TRUE(IsOk(Try([this](Transaction& txn) { return CompareAll(txn); }).status())) << "in round " << round;
      }
    }
    for (const auto& [name, value] : values_) Delete(name);
    ExpectNoRowsLeft();
  }

  uint64_t greatest_height_ = 0;

 private:
  static std::string NameOf(uint64_t number) { return "key" + std::to_string(number % kKeys); }

  Status RunTransaction(bool grow) {
    const uint64_t steps = 1 + dice_.Below(5);
    const bool abandons = dice_.OneIn(8);
    const Pace pace = dice_.OneIn(3) ? Pace::kWorker : Pace::kLoop;
    Values values;
    Dice dice = dice_;
    const Body attempt = [&](Transaction& txn) -> Status {
      values = values_;
      dice = dice_;
      for (uint64_t step = 0; step < steps; ++step) SCORIA_TRY(Step(txn, values, dice, grow));
      return abandons ? Error::kSyntax : Error::kNone;
    };
    const Status outcome = Try(attempt, pace).status();
    dice_ = dice;
    if (outcome.ok()) values_ = std::move(values);
    return outcome.error() == Error::kSyntax ? Status::Ok() : outcome;
  }

  Status Step(Transaction& txn, Values& values, Dice& dice, bool grow) {
    const uint64_t number = dice.Below(kKeys);
    const std::string name = NameOf(number);
    SCORIA_ASSIGN(Key * key, txn.Open(name));
    if (!key->exists() || dice.OneIn(grow ? 600 : 60)) {
      key->Reset(ValueType::kHash);
      values[name] = empty_;
    }
    if (dice.OneIn(grow ? 150 : 30)) return Transfer(*key, name, NameOf(number + 1), values, dice);
    Value& value = values.at(name);
    if (dice.OneIn(20)) {
      value.deadline_ms = dice.OneIn(3) ? kNoDeadline : txn.now_ms() + 1'000'000'000 + int64_t(dice.Below(1000));
      key->SetDeadline(value.deadline_ms);
    }
    return std::visit([&](auto& model) { return model.Step(*key, dice, grow); },
                      value.parts[dice.Below(value.parts.size())]);
  }

  // Copies or moves a value to another key, at times by way of a scratch key.
  static Status Transfer(Key& key, const std::string& name, const std::string& to, Values& values, Dice& dice) {
    SCORIA_ASSIGN(Key * target, key.txn().Open(to));
    Key& stop = dice.OneIn(2) ? key.txn().Scratch() : *target;
    values[to] = values.at(name);
    if (dice.OneIn(2)) {
      SCORIA_TRY(key.CopyTo(stop));
    } else {
      key.MoveTo(stop);
      values.erase(name);
    }
    if (&stop != target) stop.MoveTo(*target);
    return Status::Ok();
  }

  Status CompareAll(Transaction& txn) {
    EXPECT_EQ(*txn.KeyCount(), values_.size());
    for (int number = 0; number < kKeys; ++number) {
      SCORIA_ASSIGN(Key * key, txn.Open(NameOf(number)));
      const auto value = values_.find(NameOf(number));
      EXPECT_EQ(key->exists(), value != values_.end());
      if (value == values_.end()) continue;
      EXPECT_EQ(key->deadline_ms(), value->second.deadline_ms);
      for (const PartModel& part : value->second.parts) {
        SCORIA_TRY(std::visit([&](const auto& model) { return model.Compare(*key); }, part));
        if (const auto* tree = std::get_if<TreeModel>(&part)) {
          encoding::TreeTop top;
          encoding::DecodeTreeTop(Part(*key, encoding::Family::kTrees, tree->part).packed(), &top);
          greatest_height_ = std::max(greatest_height_, top.height);
        }
      }
    }
    return Status::Ok();
  }

  Value empty_;
  Values values_;
};

TEST_F(ModelTest, MapThatOutgrowsItsHeaderByCount) { Exercise({MapModel{.names = 1000, .longest_value = 64}}); }

TEST_F(ModelTest, MapWithLongValues) { Exercise({MapModel{.names = 60, .longest_value = 6000}}); }

TEST_F(ModelTest, TallPositionalTree) {
  Exercise({TreeModel{.shape = kTiny}});
  EXPECT_GE(greatest_height_, 4);
}

TEST_F(ModelTest, TallSortedTree) {
  Exercise({TreeModel{.order = TreeOrder::kSorted, .shape = kTiny}});
  EXPECT_GE(greatest_height_, 4);
}

TEST_F(ModelTest, TreesOfTheDefaultShape) {
  Exercise({TreeModel{}, TreeModel{.part = 1, .order = TreeOrder::kSorted}});
  EXPECT_GE(greatest_height_, 1);
}

TEST_F(ModelTest, Bytes) { Exercise({BytesModel{}}); }

TEST_F(ModelTest, EveryStructureInOneKey) {
  Exercise({TreeModel{.part = 0, .shape = kSmall}, MapModel{.part = 1, .names = 200, .longest_value = 3000},
            TreeModel{.part = 2, .order = TreeOrder::kSorted, .shape = kSmall}, BytesModel{.part = 4},
            MapModel{.part = 7, .names = 40, .longest_value = 5000}});
}

}  // namespace
}  // namespace scoria
