#include "encoding/rdb/collection.h"

#include <bit>
#include <charconv>
#include <cmath>

#include "encoding/rdb/writer.h"

namespace scoria::rdb {
namespace {

constexpr uint64_t kDeadlineLimitMs = uint64_t{1} << 48;
// What a node of kListOfListpacks holds.
constexpr uint64_t kOneElement = 1;
constexpr uint64_t kListpack = 2;

struct Form {
  Type type;
  ValueType value_type;
  std::optional<Packing> packing;
};

constexpr Form kForms[] = {
    {Type::kList, ValueType::kList, {}},
    {Type::kListZiplist, ValueType::kList, Packing::kZiplist},
    {Type::kListOfZiplists, ValueType::kList, Packing::kZiplist},
    {Type::kListOfListpacks, ValueType::kList, Packing::kListpack},
    {Type::kSet, ValueType::kSet, {}},
    {Type::kSetIntset, ValueType::kSet, Packing::kIntset},
    {Type::kSetListpack, ValueType::kSet, Packing::kListpack},
    {Type::kZSetWithText, ValueType::kSortedSet, {}},
    {Type::kZSet, ValueType::kSortedSet, {}},
    {Type::kZSetZiplist, ValueType::kSortedSet, Packing::kZiplist},
    {Type::kZSetListpack, ValueType::kSortedSet, Packing::kListpack},
    {Type::kHash, ValueType::kHash, {}},
    {Type::kHashZipmap, ValueType::kHash, Packing::kZipmap},
    {Type::kHashZiplist, ValueType::kHash, Packing::kZiplist},
    {Type::kHashListpack, ValueType::kHash, Packing::kListpack},
    {Type::kTimedHashDraft, ValueType::kHash, {}},
    {Type::kTimedHash, ValueType::kHash, {}},
    {Type::kTimedHashListpackDraft, ValueType::kHash, Packing::kListpack},
    {Type::kTimedHashListpack, ValueType::kHash, Packing::kListpack},
};

Form FormOf(Type type) {
  for (const Form& form : kForms) {
    if (form.type == type) return form;
  }
  return {type, ValueType::kNone, {}};
}

}  // namespace

ValueType CollectionTypeOf(Type type) { return FormOf(type).value_type; }

CollectionReader::CollectionReader(Reader& in, Type type)
    : in_(in), type_(type), value_type_(FormOf(type).value_type), packing_(FormOf(type).packing) {
  if (type == Type::kTimedHash || type == Type::kTimedHashListpack) base_ms_ = in.LittleEndian(8);
  if (!packing_ || type == Type::kListOfZiplists || type == Type::kListOfListpacks) left_ = in.Length();
}

const Element* CollectionReader::Next() {
  if (!Advance()) {
    if (is_empty_) in_.Fail("a collection is empty");
    return nullptr;
  }
  is_empty_ = false;
  if (std::isnan(element_.score)) in_.Fail("a score is not a number");
  return in_.ok() ? &element_ : nullptr;
}

bool CollectionReader::Advance() {
  while (!cursor_ || cursor_->AtEnd()) {
    cursor_.reset();
    if (left_ == 0 || !in_.ok()) return false;
    --left_;
    const uint64_t node = type_ == Type::kListOfListpacks ? in_.Length() : kListpack;
    if (!packing_ || node == kOneElement) {
      ReadPlain();
      return true;
    }
    if (node != kListpack) return in_.Fail("a node of a list has an unknown form");
    cursor_.emplace(in_, *packing_, in_.String(packed_));
  }
  ReadPacked();
  return true;
}

void CollectionReader::ReadPlain() {
  if (type_ == Type::kTimedHashDraft) SetDeadline(in_.Length());
  if (type_ == Type::kTimedHash) {
    const uint64_t offset = in_.Length();
    const bool may_overflow = offset > kDeadlineLimitMs || base_ms_ > kDeadlineLimitMs;
    SetDeadline(offset == 0 ? 0 : may_overflow ? kDeadlineLimitMs : base_ms_ + offset - 1);
  }
  element_.name = in_.String(name_);
  if (value_type_ == ValueType::kHash) element_.value = in_.String(value_);
  if (type_ == Type::kZSet) element_.score = std::bit_cast<double>(in_.LittleEndian(8));
  if (type_ == Type::kZSetWithText) ReadScoreText();
}

void CollectionReader::ReadPacked() {
  element_.name = cursor_->Text(name_);
  if (value_type_ == ValueType::kHash) element_.value = cursor_->Text(value_);
  if (value_type_ == ValueType::kSortedSet) SetScore(cursor_->Text(value_));
  if (type_ == Type::kTimedHashListpack || type_ == Type::kTimedHashListpackDraft) SetDeadline(cursor_->Integer());
}

// One byte of length, whose three highest values stand for scores.
void CollectionReader::ReadScoreText() {
  constexpr uint8_t kFirstNamed = 253;
  constexpr std::string_view kNamed[] = {"nan", "inf", "-inf"};
  const uint8_t size = in_.Byte();
  SetScore(size >= kFirstNamed ? kNamed[size - kFirstNamed] : in_.Raw(size, value_));
}

void CollectionReader::SetScore(std::string_view text) {
  const auto [end, error] = std::from_chars(text.begin(), text.end(), element_.score);
  if (error != std::errc() || end != text.end()) element_.score = NAN;
}

void CollectionReader::SetDeadline(uint64_t deadline_ms) {
  if (deadline_ms >= kDeadlineLimitMs) in_.Fail("the deadline of a field is out of range");
  element_.deadline_ms = static_cast<int64_t>(deadline_ms);
}

CollectionWriter::CollectionWriter(Writer& out, Type type, uint64_t count, int64_t base_ms)
    : out_(out), type_(type), base_ms_(base_ms) {
  if (type == Type::kTimedHash) out.LittleEndian(base_ms, 8);
  out.Length(count);
}

void CollectionWriter::Add(const Element& element) {
  if (type_ == Type::kTimedHash) {
    out_.Length(element.deadline_ms == kNoDeadline ? 0 : 1 + element.deadline_ms - base_ms_);
  }
  out_.String(element.name);
  if (type_ == Type::kHash || type_ == Type::kTimedHash) out_.String(element.value);
  if (type_ == Type::kZSet) out_.LittleEndian(std::bit_cast<uint64_t>(element.score), 8);
}

}  // namespace scoria::rdb
