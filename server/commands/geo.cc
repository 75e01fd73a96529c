#include <absl/container/inlined_vector.h>
#include <fmt/format.h>

#include <cmath>
#include <optional>
#include <string>
#include <utility>

#include "engine/types/geo_search.h"
#include "engine/types/numbers.h"
#include "server/command/arg_cursor.h"
#include "server/commands/data_commands.h"
#include "server/resp/reply_writer.h"

namespace scoria {
namespace {

constexpr std::pair<std::string_view, double> kMetresPerUnit[] = {
    {"m", 1}, {"km", 1000}, {"ft", 0.3048}, {"mi", 1609.34}};

double ReadDistanceUnit(ArgCursor& args) {
  for (const auto& [unit, metres] : kMetresPerUnit) {
    if (args.Take(unit)) return metres;
  }
  args.Fail(Status::Invalid("unsupported unit provided. please use M, KM, FT, MI"));
  return 1;
}

Result<GeoPoint> ReadPoint(ArgCursor& args) {
  const GeoPoint point = {args.Double(), args.Double()};
  SCORIA_TRY(args.status());
  if (encoding::IsOnMap(point)) return point;
  return Status::Invalid(fmt::format("invalid longitude,latitude pair {:f},{:f}", point.longitude, point.latitude));
}

Result<std::optional<GeoPoint>> PointOfMember(ZSet& places, std::string_view member) {
  SCORIA_ASSIGN(const std::optional<double> score, places.ScoreOf(member));
  if (!score) return std::nullopt;
  return encoding::PointOfGeoScore(*score);
}

Status ReplyWithPoint(Transaction& txn, GeoPoint point, ReplyWriter& reply) {
  constexpr size_t kWorkForDigits = 2048;
  reply.Array(2);
  reply.Decimal(FormatLongDouble(point.longitude));
  reply.Decimal(FormatLongDouble(point.latitude));
  return txn.Spend(kWorkForDigits);
}

// Redis rounds the scaled number, which now and then gives another last digit than printf would.
void ReplyWithDistance(double distance, ReplyWriter& reply) {
  constexpr int64_t kScale = 10'000;
  const int64_t scaled = std::llrint(distance * kScale);
  reply.Bulk(fmt::format("{}.{:04}", scaled / kScale, scaled % kScale));
}

// GEOADD key [NX | XX] [CH] longitude latitude member [longitude latitude member ...]
Status GeoAdd(ArgCursor& args, Transaction& txn, ReplyWriter& reply) {
  const std::string_view name = args.String();
  PutRules rules;
  bool counts_moves = false;
  while (true) {
    if (args.Take("nx")) {
      rules.only_new = true;
    } else if (args.Take("xx")) {
      rules.only_existing = true;
    } else if (args.Take("ch")) {
      counts_moves = true;
    } else {
      break;
    }
  }
  if (args.done() || args.remaining() % 3 != 0 || (rules.only_new && rules.only_existing)) return Error::kSyntax;
  SCORIA_TRY(txn.Spend(64 * args.remaining()));
  absl::InlinedVector<std::pair<std::string_view, double>, 4> additions;
  while (!args.done()) {
    SCORIA_ASSIGN(const GeoPoint point, ReadPoint(args));
    additions.emplace_back(args.String(), encoding::GeoScore(point));
  }

  SCORIA_ASSIGN(ZSet places, ZSet::Open(txn, name));
  int64_t added = 0;
  int64_t moved = 0;
  for (const auto& [member, score] : additions) {
    SCORIA_ASSIGN(const PutOutcome outcome, places.Put(member, score, rules));
    if (outcome.kind == PutOutcome::kAdded) ++added;
    if (outcome.kind == PutOutcome::kUpdated) ++moved;
  }
  if (added + moved > 0) places.key().Notify(kZSetEvent, "zadd");
  reply.Integer(counts_moves ? added + moved : added);
  return Status::Ok();
}

// GEOPOS key [member ...]
Status GeoPos(ArgCursor& args, Transaction& txn, ReplyWriter& reply) {
  SCORIA_ASSIGN(ZSet places, ZSet::Open(txn, args.String()));
  reply.Array(args.remaining());
  for (const std::string_view member : args.Rest()) {
    SCORIA_ASSIGN(const std::optional<GeoPoint> point, PointOfMember(places, member));
    if (point) {
      SCORIA_TRY(ReplyWithPoint(txn, *point, reply));
    } else {
      reply.NullArray();
    }
  }
  return Status::Ok();
}

// GEOHASH key [member ...]
Status GeoHash(ArgCursor& args, Transaction& txn, ReplyWriter& reply) {
  SCORIA_ASSIGN(ZSet places, ZSet::Open(txn, args.String()));
  reply.Array(args.remaining());
  for (const std::string_view member : args.Rest()) {
    SCORIA_ASSIGN(const std::optional<GeoPoint> point, PointOfMember(places, member));
    if (point) {
      reply.Bulk(encoding::GeohashText(*point));
    } else {
      reply.Null();
    }
  }
  return Status::Ok();
}

// GEODIST key member member [M | KM | FT | MI]
Status GeoDist(ArgCursor& args, Transaction& txn, ReplyWriter& reply) {
  const std::string_view name = args.String();
  const Args members = args.Strings(2);
  const double metres_per_unit = args.remaining() == 1 ? ReadDistanceUnit(args) : 1;
  SCORIA_TRY(args.Finish());
  SCORIA_ASSIGN(ZSet places, ZSet::Open(txn, name));
  SCORIA_ASSIGN(const std::optional<GeoPoint> from, PointOfMember(places, members[0]));
  SCORIA_ASSIGN(const std::optional<GeoPoint> to, PointOfMember(places, members[1]));
  if (from && to) {
    ReplyWithDistance(MetresBetween(*from, *to) / metres_per_unit, reply);
  } else {
    reply.Null();
  }
  return Status::Ok();
}

// One of the six searching commands. Each reads its fixed words with the Read calls, then ends with Finish.
class SearchRequest {
 public:
  // Which options it takes besides those that all do.
  enum class Syntax { kRadius, kRadiusReadOnly, kSearch, kSearchStore };

