#pragma once

#include <cstdint>
#include <string_view>

namespace scoria::encoding {

// XXH3, 64 bits: the one hash of all stored formats, for names and for checksums.
uint64_t Hash(std::string_view bytes, uint64_t seed);

}  // namespace scoria::encoding
