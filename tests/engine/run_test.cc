#include "engine/dirty/run.h"

#include <map>

#include "tests/engine/support.h"

namespace scoria {
namespace {

using Rows = std::map<std::string, std::string>;

class MapCursor : public RowCursor {
 public:
  MapCursor(const Rows& rows, const std::string& end) : rows_(rows.begin(), rows.lower_bound(end)) {}

  Status Seek(std::string_view key) override {
    row_ = rows_.lower_bound(std::string(key));
    return Status::Ok();
  }
  Status Next() override {
    ++row_;
    return Status::Ok();
  }
  bool at_end() const override { return row_ == rows_.end(); }
  std::string_view key() const override { return row_->first; }
  std::string_view value() const override { return row_->second; }

 private:
  const Rows rows_;
  Rows::const_iterator row_;
};

// Some differ only beyond the 16 bytes that a run keeps at hand, and some only in zeros at their end.
std::string RandomKey(Dice& dice) { return std::string(dice.OneIn(2) ? 15 : 0, 'a') + dice.Text(dice.Below(4)); }

// Changes `rows`, and returns the changes in no order.
std::vector<Ref<DirtyRow>> RandomChanges(Dice& dice, Rows& rows, uint64_t& position) {
  std::vector<Ref<DirtyRow>> changes;
  for (uint64_t left = dice.Below(60); left > 0; --left) {
    const std::string key = RandomKey(dice);
    Ref<DirtyRow> change = DirtyRow::Make(key, {});
    change->position = ++position;
    change->was_absent = rows.erase(key) == 0 && dice.OneIn(2);
    if (dice.OneIn(2)) change->value = Blob::Copy(rows[key] = std::to_string(position));
    changes.insert(changes.begin() + static_cast<ptrdiff_t>(dice.Below(changes.size() + 1)), std::move(change));
  }
  return changes;
}

TEST(RunTest, RunsLaidOverStoredRowsShowTheLatestOfEach) {
  Dice dice;
  for (int round = 0; round < 300; ++round) {
    Rows stored;
    uint64_t position = 0;
    RandomChanges(dice, stored, position);
    Rows latest = stored;
    std::vector<RunRef> runs;
    for (uint64_t left = dice.Below(6); left > 0; --left) {
      const auto run = std::make_shared<const scoria::Run>(RandomChanges(dice, latest, position));
      if (runs.empty() || dice.OneIn(2)) {
        runs.push_back(run);
        continue;
      }
      const size_t bytes = runs.back()->memory_bytes() + run->memory_bytes();
      runs.back() = std::make_shared<const scoria::Run>(*runs.back(), *run);
      ASSERT_EQ(runs.back()->memory_bytes() + runs.back()->dropped_bytes(), bytes);
    }

    const std::string end = RandomKey(dice) + "\xff";
    const auto cursor = NewMergedCursor(runs, std::make_unique<MapCursor>(stored, end), end);
    for (const std::string& start : {RandomKey(dice), std::string(), RandomKey(dice)}) {
      std::vector<std::pair<const std::string, std::string>> seen;
      for (Must(cursor->Seek(start)); !cursor->at_end(); Must(cursor->Next())) {
        seen.emplace_back(cursor->key(), cursor->value());
      }
      ASSERT_EQ(seen, decltype(seen)(latest.lower_bound(std::min(start, end)), latest.lower_bound(end))) << round;
    }
  }
}

}  // namespace
}  // namespace scoria
