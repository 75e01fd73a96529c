#include "tests/differential/family.h"

namespace scoria::differential {
namespace object_family {

// Encodings and sizes are each server's own. What is compared is which keys have one, and the errors.
constexpr Comparison kAnyAnswer = {[](const Outcome& o) { return !o.actual.IsNil() && !o.expected.IsNil(); }};

Command Object(Picker& p) { return {"OBJECT", p.OneOf({"ENCODING", "REFCOUNT", "FREQ"}), p.AnyKey()}; }

Command MemoryUsage(Picker& p) { return p.WithOptions({"MEMORY", "USAGE", p.AnyKey()}, 2, {{"SAMPLES", p.Count()}}); }

}  // namespace object_family

Family ObjectFamily() {
  using namespace object_family;
  return {.generators = {{8, Object, kAnyAnswer}, {8, MemoryUsage, kAnyAnswer}}};
}

}  // namespace scoria::differential
