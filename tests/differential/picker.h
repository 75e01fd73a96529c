#pragma once

#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>
#include <vector>

#include "tests/harness/reply.h"

namespace scoria::differential {

using harness::Command;

// Few enough that keys moved or copied between databases meet.
inline constexpr int kDatabases = 3;
// Absolute deadlines start here, and relative ones end well before, so a deadline shows which kind it is.
inline constexpr int64_t kFixedDeadlinesStartS = 5'000'000'000;

// Picks the arguments of commands. They depend on the seed alone.
//
// Each data type has a few small keys, which commands keep creating and emptying, and two large ones, whose sizes cross
// the storage thresholds. Fields, elements and indexes suit the key that was picked last.
class Picker {
 public:
  explicit Picker(uint64_t seed) : state_(seed) {}

  int64_t Between(int64_t low, int64_t high);
  bool Chance(int percent) { return Between(0, 99) < percent; }
  // A number up to `high`, with each order of magnitude about as likely as the next.
  int64_t Magnitude(int64_t high);
  std::string OneOf(std::initializer_list<std::string_view> words);

  // Nearly always a key meant for `type`.
  std::string Key(std::string_view type);
  std::string LargeKey(std::string_view type);
  std::string AnyKey();
  bool on_large_key() const { return on_large_key_; }

  std::string Bytes(size_t size);
  std::string ShortValue();
  // A field or an element: drawn from a fixed vocabulary, so that later commands find it again.
  std::string Name();
  std::string Integer();
  std::string Float();
  // Positive or negative, within and beyond a collection of about `large_size` elements or a small one.
  std::string Index(int64_t large_size);
  std::string Count();
  std::string Database();
  std::string Pattern();
  // Something that does not belong, wherever it goes.
  std::string Junk();

  // Times never fall near the present, where two servers may honestly disagree.
  std::string TimeToLive(int64_t units_per_second);
  std::string Deadline(int64_t units_per_second);

  // Appends up to `most` of `options`, in any order, with repeats and conflicts.
  Command WithOptions(Command command, int most, const std::vector<Command>& options);

  // Appends what `pick` returns, `times` times.
  template <typename Pick>
  static Command WithRepeated(Command command, int64_t times, const Pick& pick) {
    for (int64_t i = 0; i < times; ++i) {
      for (std::string& word : Command(pick())) command.push_back(std::move(word));
    }
    return command;
  }

 private:
  uint64_t Next();

  uint64_t state_;
  bool on_large_key_ = false;
};

// The value of `command[position]`, if there is such a word and it is an integer.
std::optional<int64_t> IntegerAt(const Command& command, size_t position);

}  // namespace scoria::differential
