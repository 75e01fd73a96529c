#include "engine/types/sort.h"

#include <absl/container/flat_hash_set.h>

#include <algorithm>
#include <cerrno>
#include <cmath>
#include <cstdlib>
#include <string>

#include "encoding/values/score_entry.h"
#include "engine/types/hash.h"
#include "engine/types/list.h"
#include "engine/types/numbers.h"
#include "engine/types/set.h"
#include "engine/types/string.h"
#include "engine/types/zset.h"

namespace scoria {
namespace {

using Value = std::optional<std::string_view>;
using ElementSink = absl::FunctionRef<Status(std::string_view element)>;

constexpr size_t kWorkForValue = 64;

// Redis treats patterns, and what it compares for a reply, as C strings.
std::string_view UpToZeroByte(std::string_view text) { return text.substr(0, text.find('\0')); }

// Follows patterns. A value lasts until the next call.
class PatternReader {
 public:
  explicit PatternReader(Transaction& txn) : txn_(txn) {}

  Result<Value> Follow(std::string_view pattern, std::string_view element) {
    SCORIA_TRY(txn_.Spend(kWorkForValue + pattern.size() + element.size()));
    const std::string_view syntax = UpToZeroByte(pattern);
    if (syntax == "#") return element;
    const size_t star = syntax.find('*');
    if (star == std::string_view::npos) return std::nullopt;
    const size_t arrow = syntax.find("->", star);
    const bool names_field = arrow != std::string_view::npos && arrow + 2 < syntax.size();
    buffer_.assign(names_field ? pattern.substr(0, arrow) : pattern).replace(star, 1, element);

    SCORIA_ASSIGN(Key* const key, txn_.Open(buffer_));
    // A locked key's header cannot leave the cache.
    if (opened_.insert(key).second) SCORIA_TRY(txn_.Stage(key->header_bytes()));
    if (key->type() != (names_field ? ValueType::kHash : ValueType::kString)) return std::nullopt;
    return names_field ? ReadField(*key, pattern.substr(arrow + 2)) : ReadString(*key);
  }

 private:
  Result<Value> ReadField(Key& key, std::string_view field) {
    SCORIA_ASSIGN(Hash hash, Hash::Open(key));
    SCORIA_ASSIGN(const Value value, hash.Get(field));
    if (!value) return std::nullopt;
    return buffer_.assign(*value);
  }

  Result<Value> ReadString(Key& key) {
    String string(key);
    if (static_cast<size_t>(string.size()) > txn_.StagingRoom()) return txn_.Stage(string.size());
    SCORIA_TRY(string.CopyTo(buffer_));
    return buffer_;
  }

