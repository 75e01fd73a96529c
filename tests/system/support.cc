#include "tests/system/support.h"

#include <gtest/gtest.h>
#include <xxhash.h>

#include <cstring>
#include <thread>

namespace scoria::harness {

std::string Noise(size_t size, uint64_t seed) {
  std::string bytes(size + sizeof(uint64_t), '\0');
  char* const start = bytes.data();
  for (size_t offset = 0; offset < size; offset += sizeof(uint64_t)) {
    const uint64_t word = XXH64(&offset, sizeof offset, seed);
    std::memcpy(start + offset, &word, sizeof word);
  }
  bytes.resize(size);
  return bytes;
}

void Load(Client& client, int count, const std::function<Command(int)>& command_at) {
  constexpr size_t kBatchSize = 500;
  for (int next = 0; next < count;) {
    std::vector<Command> batch;
    while (next < count && batch.size() < kBatchSize) batch.push_back(command_at(next++));
    for (const Reply& reply : client.Pipeline(batch)) {
      if (reply.IsError()) throw std::runtime_error("loading failed: " + reply.text);
    }
  }
}

void RunTogether(const std::vector<std::function<void()>>& tasks) {
  std::vector<std::thread> threads;
  threads.reserve(tasks.size());
  for (const auto& task : tasks) {
    threads.emplace_back([&task] {
      try {
        task();
      } catch (const std::exception& error) {
        ADD_FAILURE() << error.what();
      }
    });
  }
  for (std::thread& thread : threads) thread.join();
}

}  // namespace scoria::harness
