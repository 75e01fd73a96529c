#include "tests/differential/family.h"

namespace scoria::differential {

Family StreamFamily() { return {}; }

}  // namespace scoria::differential
