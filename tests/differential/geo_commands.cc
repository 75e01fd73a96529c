#include <algorithm>
#include <cmath>

#include "tests/differential/family.h"

namespace scoria::differential {
namespace geo_family {

struct Town {
  double longitude;
  double latitude;
};

// Places gather where the grid is awkward: at its centre, by the date line and near the poles.
constexpr Town kTowns[] = {{13.36, 38.11}, {0, 0}, {179.99, -16.5}, {-179.99, -16.5}, {25, 70}, {-60, -84.9}};

// One key is larger than a page.
std::string Key(Picker& p) { return p.Chance(5) ? p.AnyKey() : "places:" + p.OneOf({"0", "1", "large"}); }
std::string Target(Picker& p) { return "nearby:" + p.OneOf({"0", "1"}); }
std::string Member(Picker& p) { return "p" + std::to_string(p.Between(0, 15)); }
std::string Unit(Picker& p) { return p.OneOf({"m", "km", "KM", "mi", "ft"}); }
std::string Length(Picker& p) { return std::to_string(static_cast<double>(p.Magnitude(3'000'000)) / 100); }

// Up to about two degrees.
double Offset(Picker& p) { return std::ldexp(p.Between(-1'000'000, 1'000'000), -static_cast<int>(p.Between(19, 27))); }

Command Position(Picker& p) {
  const Town town = kTowns[p.Between(0, std::ssize(kTowns) - 1)];
  const double longitude = std::clamp(town.longitude + Offset(p), -180.0, 180.0);
  const double latitude = std::max(town.latitude + Offset(p), -85.05);
  return {std::to_string(longitude), p.Chance(1) ? "85.05112878" : std::to_string(latitude)};
}

Command Joined(Command front, const Command& back) {
  front.insert(front.end(), back.begin(), back.end());
  return front;
}

Command Add(Picker& p) {
  const Command add = p.WithOptions({"GEOADD", Key(p)}, 2, {{"NX"}, {"XX"}, {"CH"}, {"CH"}});
  return Picker::WithRepeated(add, p.Between(1, 6), [&] { return Joined(Position(p), {Member(p)}); });
}

Command AddMany(Picker& p) {
  return Picker::WithRepeated({"GEOADD", "places:large"}, 200,
                              [&] { return Joined(Position(p), {"q" + std::to_string(p.Between(0, 1499))}); });
}

// A score that no position gives still has a position.
Command AddScore(Picker& p) { return {"ZADD", "places:0", p.OneOf({p.Float(), p.Integer()}), Member(p)}; }

Command Distance(Picker& p) { return p.WithOptions({"GEODIST", Key(p), Member(p), Member(p)}, 1, {{Unit(p)}}); }

Command WithSearchOptions(Picker& p, const Command& search, std::vector<Command> options) {
  const std::string count = std::to_string(p.Magnitude(40));
  options.insert(options.end(), {{"ASC"}, {"DESC"}, {"COUNT", count}, {"COUNT", count, "ANY"}});
  return p.WithOptions(search, 4, options);
}

std::vector<Command> ReplyOptions() { return {{"WITHDIST"}, {"WITHCOORD"}, {"WITHHASH"}}; }

Command WithArea(Picker& p, const Command& search) {
  const Command centre = p.Chance(40) ? Command{"FROMMEMBER", Member(p)} : Joined({"FROMLONLAT"}, Position(p));
  const Command shape =
      p.Chance(50) ? Command{"BYRADIUS", Length(p), Unit(p)} : Command{"BYBOX", Length(p), Length(p), Unit(p)};
  return Joined(search, p.Chance(80) ? Joined(centre, shape) : Joined(shape, centre));
}

Command Search(Picker& p) { return WithSearchOptions(p, WithArea(p, {"GEOSEARCH", Key(p)}), ReplyOptions()); }

Command SearchStore(Picker& p) {
  return WithSearchOptions(p, WithArea(p, {"GEOSEARCHSTORE", Target(p), Key(p)}), {{"STOREDIST"}});
}

Command Radius(Picker& p) {
  const std::string suffix = p.OneOf({"", "", "_RO"});
  const Command centre = p.Chance(50) ? Command{"GEORADIUSBYMEMBER" + suffix, Key(p), Member(p)}
                                      : Joined({"GEORADIUS" + suffix, Key(p)}, Position(p));
  const std::vector<Command> stores = {{"STORE", Target(p)}, {"STOREDIST", Target(p)}, {"WITHDIST"}};
  return WithSearchOptions(p, Joined(centre, {Length(p), Unit(p)}), p.Chance(30) ? stores : ReplyOptions());
}

}  // namespace geo_family

Family GeoFamily() {
  using namespace geo_family;
  std::vector<Generator> generators = {
      {30, Add},      {3, AddMany}, {2, AddScore},     {12, Form("GEOPOS|GEOHASH", {Key, Member, Member})},
      {10, Distance}, {40, Search}, {12, SearchStore}, {30, Radius},
  };
  return {.generators = std::move(generators)};
}

}  // namespace scoria::differential
