#include "encoding/values/hyperloglog.h"

#include <algorithm>
#include <bit>

#include "encoding/bytes/integers.h"

namespace scoria::encoding::hll {
namespace {

constexpr std::string_view kMagic = "HYLL";
constexpr size_t kFormOffset = 4;
constexpr char kDenseForm = 0;
constexpr char kSparseForm = 1;
constexpr size_t kCountOffset = 8;
constexpr size_t kCountBytes = 8;

constexpr size_t kRegisterBits = 6;
constexpr uint64_t kRegisterMask = (1U << kRegisterBits) - 1;
constexpr size_t kDenseBytes = kHeaderBytes + kRegisters * kRegisterBits / 8;
// Four dense registers fill three bytes.
constexpr size_t kGroupRegisters = 4;
constexpr size_t kGroupBytes = 3;

constexpr uint8_t kValueRunFlag = 0x80;
constexpr uint8_t kLongRunFlag = 0x40;
constexpr size_t kMaxShortZeroRun = 64;
constexpr size_t kMaxValueRun = 4;
constexpr uint8_t kMaxSparseValue = 32;
// The default of Redis's hll-sparse-max-bytes.
constexpr size_t kMaxSparseBytes = 3000;
// After a change, Redis takes this many steps in search of runs to join, starting one run before it.
constexpr size_t kJoinSteps = 5;

// Austin Appleby's MurmurHash64A, with the seed that the layout calls for.
uint64_t MurmurHash(std::string_view bytes) {
  constexpr uint64_t kSeed = 0xadc83b19;
  constexpr uint64_t kMultiplier = 0xc6a4a7935bd1e995;
  const auto fold = [](uint64_t word) { return word ^ word >> 47; };
  uint64_t hash = kSeed ^ bytes.size() * kMultiplier;
  while (bytes.size() >= 8) hash = (hash ^ fold(TakeFixed(bytes, 8) * kMultiplier) * kMultiplier) * kMultiplier;
  if (!bytes.empty()) hash = (hash ^ TakeFixed(bytes, bytes.size())) * kMultiplier;
  return fold(fold(hash) * kMultiplier);
}

struct Run {
  size_t length = 0;
  uint8_t value = 0;
};

// The run is empty if `in` holds no whole one.
Run TakeRun(std::string_view& in) {
  if (in.empty()) return {};
  const auto first = static_cast<uint8_t>(in.front());
  in.remove_prefix(1);
  if ((first & kValueRunFlag) != 0) return {(first & 3U) + 1, static_cast<uint8_t>((first >> 2 & 31) + 1)};
  if ((first & kLongRunFlag) == 0) return {first + 1U, 0};
  if (in.empty()) return {};
  return {((first & 63U) << 8 | TakeFixed(in, 1)) + 1, 0};
}

void PutRun(SmallBytes& out, Run run) {
  if (run.length == 0) return;
  if (run.value != 0) return PutFixed(out, kValueRunFlag | (run.value - 1U) << 2 | (run.length - 1), 1);
  if (run.length <= kMaxShortZeroRun) return PutFixed(out, run.length - 1, 1);
  PutBigEndian(out, kLongRunFlag << 8 | (run.length - 1), 2);
}

// Calls `visit` with each run and the index of its first register. A dense register is a run of its own.
template <typename Visit>
bool ForEachRun(std::string_view sketch, Visit visit) {
  std::string_view in = sketch.substr(kHeaderBytes);
  size_t index = 0;
  if (IsDense(sketch)) {
    for (const char* next = in.data(); index < kRegisters; next += kGroupBytes) {
      const auto byte = [next](int i) -> uint32_t { return static_cast<uint8_t>(next[i]); };
      uint32_t group = byte(0) | byte(1) << 8 | byte(2) << 16;
      for (size_t i = 0; i < kGroupRegisters; ++i, group >>= kRegisterBits) {
        visit(index++, Run{1, static_cast<uint8_t>(group & kRegisterMask)});
      }
    }
    return true;
  }
  while (!in.empty()) {
    const Run run = TakeRun(in);
    if (run.length == 0 || index + run.length > kRegisters) return false;
    visit(index, run);
    index += run.length;
  }
  return index == kRegisters;
}

Outcome PlanDenseRaise(std::string_view sketch, Observation observation, Edit& edit) {
  edit.offset = kHeaderBytes + observation.index / kGroupRegisters * kGroupBytes;
  edit.removed = kGroupBytes;
  std::string_view in = sketch.substr(edit.offset);
  const uint64_t group = TakeFixed(in, kGroupBytes);
  const size_t shift = observation.index % kGroupRegisters * kRegisterBits;
  if ((group >> shift & kRegisterMask) >= observation.value) return Outcome::kUnchanged;
  PutFixed(edit.inserted, (group & ~(kRegisterMask << shift)) | uint64_t{observation.value} << shift, kGroupBytes);
  return Outcome::kEdited;
}

// Copies `runs` to `out`. Each of the first steps joins a run to the one before it, or else moves on by one run.
void JoinRuns(std::string_view runs, SmallBytes& out) {
  for (size_t steps = 0; steps < kJoinSteps && !runs.empty(); ++steps) {
    const std::string_view from = runs;
    Run run = TakeRun(runs);
    if (run.value == 0) {
      out.append(from.substr(0, from.size() - runs.size()));
      continue;
    }
    for (; steps < kJoinSteps; ++steps) {
      std::string_view rest = runs;
      const Run next = TakeRun(rest);
      if (next.value != run.value || run.length + next.length > kMaxValueRun) break;
      run.length += next.length;
      runs = rest;
    }
    PutRun(out, run);
  }
  out.append(runs);
}

Outcome PlanSparseRaise(std::string_view sketch, Observation observation, Edit& edit) {
  if (observation.value > kMaxSparseValue) return Outcome::kNeedsDense;
  std::string_view rest = sketch.substr(kHeaderBytes);
  size_t previous_offset = kHeaderBytes;
  size_t offset = kHeaderBytes;
  size_t passed = 0;
  Run run;
  do {
    passed += run.length;
    previous_offset = offset;
    offset = sketch.size() - rest.size();
    run = TakeRun(rest);
    if (run.length == 0) return Outcome::kDamaged;
  } while (passed + run.length <= observation.index);
  if (run.value >= observation.value) return Outcome::kUnchanged;

  SmallBytes nearby;
  nearby.append(sketch.substr(previous_offset, offset - previous_offset));
  PutRun(nearby, {observation.index - passed, run.value});
  PutRun(nearby, {1, observation.value});
  PutRun(nearby, {passed + run.length - observation.index - 1, run.value});
  const size_t new_size = previous_offset + nearby.size() + rest.size();
  if (new_size > sketch.size() && new_size > kMaxSparseBytes) return Outcome::kNeedsDense;

  nearby.append(TakeBytes(rest, 2 * kJoinSteps));
  edit.offset = previous_offset;
  edit.removed = sketch.size() - rest.size() - previous_offset;
  JoinRuns(nearby, edit.inserted);
  return Outcome::kEdited;
}

}  // namespace

Observation Observe(std::string_view element) {
  const uint64_t hash = MurmurHash(element);
  const int zeros = std::min(std::countr_zero(hash >> kIndexBits), 64 - kIndexBits);
  return {hash % kRegisters, static_cast<uint8_t>(zeros + 1)};
}

bool HasHeader(std::string_view start, uint64_t size) {
  if (start.size() < kHeaderBytes || !start.starts_with(kMagic)) return false;
  return IsDense(start) ? size == kDenseBytes : start[kFormOffset] == kSparseForm;
}

bool IsDense(std::string_view sketch) { return sketch[kFormOffset] == kDenseForm; }

std::string_view EmptySketch() { return {"HYLL\1\0\0\0\0\0\0\0\0\0\0\0\x7f\xff", kHeaderBytes + 2}; }

std::string DenseSketch(std::string_view sketch, const Registers& registers) {
  std::string dense(sketch.substr(0, kHeaderBytes));
  dense[kFormOffset] = kDenseForm;
  dense.resize(kDenseBytes);
  char* out = &dense[kHeaderBytes];
  for (size_t index = 0; index < kRegisters; index += kGroupRegisters, out += kGroupBytes) {
    uint32_t group = 0;
    for (size_t i = 0; i < kGroupRegisters; ++i) group |= uint32_t{registers[index + i]} << i * kRegisterBits;
    std::memcpy(out, &group, kGroupBytes);
  }
  return dense;
}

std::optional<int64_t> CachedCount(std::string_view sketch) {
  sketch.remove_prefix(kCountOffset);
  const auto count = static_cast<int64_t>(TakeFixed(sketch, kCountBytes));
  if (count < 0) return std::nullopt;
  return count;
}

Edit CacheCount(int64_t count) {
  Edit edit{kCountOffset, kCountBytes, {}};
  PutFixed(edit.inserted, count, kCountBytes);
  return edit;
}

Edit MarkStale(std::string_view sketch) {
  Edit edit{kCountOffset + kCountBytes - 1, 1, {}};
  edit.inserted.push_back(static_cast<char>(sketch[edit.offset] | 0x80));
  return edit;
}

bool RaiseAll(Registers& registers, std::string_view sketch) {
  const bool is_dense = IsDense(sketch);
  return ForEachRun(sketch, [&](size_t first, Run run) {
    if (!is_dense && run.value == 0) return;
    for (size_t i = first; i < first + run.length; ++i) registers[i] = std::max(registers[i], run.value);
  });
}

std::optional<Histogram> HistogramOf(std::string_view sketch) {
  Histogram histogram{};
  if (!ForEachRun(sketch, [&](size_t, Run run) { histogram[run.value] += run.length; })) return std::nullopt;
  return histogram;
}

std::string DescribeRuns(std::string_view sketch) {
  std::string text;
  for (std::string_view in = sketch.substr(kHeaderBytes); !in.empty();) {
    const size_t size_before = in.size();
    const Run run = TakeRun(in);
    if (!text.empty()) text += ' ';
    if (run.value != 0) {
      text.append("v:").append(std::to_string(run.value)).append(",");
    } else {
      text += size_before - in.size() == 1 ? "z:" : "Z:";
    }
    text += std::to_string(run.length);
  }
  return text;
}

Outcome PlanRaise(std::string_view sketch, Observation observation, Edit& edit) {
  return IsDense(sketch) ? PlanDenseRaise(sketch, observation, edit) : PlanSparseRaise(sketch, observation, edit);
}

}  // namespace scoria::encoding::hll
