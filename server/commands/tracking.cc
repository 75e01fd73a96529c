#include "server/clients/tracking.h"

#include <fmt/core.h>

#include <optional>
#include <vector>

#include "server/command/arg_cursor.h"
#include "server/command/server_state.h"
#include "server/commands/control_commands.h"
#include "server/resp/reply_writer.h"

namespace scoria {
namespace {

using enum Tracker::Mode;

struct TrackingRequest {
  Tracker::Options options;
  bool broadcasts = false;
  bool opts_in = false;
  bool opts_out = false;
  std::vector<std::string_view> prefixes;
};

Status ReadRedirect(ArgCursor& args, const Clients& clients, Tracker::Options& options) {
  if (options.redirect_id != 0) return Status::Invalid("A client can only redirect to a single other client");
  options.redirect_id = args.Integer();
  SCORIA_TRY(args.status());
  options.redirect = clients.Find(options.redirect_id);
  if (options.redirect.expired()) return Status::Invalid("The client ID you want redirect to does not exist");
  return Status::Ok();
}

Result<TrackingRequest> ReadTrackingRequest(ArgCursor& args, const Clients& clients) {
  TrackingRequest request;
  while (!args.done()) {
    if (args.remaining() >= 2 && args.Take("redirect")) {
      SCORIA_TRY(ReadRedirect(args, clients, request.options));
    } else if (args.remaining() >= 2 && args.Take("prefix")) {
      request.prefixes.push_back(args.String());
    } else if (args.Take("bcast")) {
      request.broadcasts = true;
    } else if (args.Take("optin")) {
      request.opts_in = true;
    } else if (args.Take("optout")) {
      request.opts_out = true;
    } else if (args.Take("noloop")) {
      request.options.skips_own_writes = true;
    } else {
      return Error::kSyntax;
    }
  }
  return request;
}

Status CannotSwitch(std::string_view what) {
  return Status::Invalid(fmt::format(
      "You can't switch {} before disabling tracking for this client, and then re-enabling it with a different mode.",
      what));
}

Result<Tracker::Mode> ChooseMode(const TrackingRequest& request, const Tracker* tracker) {
  const auto is_in = [tracker](Tracker::Mode mode) { return tracker != nullptr && tracker->options().mode == mode; };
  if (!request.broadcasts && !request.prefixes.empty()) {
    return Status::Invalid("PREFIX option requires BCAST mode to be enabled");
  }
  if (tracker != nullptr && request.broadcasts != is_in(kBroadcast)) return CannotSwitch("BCAST mode on/off");
  if (request.broadcasts && (request.opts_in || request.opts_out)) {
    return Status::Invalid("OPTIN and OPTOUT are not compatible with BCAST");
  }
  if (request.opts_in && request.opts_out) return Status::Invalid("You can't specify both OPTIN mode and OPTOUT mode");
  if (request.opts_in ? is_in(kOptOut) : request.opts_out && is_in(kOptIn)) return CannotSwitch("OPTIN/OPTOUT mode");
  return request.broadcasts ? kBroadcast : request.opts_in ? kOptIn : request.opts_out ? kOptOut : kAllReads;
}

// Of `others`, only the empty one may start another. So any that overlaps is that one or a neighbour.
std::optional<std::string_view> FindOverlap(const Tracker::Prefixes& others, std::string_view prefix) {
  if (others.contains("")) return "";
  const auto next = others.lower_bound(prefix);
  if (next != others.begin() && prefix.starts_with(*std::prev(next))) return *std::prev(next);
  if (next != others.end() && next->starts_with(prefix)) return *next;
  return std::nullopt;
}

Status CheckPrefixes(Args prefixes, const Tracker* tracker) {
  const auto overlap = [](std::string_view first, std::string_view which, std::string_view second) {
    return Status::Invalid(
        fmt::format("Prefix '{}' overlaps with {} prefix '{}'. Prefixes for a single client must not overlap.", first,
                    which, second));
  };
  Tracker::Prefixes earlier;
  for (const std::string_view prefix : prefixes) {
    if (const auto other = tracker != nullptr ? FindOverlap(tracker->prefixes(), prefix) : std::nullopt) {
      return overlap(prefix, "an existing", *other);
    }
    if (const auto other = FindOverlap(earlier, prefix)) return overlap(*other, "another provided", prefix);
    earlier.emplace(prefix);
  }
  return Status::Ok();
}

Status TurnOn(TrackingRequest request, Session& session) {
  SCORIA_ASSIGN(request.options.mode, ChooseMode(request, session.tracker.get()));
  size_t bytes = 0;
  for (const std::string_view prefix : request.prefixes) bytes += Tracker::MemoryFor(prefix);
  SCORIA_TRY(session.MakeRoom(bytes));
  SCORIA_TRY(CheckPrefixes(request.prefixes, session.tracker.get()));
  if (session.tracker) {
    session.tracker->SetOptions(std::move(request.options));
  } else {
    session.tracker = std::make_unique<Tracker>(session.server.tracking, *session.client, std::move(request.options));
  }
  if (request.broadcasts && request.prefixes.empty()) session.tracker->AddPrefix("");
  for (const std::string_view prefix : request.prefixes) session.tracker->AddPrefix(prefix);
  return Status::Ok();
}

// CLIENT TRACKING <ON | OFF> [REDIRECT id] [PREFIX prefix ...] [BCAST] [OPTIN] [OPTOUT] [NOLOOP]
Status ClientTracking(ArgCursor& args, ControlContext& context, ReplyWriter& reply) {
  const std::string_view state = args.String();
  SCORIA_ASSIGN(TrackingRequest request, ReadTrackingRequest(args, context.server.clients));
  reply.Ok();
  Status status;
  if (IsKeyword(state, "on")) {
    status = TurnOn(std::move(request), context.session);
  } else if (IsKeyword(state, "off")) {
    context.session.tracker.reset();
  } else {
    return Error::kSyntax;
  }
  context.session.Recount();
  return status;
}

// CLIENT CACHING <YES | NO>
Status ClientCaching(ArgCursor& args, ControlContext& context, ReplyWriter& reply) {
  Tracker* const tracker = context.session.tracker.get();
  if (tracker == nullptr) {
    return Status::Invalid(
        "CLIENT CACHING can be called only when the client is in tracking mode with OPTIN or OPTOUT mode enabled");
  }
  const bool caches = args.Take("yes");
  if (!caches && !args.Take("no")) return Error::kSyntax;
  if (tracker->options().mode != (caches ? kOptIn : kOptOut)) {
    return Status::Invalid(fmt::format("CLIENT CACHING {} is only valid when tracking is enabled in {} mode.",
                                       caches ? "YES" : "NO", caches ? "OPTIN" : "OPTOUT"));
  }
  (context.session.multi ? tracker->has_queued_caching_choice : tracker->has_caching_choice) = true;
  reply.Ok();
  return Status::Ok();
}

int64_t RedirectOf(const Tracker* tracker) {
  return tracker == nullptr ? -1 : static_cast<int64_t>(tracker->options().redirect_id);
}

// CLIENT GETREDIR
Status ClientGetRedir(ArgCursor& /*args*/, ControlContext& context, ReplyWriter& reply) {
  reply.Integer(RedirectOf(context.session.tracker.get()));
  return Status::Ok();
}

std::vector<std::string_view> TrackingFlagsOf(const Tracker* tracker) {
  if (tracker == nullptr) return {"off"};
  std::vector<std::string_view> flags = {"on"};
  const Tracker::Mode mode = tracker->options().mode;
  if (mode == kBroadcast) flags.emplace_back("bcast");
  if (mode == kOptIn || mode == kOptOut) {
    flags.emplace_back(mode == kOptIn ? "optin" : "optout");
    if (tracker->has_caching_choice) flags.emplace_back(mode == kOptIn ? "caching-yes" : "caching-no");
  }
  if (tracker->options().skips_own_writes) flags.emplace_back("noloop");
  if (tracker->is_redirect_broken()) flags.emplace_back("broken_redirect");
  return flags;
}

// CLIENT TRACKINGINFO
Status ClientTrackingInfo(ArgCursor& /*args*/, ControlContext& context, ReplyWriter& reply) {
  const Tracker* const tracker = context.session.tracker.get();
  const std::vector<std::string_view> flags = TrackingFlagsOf(tracker);
  reply.Map(3);
  reply.Bulk("flags");
  reply.Set(flags.size());
  for (const std::string_view flag : flags) reply.Bulk(flag);
  reply.Bulk("redirect");
  reply.Integer(RedirectOf(tracker));
  reply.Bulk("prefixes");
  reply.Array(tracker == nullptr ? 0 : tracker->prefixes().size());
  if (tracker == nullptr) return Status::Ok();
  for (const std::string& prefix : tracker->prefixes()) reply.Bulk(prefix);
  return Status::Ok();
}

constexpr uint32_t kTrackingFlags = kNoScript | kLoading | kStale;

constexpr Command kTrackingCommands[] = {
    {.name = "client|tracking",
     .arity = -3,
     .flags = kTrackingFlags,
     .control = ClientTracking,
     .summary = "Starts or stops the invalidation of keys that this client may have cached.",
     .cost = "O(log n) for each prefix",
     .difference = "SWAPDB invalidates all keys, and NOLOOP does not hide a key's expiry."},
    {.name = "client|caching",
     .arity = 3,
     .flags = kTrackingFlags | kRepeatable,
     .control = ClientCaching,
     .summary = "Has the next command's reads tracked under OPTIN, or left out under OPTOUT.",
     .cost = "O(1)"},
    {.name = "client|getredir",
     .arity = 2,
     .flags = kTrackingFlags,
     .control = ClientGetRedir,
     .summary = "Gives the client that gets this one's invalidations: 0 for itself, or -1 if it does not track.",
     .cost = "O(1)"},
    {.name = "client|trackinginfo",
     .arity = 2,
     .flags = kTrackingFlags,
     .control = ClientTrackingInfo,
     .summary = "Describes this client's tracking.",
     .cost = "O(n) for n prefixes"},
};

}  // namespace

std::span<const Command> TrackingCommands() { return kTrackingCommands; }

}  // namespace scoria
