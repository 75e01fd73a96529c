#include "engine/types/hyperloglog.h"

#include "engine/types/cardinality.h"
#include "engine/types/string.h"

namespace scoria {
namespace {

namespace hll = encoding::hll;

constexpr size_t kWorkForElement = 64;
// For one pass over all the registers.
constexpr size_t kWorkForRegisters = 2 * hll::kRegisters;

Status Corrupted() { return {Error::kCoded, "INVALIDOBJ Corrupted HLL object detected"}; }

}  // namespace

struct HyperLogLog::Union {
  hll::Registers registers{};
  bool has_dense_member = false;
};

Result<HyperLogLog> HyperLogLog::Open(Transaction& txn, std::string_view name) {
  SCORIA_ASSIGN(Key* const key, txn.Open(name, ValueType::kString));
  HyperLogLog log(*key);
  const uint64_t size = log.bytes_.size();
  if (!key->exists()) {
    log.copy_ = hll::EmptySketch();
    return log;
  }
  if (!log.bytes_.packed()) {
    // Of a string that is too long to be sound only the header is read, so its registers are found to be damaged.
    log.copy_.resize(size <= hll::kMaxBytes ? size : hll::kHeaderBytes);
    SCORIA_TRY(log.bytes_.CopyOut(0, log.copy_));
  }
  if (!hll::HasHeader(log.sketch(), size)) {
    return Status(Error::kCoded, "WRONGTYPE Key is not a valid HyperLogLog string value.");
  }
  return log;
}

Result<bool> HyperLogLog::Add(std::span<const std::string_view> elements) {
  bool changed = !key_.exists();
  for (const std::string_view element : elements) {
    SCORIA_TRY(key_.txn().Spend(element.size()));
    SCORIA_ASSIGN(const bool raised, Raise(hll::Observe(element)));
    changed |= raised;
  }
  if (!changed) return false;
  MarkStale();
  SCORIA_TRY(SaveCopy());
  key_.Notify(kStringEvent, "pfadd");
  return true;
}

Result<int64_t> HyperLogLog::Count() {
  if (const std::optional<int64_t> cached = hll::CachedCount(sketch())) return *cached;
  SCORIA_TRY(key_.txn().Spend(2 * sketch().size()));
  const std::optional<hll::Histogram> histogram = hll::HistogramOf(sketch());
  if (!histogram) return Corrupted();
  const int64_t count = EstimateCardinality(*histogram);

  // The note is not worth an error: a read still works when the disk takes no writes.
  const Status admission = key_.txn().AdmitWrite();
  if (admission.is_retry()) return admission;
  if (!admission.ok()) return count;
  Apply(hll::CacheCount(count));
  SCORIA_TRY(SaveCopy());
  return count;
}

Result<bool> HyperLogLog::MakeDense(hll::Registers& registers) {
  SCORIA_TRY(key_.txn().Spend(kWorkForRegisters));
  registers = {};
  if (!hll::RaiseAll(registers, sketch())) return Corrupted();
  if (hll::IsDense(sketch())) return false;
  copy_ = hll::DenseSketch(sketch(), registers);
  SCORIA_TRY(SaveCopy());
  return true;
}

Result<int64_t> HyperLogLog::CountUnion(Transaction& txn, Keys names) {
  Union all;
  SCORIA_TRY(Unite(txn, names, all));
  return EstimateCardinality(all.registers);
}

Status HyperLogLog::Merge(Transaction& txn, Keys names) {
  Union all;
  txn.ReportMisses(true);
  SCORIA_TRY(Unite(txn, names, all));
  txn.ReportMisses(false);
  SCORIA_ASSIGN(HyperLogLog target, Open(txn, names.front()));
  SCORIA_TRY(target.Absorb(all));
  target.key_.Notify(kStringEvent, "pfadd");
  return Status::Ok();
}

Status HyperLogLog::Unite(Transaction& txn, Keys names, Union& all) {
  SCORIA_TRY(txn.Spend(kWorkForRegisters));
  for (const std::string_view name : names) {
    SCORIA_ASSIGN(const HyperLogLog member, Open(txn, name));
    const std::string_view sketch = member.sketch();
    SCORIA_TRY(txn.Spend(2 * sketch.size()));
    if (!hll::RaiseAll(all.registers, sketch)) return Corrupted();
    all.has_dense_member |= hll::IsDense(sketch);
  }
  return Status::Ok();
}

// This sketch is a member of `all`.
Status HyperLogLog::Absorb(const Union& all) {
  if (all.has_dense_member) {
    copy_ = hll::DenseSketch(sketch(), all.registers);
  } else {
    copy_ = std::string(sketch());
    for (size_t index = 0; index < hll::kRegisters; ++index) {
      if (all.registers[index] != 0) SCORIA_TRY(Raise({index, all.registers[index]}));
    }
  }
  MarkStale();
  return SaveCopy();
}

Result<bool> HyperLogLog::Raise(hll::Observation observation) {
  const std::string_view before = sketch();
  SCORIA_TRY(key_.txn().Spend(kWorkForElement + (hll::IsDense(before) ? 0 : 2 * before.size())));
  hll::Edit edit;
  switch (hll::PlanRaise(before, observation, edit)) {
    case hll::Outcome::kUnchanged:
      return false;
    case hll::Outcome::kEdited:
      Apply(edit);
      return true;
    case hll::Outcome::kNeedsDense:
      if (hll::Registers registers{}; hll::RaiseAll(registers, before)) {
        registers[observation.index] = observation.value;
        copy_ = hll::DenseSketch(before, registers);
        return true;
      }
      break;
    case hll::Outcome::kDamaged:
      break;
  }
  return Corrupted();
}

void HyperLogLog::Apply(const hll::Edit& edit) {
  if (copy_.empty()) return bytes_.SplicePacked(edit.offset, edit.removed, edit.inserted);
  copy_.replace(edit.offset, edit.removed, std::string_view(edit.inserted));
}

void HyperLogLog::MarkStale() {
  if (hll::CachedCount(sketch())) Apply(hll::MarkStale(sketch()));
}

Status HyperLogLog::SaveCopy() {
  return copy_.empty() ? Status::Ok() : String::Assign(key_, copy_, key_.deadline_ms());
}

}  // namespace scoria
