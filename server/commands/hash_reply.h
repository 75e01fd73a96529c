#pragma once

#include <optional>
#include <string_view>

#include "engine/types/hash.h"
#include "server/resp/reply_writer.h"

namespace scoria {

// Replies with a field's value, or null.
inline Status ReplyWithField(Hash& hash, std::string_view field, ReplyWriter& reply) {
  SCORIA_ASSIGN(const std::optional<std::string_view> value, hash.Get(field));
  if (value) {
    reply.Bulk(*value);
  } else {
    reply.Null();
  }
  return reply.status();  // One long value may be named any number of times.
}

}  // namespace scoria
