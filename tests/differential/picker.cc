#include "tests/differential/picker.h"

#include <xxhash.h>

#include <bit>
#include <charconv>

namespace scoria::differential {

using namespace std::string_view_literals;

// Hashing a counter gives the same stream with every standard library, and costs nothing to seed.
uint64_t Picker::Next() {
  constexpr uint64_t kOddStride = 0x9e3779b97f4a7c15;
  state_ += kOddStride;
  return XXH64(&state_, sizeof state_, 0);
}

int64_t Picker::Between(int64_t low, int64_t high) { return low + static_cast<int64_t>(Next() % (high - low + 1)); }

int64_t Picker::Magnitude(int64_t high) {
  const auto bits = static_cast<int64_t>(std::bit_width(static_cast<uint64_t>(high)));
  return Between(0, high >> Between(0, bits));
}

std::string Picker::OneOf(std::initializer_list<std::string_view> words) {
  return std::string(words.begin()[Next() % words.size()]);
}

std::string Picker::Key(std::string_view type) {
  if (Chance(6)) return AnyKey();
  if (Chance(35)) return LargeKey(type);
  on_large_key_ = false;
  return std::string(type) + ":" + std::to_string(Between(0, 4));
}

std::string Picker::LargeKey(std::string_view type) {
  on_large_key_ = true;
  return std::string(type) + ":large:" + std::to_string(Between(0, 1));
}

std::string Picker::AnyKey() {
  if (Chance(70)) {
    const std::string type = OneOf({"string", "hash", "list", "set", "zset", "stream"});
    if (Chance(15)) return LargeKey(type);
    on_large_key_ = false;
    return type + ":" + std::to_string(Between(0, 4));
  }
  on_large_key_ = false;
  if (Chance(10)) return "long:" + std::string(5000, 'k');
  return OneOf({"", "\0"sv, "\0\0"sv, "\xff\xfe", "a b\r\n", "{tag}1", "{tag}2", "[*?]\\", "String:0"});
}

std::string Picker::Bytes(size_t size) {
  std::string bytes;
  while (bytes.size() < size) {
    const uint64_t word = Next();
    bytes.append(reinterpret_cast<const char*>(&word), sizeof word);
  }
  bytes.resize(size);
  return bytes;
}

std::string Picker::ShortValue() {
  if (Chance(30)) return Integer();
  if (Chance(15)) return Float();
  return Bytes(Magnitude(50));
}

std::string Picker::Name() {
  const int64_t id = on_large_key_ && Chance(85) ? Between(0, 1499) : Between(0, 9);
  if (id == 0) return "";
  std::string name = (id % 3 == 0 ? "" : "n") + std::to_string(id);
  if (id % 7 == 6) name += "\0\r\n"sv;
  if (id % 10 == 0) name.resize(id / 2 + 10, '.');
  if (id % 250 == 249) name.resize(2000 + id * 3, '#');  // Larger than a page.
  return name;
}

std::string Picker::Integer() {
  if (Chance(90)) return std::to_string(Between(-20, 100));
  return OneOf({"9223372036854775807", "9223372036854775806", "-9223372036854775808", "-9223372036854775807",
                "2147483648", "-2147483649", "4294967296"});
}

std::string Picker::Float() {
  if (Chance(80)) {
    const std::string whole = std::to_string(Between(-50, 50));
    return whole + "." + std::to_string(Between(0, 999));
  }
  return OneOf({"1e3", "-2.5E-3", ".5", "5.", "+1.5", "-0.0", "1e-20", "1e17", "1.7e308", "1e4932", "0x1p4", "inf"});
}

std::string Picker::Index(int64_t large_size) {
  int64_t index = Between(0, 7);
  if (on_large_key_) index = Chance(50) ? Between(0, large_size) : Magnitude(large_size);
  return std::to_string(Chance(50) ? index : -index - 1);
}

std::string Picker::Count() { return std::to_string(on_large_key_ ? Magnitude(300) : Between(0, 4)); }

std::string Picker::Database() { return std::to_string(Chance(90) ? Between(0, kDatabases - 1) : kDatabases); }

std::string Picker::Pattern() {
  if (Chance(60)) return OneOf({"*", "string:*", "*:large:?", "*[0-2]", "n*", "[^hn]*", "?", "", "hash:1", "n1", "{*"});
  std::string pattern;
  for (int64_t pieces = Between(1, 5); pieces > 0; --pieces) {
    pattern += OneOf({"*", "*", "?", "[", "]", "^", "-", "\\", "[z-a]", "[\\]]", "s", "n", "1", ":"});
  }
  return pattern;
}

std::string Picker::Junk() {
  if (Chance(25)) return OneOf({"NX", "XX", "GT", "GET", "EX", "COUNT", "MATCH", "LEFT", "REPLACE", "DB", "nonsense"});
  if (Chance(30)) return Integer();
  return OneOf({"",
                " ",
                "0",
                "-0",
                "-1",
                "+1",
                "01",
                " 1",
                "1 ",
                "1\0"sv,
                "1.0",
                "1e2",
                "0x10",
                "-",
                "nan",
                "-inf",
                "1e5000",
                "9223372036854775808",
                "-9223372036854775809",
                "18446744073709551616",
                "a\r\nb"});
}

std::string Picker::TimeToLive(int64_t units_per_second) {
  if (Chance(6)) return OneOf({"0", "-1", "-100000"});
  return std::to_string(Between(1'000'000 * units_per_second, 1'000'000'000 * units_per_second));
}

std::string Picker::Deadline(int64_t units_per_second) {
  if (Chance(8)) return OneOf({"0", "-1", "1", "1000000000"});
  // So few that GT and LT meet equal deadlines.
  return std::to_string(kFixedDeadlinesStartS * units_per_second + Between(0, 6) * 250);
}

Command Picker::WithOptions(Command command, int most, const std::vector<Command>& options) {
  return WithRepeated(std::move(command), Between(0, most), [&] { return options[Next() % options.size()]; });
}

std::optional<int64_t> IntegerAt(const Command& command, size_t position) {
  if (position >= command.size()) return std::nullopt;
  const std::string& word = command[position];
  int64_t value = 0;
  const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), value);
  if (error != std::errc() || end != word.data() + word.size()) return std::nullopt;
  return value;
}

}  // namespace scoria::differential