  SearchRequest(Syntax syntax, ArgCursor& args, ZSet& places, std::optional<std::string_view> target = std::nullopt)
      : syntax_(syntax), args_(args), places_(places), target_(target) {}

  // longitude latitude
  Status ReadCentrePoint() {
    centre_ = Centre::kPoint;
    SCORIA_ASSIGN(search_.area.centre, ReadPoint(args_));
    return Status::Ok();
  }

  // member
  Status ReadCentreMember() {
    centre_ = Centre::kMember;
    SCORIA_ASSIGN(const std::optional<GeoPoint> point, PointOfMember(places_, args_.String()));
    if (!point && places_.exists()) return Status::Invalid("could not decode requested zset member");
    search_.area.centre = point.value_or(GeoPoint());
    return Status::Ok();
  }

  // radius unit
  Status ReadCircle() {
    const double radius = args_.Double("need numeric radius");
    if (radius < 0) args_.Fail(Status::Invalid("radius cannot be negative"));
    return ReadUnitOf(GeoArea::Shape::kCircle, radius, radius);
  }

  Status Finish(Transaction& txn, ReplyWriter& reply) {
    while (!args_.done()) SCORIA_TRY(ReadOption());
    SCORIA_TRY(CheckOptions());
    return target_ ? Store(txn, *target_, reply) : Answer(txn, reply);
  }

 private:
  enum class Centre { kUnknown, kPoint, kMember };

  bool names_area_by_options() const { return syntax_ == Syntax::kSearch || syntax_ == Syntax::kSearchStore; }
  int detail_count() const { return (with_distance_ ? 1 : 0) + (with_score_ ? 1 : 0) + (with_point_ ? 1 : 0); }

  // width height unit
  Status ReadBox() {
    const double width = args_.Double("need numeric width");
    const double height = args_.Double("need numeric height");
    if (width < 0 || height < 0) args_.Fail(Status::Invalid("height or width cannot be negative"));
    return ReadUnitOf(GeoArea::Shape::kBox, width / 2, height / 2);
  }

  Status ReadUnitOf(GeoArea::Shape shape, double half_width, double half_height) {
    shape_ = shape;
    search_.area = {search_.area.centre, shape, half_width, half_height, ReadDistanceUnit(args_)};
    return args_.status();
  }

  Status ReadOption() {
    if (args_.Take("withdist")) {
      with_distance_ = true;
    } else if (args_.Take("withhash")) {
      with_score_ = true;
    } else if (args_.Take("withcoord")) {
      with_point_ = true;
    } else if (args_.Take("any")) {
      search_.takes_any = true;
    } else if (args_.Take("asc")) {
      search_.order = Sorter::Order::kAscending;
    } else if (args_.Take("desc")) {
      search_.order = Sorter::Order::kDescending;
    } else if (args_.Take("count")) {
      search_.count = args_.Integer();
      if (search_.count <= 0) args_.Fail(Status::Invalid("COUNT must be > 0"));
    } else if (syntax_ == Syntax::kSearchStore && args_.Take("storedist")) {
      stores_distance_ = true;
    } else {
      return names_area_by_options() ? ReadAreaOption() : ReadStoreOption();
    }
    return args_.status();
  }

