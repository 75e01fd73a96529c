#include "tests/system/history.h"

#include <algorithm>
#include <map>

namespace scoria::harness {
namespace {

class Graph {
 public:
  explicit Graph(size_t size) : successors_(size), predecessor_counts_(size) {}

  void AddEdge(size_t from, size_t to) {
    if (from == to) return;
    successors_[from].push_back(to);
    ++predecessor_counts_[to];
  }

  // Takes away nodes that nothing precedes, for as long as there are any.
  bool HasCycle() && {
    std::vector<size_t> order;
    for (size_t node = 0; node < successors_.size(); ++node) {
      if (predecessor_counts_[node] == 0) order.push_back(node);
    }
    for (size_t next = 0; next < order.size(); ++next) {
      for (const size_t successor : successors_[order[next]]) {
        if (--predecessor_counts_[successor] == 0) order.push_back(successor);
      }
    }
    return order.size() < successors_.size();
  }

 private:
  std::vector<std::vector<size_t>> successors_;
  std::vector<int> predecessor_counts_;
};

// Transactions are the first nodes, and a chain of ticks follows. So one that ended before another began leads to it.
Graph RealTimeOrder(const std::vector<Committed>& history) {
  const size_t size = history.size();
  size_t last_tick = 0;
  for (const Committed& committed : history) last_tick = std::max<size_t>(last_tick, committed.ended);
  Graph graph(size + last_tick + 1);
  for (size_t tick = 0; tick < last_tick; ++tick) graph.AddEdge(size + tick, size + tick + 1);
  for (size_t node = 0; node < size; ++node) {
    graph.AddEdge(size + history[node].started, node);
    graph.AddEdge(node, size + history[node].ended);
  }
  return graph;
}

std::string Anomaly(const Access& access, const char* what) {
  return access.object + " at version " + std::to_string(access.version) + ": " + what;
}

}  // namespace

std::string FindAnomaly(const std::vector<Committed>& history) {
  struct Write {
    size_t node;
    int64_t amount;
  };
  std::map<std::pair<std::string, int64_t>, Write> writes;
  for (size_t node = 0; node < history.size(); ++node) {
    for (const Access& access : history[node].accesses) {
      if (access.writes && !writes.insert({{access.object, access.version}, {node, access.amount}}).second) {
        return Anomaly(access, "two transactions made it");
      }
    }
  }

  Graph graph = RealTimeOrder(history);
  for (size_t node = 0; node < history.size(); ++node) {
    for (const Access& access : history[node].accesses) {
      const int64_t seen = access.writes ? access.version - 1 : access.version;
      const auto source = writes.find({access.object, seen});
      if (source == writes.end() && seen != 0) return Anomaly(access, "nobody made what it is based on");
      if (access.amount - access.change != (seen == 0 ? 0 : source->second.amount)) {
        return Anomaly(access, "its amount is not that of its version");
      }
      if (seen != 0) graph.AddEdge(source->second.node, node);
      if (const auto next = writes.find({access.object, seen + 1}); next != writes.end()) {
        graph.AddEdge(node, next->second.node);
      }
    }
  }
  return std::move(graph).HasCycle() ? "the dependencies and real time form a cycle" : "";
}

}  // namespace scoria::harness
