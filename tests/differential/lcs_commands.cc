#include "tests/differential/family.h"

namespace scoria::differential {

Family LcsFamily() { return {}; }

}  // namespace scoria::differential
