#include "engine/types/hash.h"

#include "engine/types/numbers.h"

namespace scoria {

Result<Hash> Hash::Open(Transaction& txn, std::string_view name) {
  SCORIA_ASSIGN(Key* const key, txn.Open(name, ValueType::kHash));
  return Hash(*key);
}

Result<bool> Hash::Put(std::string_view field, std::string_view value) {
  if (!exists()) key_.Reset(ValueType::kHash);
  return fields_.Put(field, value);
}

Result<bool> Hash::PutIfAbsent(std::string_view field, std::string_view value) {
  SCORIA_ASSIGN(const std::optional<std::string_view> present, Get(field));
  if (present) return false;
  return Put(field, value);
}

Result<bool> Hash::Erase(std::string_view field) {
  if (!exists()) return false;
  SCORIA_ASSIGN(const bool erased, fields_.Erase(field));
  if (size() == 0) key_.Delete();
  return erased;
}

Result<int64_t> Hash::AddInteger(std::string_view field, int64_t delta) {
  SCORIA_ASSIGN(const std::optional<std::string_view> text, Get(field));
  const std::optional<int64_t> value = ParseInteger(text.value_or("0"));
  if (!value) return Status::Invalid("hash value is not an integer");
  SCORIA_ASSIGN(const int64_t sum, AddIntegers(*value, delta));
  SCORIA_TRY(Put(field, IntegerText(sum).view()));
  return sum;
}

Result<std::string> Hash::AddLongDouble(std::string_view field, long double delta) {
  SCORIA_ASSIGN(const std::optional<std::string_view> text, Get(field));
  const std::optional<long double> value = ParseLongDouble(text.value_or("0"));
  if (!value) return Status::Invalid("hash value is not a float");
  SCORIA_ASSIGN(const long double sum, AddLongDoubles(*value, delta));
  std::string sum_text = FormatLongDouble(sum);
  SCORIA_TRY(Put(field, sum_text));
  return sum_text;
}

}  // namespace scoria
