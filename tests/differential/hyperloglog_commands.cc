#include "tests/differential/family.h"

namespace scoria::differential {

Family HyperLogLogFamily() { return {}; }

}  // namespace scoria::differential
