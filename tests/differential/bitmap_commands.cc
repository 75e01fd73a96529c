#include "tests/differential/family.h"

namespace scoria::differential {

Family BitmapFamily() { return {}; }

}  // namespace scoria::differential
