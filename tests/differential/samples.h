#pragma once

#include <string>

#include "tests/differential/comparison.h"
#include "tests/differential/picker.h"

// What the families of hashes, sets and sorted sets share.
namespace scoria::differential {

inline std::string KeyOf(const Command& command) { return command.size() > 1 ? command[1] : ""; }

inline Command AskEncoding(const Command& command) { return {"OBJECT", "ENCODING", KeyOf(command)}; }

// For HRANDFIELD and its kin: any elements will do, in the oracle's number and shape, and distinct unless the count is
// negative. The probe lists the elements, each with its value if `has_values`.
bool IsValidSample(const Outcome& outcome, bool has_values);

// Redis refuses the lowest count, but tries to send as many elements as any other negative one asks for.
void TameSampleSize(Command& command, Picker& picker);

}  // namespace scoria::differential
