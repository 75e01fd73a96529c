#pragma once

#include <cstdint>

#include "encoding/values/hyperloglog.h"

namespace scoria {

// How many distinct elements a HyperLogLog has seen, by Otmar Ertl's improved estimator. The floating-point operations
// come in the order that gives Redis's counts exactly.
int64_t EstimateCardinality(const encoding::hll::Histogram& histogram);
int64_t EstimateCardinality(const encoding::hll::Registers& registers);

// Whether a sketch keeps the right registers, sparse and then dense, and its estimates lie near the truth.
bool PassesSelfTest();

}  // namespace scoria
