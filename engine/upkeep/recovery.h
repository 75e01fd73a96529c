#pragma once

#include "engine/txn/core.h"

namespace scoria {

// Replays the journal's tail into the store, starts the journal and fills in the catalog. The work is bounded by the
// backlog that write-back allows, whatever the size of the data. It can be interrupted at any point and run again.
Status Recover(Core& core);

}  // namespace scoria
