#include "tests/differential/family.h"

namespace scoria::differential {

Family ObjectFamily() { return {}; }

}  // namespace scoria::differential
