#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

namespace scoria {

enum class Error : uint8_t {
  kNone,

  // The request is refused. What its transaction did before still commits, so check first and write afterwards.
  kWrongType,
  kSyntax,
  kWrongArity,
  kNotInteger,
  kNotFloat,
  kInvalid,  // The message says why.
  kCoded,    // The message starts with an error code of its own, such as NOAUTH.

  // The transaction failed, and leaves no trace.
  kTooLarge,
  kIo,
  kDamaged,
  kStopped,  // From outside. The message says by what.

  // The attempt leaves no trace and is to be made again. Clients never see these.
  kKeyBusy,      // Another transaction holds a key.
  kKeyCold,      // A key's header must first be read from disk.
  kNeedsWorker,  // Too much work for an event loop, or a wait for the disk.
  kThrottled,    // The journal has no room yet.
  kExcluded,     // Another transaction runs alone, or writes are paused. Try again in a moment.
  kRestart,      // A database was flushed or swapped meanwhile.
};

class [[nodiscard]] Status {
 public:
  Status() = default;
  Status(Error error) : error_(error) {}
  Status(Error error, std::string message)
      : error_(error), message_(std::make_shared<const std::string>(std::move(message))) {}

  static Status Ok() { return {}; }
  static Status Invalid(std::string message) { return {Error::kInvalid, std::move(message)}; }

  bool ok() const { return error_ == Error::kNone; }
  bool is_refusal() const { return !ok() && error_ < Error::kTooLarge; }
  bool is_retry() const { return error_ >= Error::kKeyBusy; }
  Error error() const { return error_; }
  std::string_view message() const { return message_ ? std::string_view(*message_) : std::string_view(); }

 private:
  Error error_ = Error::kNone;
  std::shared_ptr<const std::string> message_;
};

// A value, or the reason why there is none.
template <typename T>
class [[nodiscard]] Result {
 public:
  template <typename U = T, typename = std::enable_if_t<std::is_convertible_v<U&&, T>>>
  Result(U&& value)
      : value_(std::in_place, std::forward<U>(value)) {}  // NOLINT(bugprone-forwarding-reference-overload)
  Result(Status status) : status_(std::move(status)) {}
  Result(Error error) : status_(error) {}

  bool ok() const { return value_.has_value(); }
  const Status& status() const { return status_; }
  T& operator*() { return *value_; }
  const T& operator*() const { return *value_; }
  T* operator->() { return &*value_; }
  const T* operator->() const { return &*value_; }

 private:
  Status status_;
  std::optional<T> value_;
};

inline const Status& StatusOf(const Status& status) { return status; }
template <typename T>
const Status& StatusOf(const Result<T>& result) {
  return result.status();
}

}  // namespace scoria

// Returns from the caller if a Status or a Result is an error.
#define SCORIA_TRY(expression)                                                    \
  do {                                                                            \
    if (const auto& scoria_tried = (expression); !scoria_tried.ok()) [[unlikely]] \
      return ::scoria::StatusOf(scoria_tried);                                    \
  } while (false)

// Gives `target`, a variable or a declaration, the value of a Result, or returns its error from the caller.
#define SCORIA_ASSIGN(target, expression) \
  SCORIA_ASSIGN_VIA(SCORIA_JOIN(scoria_result_, __COUNTER__), target, expression)
// NOLINTBEGIN(bugprone-macro-parentheses)
#define SCORIA_ASSIGN_VIA(result, target, expression) \
  auto result = (expression);                         \
  if (!result.ok()) [[unlikely]]                      \
    return result.status();                           \
  target = std::move(*result)
// NOLINTEND(bugprone-macro-parentheses)
#define SCORIA_JOIN(a, b) SCORIA_JOIN_EXPANDED(a, b)
#define SCORIA_JOIN_EXPANDED(a, b) a##b
