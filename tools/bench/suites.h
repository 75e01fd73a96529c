#pragma once

#include <string>

#include "tools/bench/arena.h"

namespace scoria::bench {

// Each keeps `report` up to date with a heading and a Markdown table of the cases that it has finished.

// Hot and cold: the servers' rates on the same workloads.
void RunThroughputSuite(Arena& arena, std::string& report);
// How much slower reads are in a collection a hundred times the size.
void RunScaleSuite(Arena& arena, std::string& report);
// How much slower a workload that keeps adding and removing becomes.
void RunChurnSuite(Arena& arena, std::string& report);

}  // namespace scoria::bench
