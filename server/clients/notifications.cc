#include "server/clients/notifications.h"

#include <string>

#include "engine/runtime/engine.h"
#include "server/clients/channels.h"
#include "server/config/event_classes.h"

namespace scoria {

void Notifications::Configure(uint32_t classes) {
  classes_ = classes;
  const uint32_t wanted = (classes & (kKeyspaceChannel | kKeyeventChannel)) != 0 ? classes & kNotifiedKinds : 0;
  engine_.WantEvents(wanted, true);
  engine_.WantEvents(kNotifiedKinds & ~wanted, false);
}

void Notifications::Publish(const CommittedEvents& committed) const {
  const uint32_t classes = classes_.load(std::memory_order_relaxed);
  std::string channel;
  for (const Event& event : committed.events) {
    if (event.kind == kMessageEvent || event.kind == kShardMessageEvent) {
      channels_.Publish(event.kind == kMessageEvent ? ChannelKind::kPlain : ChannelKind::kShard, event.name,
                        event.subject, committed.position);
    }
    if ((event.kind & classes) == 0) continue;
    const auto notify = [&](std::string_view prefix, std::string_view topic, std::string_view message) {
      channel.assign(prefix).append(std::to_string(event.database)).append("__:").append(topic);
      channels_.Publish(ChannelKind::kPlain, channel, message, committed.position);
    };
    if ((classes & kKeyspaceChannel) != 0) notify("__keyspace@", event.subject, event.name);
    if ((classes & kKeyeventChannel) != 0) notify("__keyevent@", event.name, event.subject);
  }
}

}  // namespace scoria
