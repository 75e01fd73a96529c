#include "tools/bench/failure.h"

#include <csignal>

namespace scoria::bench {
namespace {

volatile std::sig_atomic_t interrupted = 0;

}  // namespace

void CatchInterrupts() {
  for (const int number : {SIGINT, SIGTERM, SIGHUP}) std::signal(number, [](int) { interrupted = 1; });
  std::signal(SIGPIPE, SIG_IGN);
}

void FailIfInterrupted() {
  if (interrupted != 0) Fail("interrupted");
}

}  // namespace scoria::bench
