#include "tests/differential/family.h"

namespace scoria::differential {

Family SortedSetFamily() { return {}; }

}  // namespace scoria::differential