  Transaction& txn_;
  std::string buffer_;
  absl::flat_hash_set<const Key*> opened_;
};

// SORT alone takes leading spaces and an empty text, yet refuses what is out of range.
Result<double> NumericWeight(std::string_view text) {
  if (const std::optional<int64_t> integer = ParseInteger(text)) return static_cast<double>(*integer);
  const std::string terminated(text);
  char* end = nullptr;
  errno = 0;
  const double weight = std::strtod(terminated.c_str(), &end);
  if (*end == '\0' && errno != ERANGE && !std::isnan(weight)) return weight;
  return Status::Invalid("One or more scores can't be converted into double");
}

Result<int64_t> CountElements(Key& key) {
  if (key.type() == ValueType::kSet) return Set(key).size();
  if (key.type() == ValueType::kSortedSet) return ZSet(key).size();
  if (key.type() == ValueType::kList || !key.exists()) return List(key).size();
  return Error::kWrongType;
}

// Visits a range of a collection's own order, counted from its far end if `backward`. A set has only one direction.
Status VisitElements(Key& key, int64_t size, RankRange range, bool backward, ElementSink visit) {
  if (range.count == 0) return Status::Ok();
  if (key.type() == ValueType::kSet) {
    int64_t passed = 0;
    return Set(key).VisitWhile([&](std::string_view member) -> Result<bool> {
      if (passed++ >= range.first) SCORIA_TRY(visit(member));
      return passed < range.end();
    });
  }
  if (backward) range.first = size - range.end();
  if (key.type() == ValueType::kSortedSet) {
    return ZSet(key).Visit(range, backward ? Direction::kBackward : Direction::kForward,
                           [&](std::string_view member, double /*score*/) { return visit(member); });
  }
  return List(key).Walk(backward ? List::End::kRight : List::End::kLeft, range,
                        [&](std::string_view element) -> Result<bool> {
                          SCORIA_TRY(visit(element));
                          return true;
                        });
}

// Equal numbers are ordered by their elements. As text, a missing weight comes before an empty one.
Status AddWeighted(const SortQuery& query, bool is_stored, Value weight, std::string_view element, Sorter& sorter) {
  if (query.as_text) {
    std::string key;
    if (weight) key.append(1, '+').append(is_stored ? *weight : UpToZeroByte(*weight));
    return sorter.Add(key, element);
  }
  SCORIA_ASSIGN(const double number, NumericWeight(weight.value_or("0")));
  return sorter.Add(encoding::ScoreEntry(number, element), {});
}

Result<int64_t> Run(Transaction& txn, const SortQuery& query, Key& source, bool is_stored, SortQuery::Visitor visit) {
  SCORIA_ASSIGN(const int64_t size, CountElements(source));
  const int64_t first = std::clamp<int64_t>(query.offset, 0, size);
  const RankRange wanted = {first, query.count < 0 ? size - first : std::min(query.count, size - first)};

  PatternReader patterns(txn);
  const auto report = [&](std::string_view element) -> Status {
    if (query.gets.empty()) return visit(element);
    for (const std::string_view pattern : query.gets) {
      SCORIA_ASSIGN(const Value value, patterns.Follow(pattern, element));
      SCORIA_TRY(visit(value));
    }
    return Status::Ok();
  };
  if (query.is_sorted) {
    Sorter sorter(txn, query.order, wanted);
    SCORIA_TRY(VisitElements(source, size, {0, size}, /*backward=*/false, [&](std::string_view element) -> Status {
      SCORIA_ASSIGN(const Value weight, patterns.Follow(query.by, element));
      return AddWeighted(query, is_stored, weight, element, sorter);
    }));
    SCORIA_TRY(sorter.Finish([&](std::string_view key, std::string_view payload) {
      return report(query.as_text ? payload : encoding::MemberOfEntry(key));
    }));
  } else {
    SCORIA_TRY(VisitElements(source, size, wanted, query.order == Sorter::Order::kDescending, report));
  }
  return wanted.count * std::max<int64_t>(std::ssize(query.gets), 1);
}

}  // namespace

Result<int64_t> SortQuery::Visit(Transaction& txn, std::string_view source, Visitor visit) const {
  txn.ReportMisses(true);
  SCORIA_ASSIGN(Key* const key, txn.Open(source));
  return Run(txn, *this, *key, /*is_stored=*/false, visit);
}

Result<int64_t> SortQuery::Store(Transaction& txn, std::string_view source, std::string_view target) const {
  SCORIA_ASSIGN(Key* const target_key, txn.Open(target));
  txn.ReportMisses(true);
  SCORIA_ASSIGN(Key* const source_key, txn.Open(source));
  SortQuery query = *this;
  query.AvoidAccidentalOrder(*source_key);
  Key& scratch = txn.Scratch();
  List list(scratch);
  const auto push = [&](Value value) { return list.Push(List::End::kRight, value.value_or("")); };
  SCORIA_ASSIGN(const int64_t stored, Run(txn, query, *source_key, /*is_stored=*/true, push));
  scratch.StoreIn(*target_key, kListEvent, "sortstore");
  return stored;
}

void SortQuery::AvoidAccidentalOrder(const Key& source) {
  if (is_sorted || source.type() != ValueType::kSet) return;
  is_sorted = as_text = true;
  by = "#";
}

void SortQuery::SortBy(std::string_view pattern) {
  by = pattern;
  if (UpToZeroByte(pattern).find('*') == std::string_view::npos) is_sorted = false;
}

}  // namespace scoria
