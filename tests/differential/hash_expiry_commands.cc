#include "tests/differential/family.h"

namespace scoria::differential {

Family HashExpiryFamily() { return {}; }

}  // namespace scoria::differential
