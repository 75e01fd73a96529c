#pragma once

namespace scoria {

// Gives the pages that the allocator is not using back to the system.
void ReleaseFreeMemory();

}  // namespace scoria
