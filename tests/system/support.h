#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "tests/harness/server.h"

// What the system tests share.
namespace scoria::harness {

inline constexpr int64_t kMegabyte = 1 << 20;
inline constexpr char kOk[] = "+OK\r\n";
inline constexpr char kPong[] = "+PONG\r\n";

// Bytes that do not compress and that depend on `seed` alone.
std::string Noise(size_t size, uint64_t seed);

// Pipelines command_at(0) to command_at(count - 1) in batches, and throws on an error reply.
void Load(Client& client, int count, const std::function<Command(int)>& command_at);

// Runs each task on its own thread, and waits for all. An exception fails the test.
void RunTogether(const std::vector<std::function<void()>>& tasks);

// Settings, named for a parameterized test.
struct Profile {
  std::string name;
  Settings settings;
};

inline void PrintTo(const Profile& profile, std::ostream* out) { *out << profile.name; }

}  // namespace scoria::harness
