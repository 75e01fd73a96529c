#include "engine/runtime/acknowledgements.h"

#include "engine/txn/core.h"

namespace scoria {

struct Acknowledgements::Subscription : Journal::Listener {};

Acknowledgements::Acknowledgements(Core& core, std::function<void()> wake)
    : core_(core), subscription_(std::make_unique<Subscription>()) {
  subscription_->wake = std::move(wake);
  core.journal.AddListener(subscription_.get());
}

Acknowledgements::~Acknowledgements() { Stop(); }

uint64_t Acknowledgements::position() const { return core_.journal.acknowledged(); }

void Acknowledgements::WakeAt(uint64_t wanted) {
  subscription_->wanted = wanted;
  // The journal may have passed it before it could see the wish.
  if (wanted <= position()) subscription_->wake();
}

void Acknowledgements::Stop() { core_.journal.RemoveListener(subscription_.get()); }

}  // namespace scoria