  Status ReadAreaOption() {
    const size_t words = args_.remaining();
    if (centre_ != Centre::kPoint && words > 1 && args_.Take("frommember")) return ReadCentreMember();
    if (centre_ != Centre::kMember && words > 2 && args_.Take("fromlonlat")) return ReadCentrePoint();
    if (shape_ != GeoArea::Shape::kBox && words > 2 && args_.Take("byradius")) return ReadCircle();
    if (shape_ != GeoArea::Shape::kCircle && words > 3 && args_.Take("bybox")) return ReadBox();
    return Error::kSyntax;
  }

  Status ReadStoreOption() {
    stores_distance_ = args_.Take("storedist");
    if (syntax_ != Syntax::kRadius || (!stores_distance_ && !args_.Take("store"))) return Error::kSyntax;
    target_ = args_.String();
    return args_.status();
  }

  Status CheckOptions() const {
    if (target_ && detail_count() > 0) {
      return Status::Invalid(fmt::format("{} is not compatible with WITHDIST, WITHHASH and WITHCOORD options",
                                         syntax_ == Syntax::kRadius ? "STORE option in GEORADIUS" : "GEOSEARCHSTORE"));
    }
    if (names_area_by_options() && (centre_ == Centre::kUnknown || !shape_)) {
      return Status::Invalid(fmt::format(
          "exactly one of {} can be specified for {}",
          centre_ == Centre::kUnknown ? "FROMMEMBER or FROMLONLAT" : "BYRADIUS and BYBOX", args_.words().front()));
    }
    if (search_.takes_any && !search_.count) return Status::Invalid("the ANY argument requires COUNT argument");
    return Status::Ok();
  }

  Status Answer(Transaction& txn, ReplyWriter& reply) {
    const auto write = [&](const GeoMatch& match) {
      if (detail_count() > 0) reply.Array(1 + detail_count());
      reply.Bulk(match.member);
      if (with_distance_) ReplyWithDistance(match.distance, reply);
      if (with_score_) reply.Integer(static_cast<int64_t>(match.score));
      return with_point_ ? ReplyWithPoint(txn, encoding::PointOfGeoScore(match.score), reply) : Status::Ok();
    };
    const uint64_t mark = reply.Mark();
    SCORIA_ASSIGN(const int64_t found, search_.Run(txn, places_, write));
    reply.InsertAt(mark, [&](ReplyWriter& front) { front.Array(found); });
    return Status::Ok();
  }

  Status Store(Transaction& txn, std::string_view name, ReplyWriter& reply) {
    txn.ReportMisses(false);
    SCORIA_ASSIGN(Key* const target, txn.Open(name));
    ZSet stored = ZSet::Scratch(txn);
    const auto add = [&](const GeoMatch& match) {
      return stored.Add(match.member, stores_distance_ ? match.distance : match.score);
    };
    SCORIA_ASSIGN(const int64_t found, search_.Run(txn, places_, add));
    stored.key().StoreIn(*target, kZSetEvent, syntax_ == Syntax::kSearchStore ? "geosearchstore" : "georadiusstore");
    reply.Integer(found);
    return Status::Ok();
  }

