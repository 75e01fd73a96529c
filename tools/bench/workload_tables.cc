#include "tools/bench/workload_tables.h"

#include <chrono>
#include <random>

namespace scoria::bench {

CommandQueue& CommandOnMembers(std::string_view command, std::string_view collection, KeyRange members,
                               CommandQueue& queue) {
  queue.Command(command, 1 + members.size()).Add(collection);
  for (uint32_t member = members.first; member < members.end; ++member) queue.Add(Member(member));
  return queue;
}

uint32_t UnusedTag() {
  static Random tags(std::random_device{}());
  return 1 + tags.Below(UINT32_MAX);
}

int64_t NextTimestamp() {
  static int64_t last = std::chrono::system_clock::now().time_since_epoch() / std::chrono::microseconds(1);
  return ++last;
}

}  // namespace scoria::bench
