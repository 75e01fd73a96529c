#pragma once

#include <atomic>
#include <cstdint>
#include <utility>

namespace scoria {

// The counter that a Ref needs in its target. It starts at one, for the Ref that adopts the new object.
class RefCounted {
 public:
  bool is_shared() const { return references_.load(std::memory_order_acquire) > 1; }

 private:
  template <typename T>
  friend class Ref;

  std::atomic<uint32_t> references_{1};
};

// Shared ownership in one word, for objects that the cache holds by the million. The last owner calls T::Destroy.
template <typename T>
class Ref {
 public:
  Ref() = default;
  explicit Ref(T* adopted) : target_(adopted) {}
  Ref(const Ref& other) : target_(other.target_) {
    if (target_ != nullptr) target_->references_.fetch_add(1, std::memory_order_relaxed);
  }
  Ref(Ref&& other) noexcept : target_(std::exchange(other.target_, nullptr)) {}
  Ref& operator=(Ref other) noexcept {
    std::swap(target_, other.target_);
    return *this;
  }
  ~Ref() {
    if (target_ == nullptr) return;
    // A sole owner has nobody to race with, and saves the locked instruction.
    if (!target_->is_shared() || target_->references_.fetch_sub(1, std::memory_order_acq_rel) == 1) T::Destroy(target_);
  }

  explicit operator bool() const { return target_ != nullptr; }
  T* get() const { return target_; }
  T* operator->() const { return target_; }
  T& operator*() const { return *target_; }

 private:
  T* target_ = nullptr;
};

}  // namespace scoria
