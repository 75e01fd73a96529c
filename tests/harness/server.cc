#include "tests/harness/server.h"

#include <gtest/gtest.h>

#include <csignal>
#include <filesystem>

#include "tests/harness/wait.h"

namespace scoria::harness {

std::string ServerProgram() {
  const char* program = std::getenv("SCORIA_SERVER");
  return program != nullptr ? program : SCORIA_SERVER_PATH;
}

Server::Server(Settings settings, std::string program) : settings_(std::move(settings)), program_(std::move(program)) {
  if (program_.ends_with("redis-server")) {
    // The nearest that Redis comes to Scoria's settings.
    settings_.erase("cache-size");
    settings_.erase("io-threads");
    settings_.insert({{"appendonly", "yes"}, {"save", ""}});
  }
  settings_.insert({{"port", std::to_string(port())}, {"bind", "127.0.0.1"}, {"dir", DataDir()}});
  std::filesystem::create_directory(DataDir());
  Start();
}

Server::~Server() {
  try {
    if (process_) Stop();
  } catch (const std::exception& error) {
    ADD_FAILURE() << error.what() << "\n" << Output();
  }
}

void Server::Start() {
  if (!TryStart()) throw std::runtime_error(program_ + " did not start:\n" + Output());
}

bool Server::TryStart() {
  std::vector<std::string> argv = {program_};
  for (const auto& [name, value] : settings_) argv.insert(argv.end(), {"--" + name, value});
  process_ = std::make_unique<Process>(argv, temp_.Path("output"));
  if (!Eventually([this] { return process_->HasExited() || IsServing(); })) {
    throw std::runtime_error(program_ + " neither serves nor exits:\n" + Output());
  }
  if (!process_->HasExited()) return true;
  const int status = WaitForExit();
  EXPECT_TRUE(status > 0 && status < 128) << "start-up ended with status " << status << ":\n" << Output();
  return false;
}

void Server::Stop() { EndWith(SIGTERM, 0); }

void Server::Kill() { EndWith(SIGKILL, 128 + SIGKILL); }

int Server::WaitForExit() { return std::exchange(process_, nullptr)->Wait(); }

bool Server::IsServing() const {
  try {
    return !Connect().Call({"PING"}).text.starts_with("LOADING");
  } catch (const Disconnected&) {
    return false;
  }
}

void Server::EndWith(int signal, int expected_status) {
  process_->Signal(signal);
  EXPECT_EQ(WaitForExit(), expected_status) << "The server's output:\n" << Output();
}

}  // namespace scoria::harness
