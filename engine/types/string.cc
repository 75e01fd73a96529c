#include "engine/types/string.h"

#include <array>
#include <optional>

#include "engine/types/numbers.h"

namespace scoria {

Result<String> String::Open(Transaction& txn, std::string_view name) {
  SCORIA_ASSIGN(Key* const key, txn.Open(name, ValueType::kString));
  return String(*key);
}

Status String::Assign(Key& key, std::string_view value, int64_t deadline_ms) {
  key.Reset(ValueType::kString, deadline_ms);
  if (deadline_ms == kNoDeadline || deadline_ms >= key.txn().now_ms()) return Bytes(key).Fill(value);
  key.Delete();
  return Status::Ok();
}

Status String::Read(RankRange range, Bytes::Visitor visit) {
  return range.count == 0 ? Status::Ok() : bytes_.Read(range.first, range.count, visit);
}

Status String::CopyTo(std::string& out) {
  out.clear();
  out.reserve(size());
  return Read({0, size()}, [&](std::string_view piece) {
    out.append(piece);
    return Status::Ok();
  });
}

Status String::Append(std::string_view suffix) { return exists() ? Overwrite(size(), suffix) : Assign(key_, suffix); }

Status String::Overwrite(int64_t offset, std::string_view bytes) {
  if (bytes.empty()) return Status::Ok();
  if (offset > kMaxBytes - static_cast<int64_t>(bytes.size())) {
    return Status::Invalid("string exceeds maximum allowed size (proto-max-bulk-len)");
  }
  if (!exists()) key_.Reset(ValueType::kString);
  return bytes_.Write(offset, bytes);
}

Result<int64_t> String::AddInteger(int64_t delta) {
  std::array<char, kMaxIntegerChars> buffer;
  SCORIA_ASSIGN(const std::string_view text, ReadCounter(buffer));
  const std::optional<int64_t> value = ParseInteger(text);
  if (!value) return Error::kNotInteger;
  SCORIA_ASSIGN(const int64_t sum, AddIntegers(*value, delta));
  SCORIA_TRY(WriteCounter(IntegerText(sum).view()));
  key_.Notify(kStringEvent, "incrby");
  return sum;
}

Result<std::string> String::AddLongDouble(long double delta) {
  std::array<char, kMaxLongDoubleChars> buffer;
  SCORIA_ASSIGN(const std::string_view text, ReadCounter(buffer));
  const std::optional<long double> value = ParseLongDouble(text);
  if (!value) return Error::kNotFloat;
  SCORIA_ASSIGN(const long double sum, AddLongDoubles(*value, delta));
  std::string sum_text = FormatLongDouble(sum);
  SCORIA_TRY(WriteCounter(sum_text));
  key_.Notify(kStringEvent, "incrbyfloat");
  return sum_text;
}

Result<std::string_view> String::ReadCounter(std::span<char> buffer) {
  if (!exists()) return std::string_view("0");
  if (bytes_.size() > buffer.size()) return std::string_view();
  buffer = buffer.first(bytes_.size());
  SCORIA_TRY(bytes_.CopyOut(0, buffer));
  return std::string_view(buffer.data(), buffer.size());
}

Status String::WriteCounter(std::string_view text) {
  if (!exists()) return Assign(key_, text);
  if (text.size() < bytes_.size()) return Assign(key_, text, key_.deadline_ms());
  return bytes_.Write(0, text);
}

}  // namespace scoria
