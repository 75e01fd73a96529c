#include "tests/differential/family.h"

namespace scoria::differential {

Family SortFamily() { return {}; }

}  // namespace scoria::differential
