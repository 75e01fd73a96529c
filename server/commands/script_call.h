#pragma once

#include "server/dispatch/call.h"
#include "server/script/scripting.h"

namespace scoria {

// A request of the form COMMAND script numkeys [key ...] [arg ...], and the way from its script back to the commands.
class ScriptCall final : public ScriptHost {
 public:
  explicit ScriptCall(Call& call) : call_(call), database_(call.txn().database()) {}
  // A script's SELECT ends with it.
  ~ScriptCall() { call_.txn().Select(database_); }

  // `key_count` is the request's third word.
  Result<Invocation> Prepare(Args request, int64_t key_count, bool is_read_only);

  Status Run(Words words, bool is_read_only, ReplyWriter& reply) override;
  Result<bool> IsPermitted(Words words) override;

 private:
  Call& call_;
  const int database_;
};

// Takes the option of SCRIPT FLUSH and FUNCTION FLUSH, and returns whether there is no other.
bool TakeFlushMode(ArgCursor& args);

inline constexpr uint32_t kRunsScript = kNoScript | kStale;

}  // namespace scoria
