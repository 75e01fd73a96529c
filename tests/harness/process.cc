#include "tests/harness/process.h"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <system_error>

#include "tests/harness/files.h"
#include "tests/harness/wait.h"

namespace scoria::harness {

Process::Process(std::vector<std::string> argv, const std::string& output_path) {
  std::vector<char*> pointers(argv.size() + 1);
  for (size_t i = 0; i < argv.size(); ++i) pointers[i] = argv[i].data();
  const int output = open(output_path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_APPEND | O_CLOEXEC, 0600);
  if (output < 0) throw std::system_error(errno, std::generic_category(), output_path);

  // Not posix_spawn, which cannot tie the child's life to ours: a test that crashes must leave no server behind.
  pid_ = fork();
  if (pid_ == 0) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    dup2(output, STDOUT_FILENO);
    dup2(output, STDERR_FILENO);
    execvp(pointers[0], pointers.data());
    _exit(127);
  }
  close(output);
  if (pid_ < 0) throw std::system_error(errno, std::generic_category(), "fork");
}

Process::~Process() {
  if (HasExited()) return;
  kill(pid_, SIGKILL);
  waitpid(pid_, nullptr, 0);
}

void Process::Signal(int signal) {
  if (!HasExited()) kill(pid_, signal);
}

bool Process::HasExited() {
  int status = 0;
  if (!status_ && waitpid(pid_, &status, WNOHANG) == pid_) {
    status_ = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
  }
  return status_.has_value();
}

int Process::Wait() {
  if (!Eventually([this] { return HasExited(); })) throw std::runtime_error("the process did not exit");
  return *status_;
}

int64_t Process::PeakResidentBytes() const {
  const std::string field = "VmHWM:";
  const std::string status = ReadFile("/proc/" + std::to_string(pid_) + "/status");
  const size_t position = status.find(field);
  if (position == std::string::npos) throw std::runtime_error("the process is gone");
  return std::stoll(status.substr(position + field.size())) * 1024;
}

}  // namespace scoria::harness
