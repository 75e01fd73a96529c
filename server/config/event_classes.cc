#include "server/config/event_classes.h"

#include <algorithm>

namespace scoria {
namespace {

// Both can be set, and neither ever happens.
constexpr uint32_t kEvictedClass = 1U << 30;
constexpr uint32_t kModuleClass = 1U << 31;

struct Letter {
  char letter;
  uint32_t classes;
};

// In the order in which Redis writes them.
constexpr Letter kLetters[] = {
    {'A', (kNotifiedKinds & ~(kMissEvent | kNewKeyEvent)) | kEvictedClass | kModuleClass},
    {'g', kGenericEvent},
    {'$', kStringEvent},
    {'l', kListEvent},
    {'s', kSetEvent},
    {'h', kHashEvent},
    {'z', kZSetEvent},
    {'x', kExpiredEvent},
    {'e', kEvictedClass},
    {'t', kStreamEvent},
    {'d', kModuleClass},
    {'n', kNewKeyEvent},
    {'K', kKeyspaceChannel},
    {'E', kKeyeventChannel},
    {'m', kMissEvent},
};

}  // namespace

Result<uint32_t> ParseEventClasses(std::string_view letters) {
  uint32_t classes = 0;
  for (const char letter : letters) {
    const Letter* found = std::ranges::find(kLetters, letter, &Letter::letter);
    if (found == std::end(kLetters)) return Status::Invalid("Invalid event class character. Use 'Ag$lshzxeKEtmdn'.");
    classes |= found->classes;
  }
  return classes;
}

std::string FormatEventClasses(uint32_t classes) {
  std::string letters;
  for (const Letter& one : kLetters) {
    if ((classes & one.classes) != one.classes) continue;
    letters += one.letter;
    classes &= ~one.classes;
  }
  return letters;
}

}  // namespace scoria
