// The workloads of each subject, and the pieces that they share.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "tools/bench/workloads.h"

namespace scoria::bench {

std::span<const Workload> StringWorkloads();
std::span<const Workload> HashWorkloads();
std::span<const Workload> ListWorkloads();
std::span<const Workload> SetWorkloads();
std::span<const Workload> SortedSetWorkloads();
std::span<const Workload> StreamWorkloads();
std::span<const Workload> FilterWorkloads();
std::span<const Workload> CoordinationWorkloads();

template <Step kStep>
void EachKey(KeyRange keys, Random& random, CommandQueue& queue) {
  for (uint32_t key = keys.first; key < keys.end; ++key) kStep(key, random, queue);
}

// The name of an element of a collection.
constexpr Key Member(uint32_t number, uint32_t tag = 0) { return {"m:", number, tag}; }
constexpr uint32_t kMemberBytes = 18;

// Queues `command`, `collection` and the members of that range.
CommandQueue& CommandOnMembers(std::string_view command, std::string_view collection, KeyRange members,
                               CommandQueue& queue);

// These two ignore the run's seed: a repeated run on kept data must add new things, not repeat those of the last one.
uint32_t UnusedTag();
// Starts at the time in microseconds, and grows with each call.
int64_t NextTimestamp();

}  // namespace scoria::bench
