#include "tests/differential/family.h"

namespace scoria::differential {

Family SetFamily() { return {}; }

}  // namespace scoria::differential
