#pragma once

#include <cstdint>
#include <functional>
#include <memory>

namespace scoria {

struct Core;

// Tells an event loop how far the journal has been acknowledged. Results of a transaction may be shown once
// position() has reached what its Commit returned.
class Acknowledgements {
 public:
  // `wake` is called on any thread, and must not wait.
  Acknowledgements(Core& core, std::function<void()> wake);
  ~Acknowledgements();

  uint64_t position() const;
  // Replaces any earlier wish. UINT64_MAX asks for no call.
  void WakeAt(uint64_t wanted);
  // No call of `wake` runs after this.
  void Stop();

 private:
  struct Subscription;

  Core& core_;
  const std::unique_ptr<Subscription> subscription_;
};

}  // namespace scoria
