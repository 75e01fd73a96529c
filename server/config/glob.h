#pragma once

#include <string_view>

namespace scoria {

// Matches as KEYS does in Redis: *, ?, [a-c], [^a-c] and \ to escape. Every pattern is valid. As in Redis, only an
// empty pattern matches an empty text, so KEYS and SCAN treat a lone * as no filter at all.
// Cost: O(pattern * text) at worst.
bool GlobMatch(std::string_view pattern, std::string_view text, bool ignore_case = false);

}  // namespace scoria
