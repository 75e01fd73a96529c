#include "tools/bench/process.h"

#include <absl/strings/str_split.h>
#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstring>

#include "tools/bench/failure.h"
#include "tools/bench/files.h"

namespace scoria::bench {
namespace {

// Runs in the forked child. uv_spawn offers no step between fork and exec, which is when the cap must be entered.
[[noreturn]] void Execute(std::vector<std::string>& command, const std::filesystem::path& output,
                          const MemoryCap* cap) {
  try {
    setpgid(0, 0);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    const int descriptor = open(output.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0644);
    if (descriptor < 0) Fail("cannot open {}: {}", output.string(), std::strerror(errno));
    dup2(descriptor, STDOUT_FILENO);
    dup2(descriptor, STDERR_FILENO);
    if (cap != nullptr) cap->Enter();

    std::vector<char*> words;
    words.reserve(command.size() + 1);
    for (std::string& word : command) words.push_back(word.data());
    words.push_back(nullptr);
    execvp(words[0], words.data());
    Fail("cannot run {}: {}", command[0], std::strerror(errno));
  } catch (const std::exception& error) {
    fmt::print(stderr, "{}\n", error.what());
  }
  _exit(127);
}

}  // namespace

std::chrono::duration<double> CpuTimeOf(pid_t pid) {
  const std::string stat = ReadFile(fmt::format("/proc/{}/stat", pid));
  // The second field is the program's name in parentheses, which may hold spaces. utime to cstime are fields 14 to 17.
  const std::vector<std::string> from_third = absl::StrSplit(stat.substr(stat.rfind(')') + 2), ' ');
  double ticks = 0;
  for (size_t field = 14; field <= 17; ++field) ticks += std::stod(from_third.at(field - 3));
  return std::chrono::duration<double>(ticks / static_cast<double>(sysconf(_SC_CLK_TCK)));
}

Process::Process(std::vector<std::string> command, const std::filesystem::path& output, const MemoryCap* cap)
    : pid_(fork()) {
  if (pid_ < 0) Fail("cannot fork: {}", std::strerror(errno));
  if (pid_ == 0) Execute(command, output, cap);
  setpgid(pid_, pid_);  // The child may not have got that far by the first signal.
}

Process::~Process() {
  if (HasEnded()) return;
  Signal(SIGKILL);
  waitpid(pid_, nullptr, 0);
}

void Process::Signal(int number) {
  if (!HasEnded()) kill(-pid_, number);
}

bool Process::HasEnded() {
  int status = 0;
  if (!wait_status_ && waitpid(pid_, &status, WNOHANG) == pid_) wait_status_ = status;
  return wait_status_.has_value();
}

std::string Process::DescribeEnd() const {
  const int status = wait_status_.value();
  if (WIFEXITED(status)) return fmt::format("exited with status {}", WEXITSTATUS(status));
  if (WTERMSIG(status) == SIGKILL) return "was killed, perhaps for lack of memory";
  return fmt::format("died of signal {} ({})", WTERMSIG(status), strsignal(WTERMSIG(status)));
}

uint64_t Process::PeakRssBytes() const {
  constexpr std::string_view kLabel = "VmHWM:";
  const std::string status = ReadFile(fmt::format("/proc/{}/status", pid_));
  const size_t label = status.find(kLabel);
  if (label == std::string::npos) Fail("process {} is gone", pid_);
  return std::stoull(status.substr(label + kLabel.size())) * 1024;
}

}  // namespace scoria::bench