  const Syntax syntax_;
  ArgCursor& args_;
  ZSet& places_;
  std::optional<std::string_view> target_;
  GeoSearch search_;
  Centre centre_ = Centre::kUnknown;
  std::optional<GeoArea::Shape> shape_;
  bool with_distance_ = false;
  bool with_score_ = false;
  bool with_point_ = false;
  bool stores_distance_ = false;
};

using Syntax = SearchRequest::Syntax;

// GEORADIUS | GEORADIUS_RO key longitude latitude radius unit [option ...]
template <Syntax Kind>
Status GeoRadius(ArgCursor& args, Transaction& txn, ReplyWriter& reply) {
  txn.ReportMisses(true);
  SCORIA_ASSIGN(ZSet places, ZSet::Open(txn, args.String()));
  SearchRequest request(Kind, args, places);
  SCORIA_TRY(request.ReadCentrePoint());
  SCORIA_TRY(request.ReadCircle());
  return request.Finish(txn, reply);
}

// GEORADIUSBYMEMBER | GEORADIUSBYMEMBER_RO key member radius unit [option ...]
template <Syntax Kind>
Status GeoRadiusByMember(ArgCursor& args, Transaction& txn, ReplyWriter& reply) {
  txn.ReportMisses(true);
  SCORIA_ASSIGN(ZSet places, ZSet::Open(txn, args.String()));
  SearchRequest request(Kind, args, places);
  SCORIA_TRY(request.ReadCentreMember());
  if (places.exists()) {
    SCORIA_TRY(request.ReadCircle());
  } else {
    args.Strings(2);  // Redis does not judge them.
  }
  return request.Finish(txn, reply);
}

// GEOSEARCH key FROMMEMBER member | FROMLONLAT longitude latitude BYRADIUS radius unit | BYBOX width height unit
//   [ASC | DESC] [COUNT count [ANY]] [WITHCOORD] [WITHDIST] [WITHHASH]
Status GeoSearchArea(ArgCursor& args, Transaction& txn, ReplyWriter& reply) {
  SCORIA_ASSIGN(ZSet places, ZSet::Open(txn, args.String()));
  return SearchRequest(Syntax::kSearch, args, places).Finish(txn, reply);
}

// GEOSEARCHSTORE target key, then as above with [STOREDIST] in place of the WITH options
Status GeoSearchStore(ArgCursor& args, Transaction& txn, ReplyWriter& reply) {
  const std::string_view target = args.String();
  txn.ReportMisses(true);
  SCORIA_ASSIGN(ZSet places, ZSet::Open(txn, args.String()));
  return SearchRequest(Syntax::kSearchStore, args, places, target).Finish(txn, reply);
}

constexpr std::string_view kSearchCost = "O(log n + m) for m places in the cells around the area; O(m log m) if sorted";

constexpr Command kGeoCommands[] = {
    {.name = "geoadd",
     .arity = -5,
     .flags = kWrite | kDenyOom,
     .keys = KeyAt(1),
     .run = GeoAdd,
     .summary = "Adds places to a sorted set, or moves them.",
     .cost = "O(log n) for each place given"},
    {.name = "geopos",
     .arity = -2,
     .flags = kReadOnly,
     .keys = KeyAt(1),
     .run = GeoPos,
     .summary = "Gives the longitudes and latitudes of places.",
     .cost = "O(1) for each place given"},
    {.name = "geohash",
     .arity = -2,
     .flags = kReadOnly,
     .keys = KeyAt(1),
     .run = GeoHash,
     .summary = "Gives the standard geohashes of places.",
     .cost = "O(1) for each place given"},
    {.name = "geodist",
     .arity = -4,
     .flags = kReadOnly,
     .keys = KeyAt(1),
     .run = GeoDist,
     .summary = "Measures the distance between two places.",
     .cost = "O(1)"},
    {.name = "geosearch",
     .arity = -7,
     .flags = kReadOnly,
     .keys = KeyAt(1),
     .run = GeoSearchArea,
     .summary = "Finds the places within a circle or a box.",
     .cost = kSearchCost},
    {.name = "geosearchstore",
     .arity = -8,
     .flags = kWrite | kDenyOom,
     .keys = KeysFrom(1, 2),
     .run = GeoSearchStore,
     .summary = "Stores the places within a circle or a box, or their distances, as a sorted set.",
     .cost = "That of GEOSEARCH, plus O(log m) for each place stored"},
    {.name = "georadius",
     .arity = -6,
     .flags = kWrite | kDenyOom,
     .keys = KeyAndStoreOption(6, /*has_store_dist=*/true),
     .run = GeoRadius<Syntax::kRadius>,
     .summary = "Finds or stores the places within a distance of a point.",
     .cost = kSearchCost},
    {.name = "georadius_ro",
     .arity = -6,
     .flags = kReadOnly,
     .keys = KeyAt(1),
     .run = GeoRadius<Syntax::kRadiusReadOnly>,
     .summary = "Finds the places within a distance of a point.",
     .cost = kSearchCost},
    {.name = "georadiusbymember",
     .arity = -5,
     .flags = kWrite | kDenyOom,
     .keys = KeyAndStoreOption(5, /*has_store_dist=*/true),
     .run = GeoRadiusByMember<Syntax::kRadius>,
     .summary = "Finds or stores the places within a distance of another.",
     .cost = kSearchCost},
    {.name = "georadiusbymember_ro",
     .arity = -5,
     .flags = kReadOnly,
     .keys = KeyAt(1),
     .run = GeoRadiusByMember<Syntax::kRadiusReadOnly>,
     .summary = "Finds the places within a distance of another.",
     .cost = kSearchCost},
};

}  // namespace

std::span<const Command> GeoCommands() { return kGeoCommands; }

}  // namespace scoria
