#include "tests/differential/family.h"

namespace scoria::differential {

Family GeoFamily() { return {}; }

}  // namespace scoria::differential
