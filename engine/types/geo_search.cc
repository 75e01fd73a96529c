#include "engine/types/geo_search.h"

#include "encoding/values/score_entry.h"

namespace scoria {
namespace {

using encoding::ScoreEntry;

// The trigonometry for one place.
constexpr size_t kWorkForPlace = 256;

using PlaceVisitor = absl::FunctionRef<Status(std::string_view member, double score, double metres)>;

Status VisitInside(Transaction& txn, ZSet& places, const GeoArea& area, int64_t limit, PlaceVisitor visit) {
  const auto visit_if_inside = [&](std::string_view member, double score) -> Result<bool> {
    SCORIA_TRY(txn.Spend(kWorkForPlace));
    const std::optional<double> metres = area.DistanceIfInside(encoding::PointOfGeoScore(score));
    if (!metres) return true;
    SCORIA_TRY(visit(member, score, *metres));
    return --limit > 0;
  };
  for (const encoding::GeoCell& cell : area.CoveringCells()) {
    SCORIA_ASSIGN(const RankRange ranks,
                  places.RanksOfScores({cell.FirstScore()}, {.score = cell.EndScore(), .is_excluded = true}));
    SCORIA_TRY(places.VisitWhile(ranks, Direction::kForward, visit_if_inside));
    if (limit == 0) break;
  }
  return Status::Ok();
}

}  // namespace

Result<int64_t> GeoSearch::Run(Transaction& txn, ZSet& places, Visitor visit) const {
  int64_t visited = 0;
  if (!places.exists()) return visited;
  const auto report = [&](std::string_view member, double score, double metres) {
    ++visited;
    return visit({member, score, metres / area.metres_per_unit});
  };
  const int64_t wanted = count.value_or(INT64_MAX);
  const int64_t limit = takes_any ? wanted : INT64_MAX;
  if (!order && (takes_any || !count)) {
    SCORIA_TRY(VisitInside(txn, places, area, limit, report));
    return visited;
  }
  Sorter sorter(txn, order.value_or(Sorter::Order::kAscending), {0, wanted});
  SCORIA_TRY(VisitInside(txn, places, area, limit, [&](std::string_view member, double score, double metres) {
    return sorter.Add(ScoreEntry(metres), ScoreEntry(score, member));
  }));
  SCORIA_TRY(sorter.Finish([&](std::string_view metres, std::string_view place) {
    return report(encoding::MemberOfEntry(place), encoding::ScoreOfEntry(place), encoding::ScoreOfEntry(metres));
  }));
  return visited;
}

}  // namespace scoria
