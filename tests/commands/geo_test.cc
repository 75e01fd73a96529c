#include <fmt/format.h>

#include "tests/commands/data_test.h"

namespace scoria {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsSupersetOf;
using testing::SizeIs;

class GeoTest : public DataTest {
 protected:
  void AddSicily() {
    ASSERT_EQ(Cli("GEOADD s 13.361389 38.115556 Palermo 15.087269 37.502669 Catania "
                  "12.758489 38.788135 west 17.241510 38.788135 east"),
              Integer(4));
  }

  // p0, p1 and so on run north from the equator, about 111 m apart.
  void AddMeridian(int places) {
    for (int first = 0; first < places; first += 500) {
      Words command = {"GEOADD", "line"};
      for (int i = first; i < first + 500; ++i)
        command.insert(command.end(), {"10", fmt::format("{}e-3", i), fmt::format("p{}", i)});
      ASSERT_EQ(Cli(command), Integer(500));
    }
  }
};

TEST_F(GeoTest, ScoresPositionsHashesAndDistancesAreThoseOfRedis) {
  AddSicily();
  Crash();
  EXPECT_EQ(Cli("ZSCORE s Palermo"), R"("3479099956230698")");
  EXPECT_EQ(Cli("GEOPOS s Palermo x"), R"([["13.36138933897018433", "38.11555639549629859"], (nil)])");
  EXPECT_EQ(Cli("GEOHASH s Palermo Catania x"), R"(["sqc8b49rny0", "sqdtr74hyu0", (nil)])");
  EXPECT_EQ(Cli("GEODIST s Palermo Catania"), R"("166274.1516")");
  EXPECT_EQ(Cli("GEODIST s Palermo Catania MI"), R"("103.3182")");
  EXPECT_EQ(Cli("GEODIST s Palermo x"), "(nil)");
}

TEST_F(GeoTest, GeoAddObeysItsConditions) {
  EXPECT_EQ(Cli("GEOADD s XX 1 1 a"), Integer(0));
  EXPECT_EQ(Cli("EXISTS s"), Integer(0));
  EXPECT_EQ(Cli("GEOADD s 1 1 a"), Integer(1));
  EXPECT_EQ(Cli("GEOADD s NX CH 2 2 a 1 1 b"), Integer(1));
  EXPECT_EQ(Cli("GEODIST s a b"), R"("0.0000")");
  EXPECT_EQ(Cli("GEOADD s XX CH 2 2 a 1 1 b 3 3 c"), Integer(1));
  EXPECT_EQ(Cli("GEOADD s 3 3 a"), Integer(0));
}

TEST_F(GeoTest, SearchesFindOrderAndDescribePlaces) {
  AddSicily();
  EXPECT_THAT(Strings("GEORADIUS s 15 37 200 km"), ElementsAre("Palermo", "Catania"));
  EXPECT_THAT(Strings("GEORADIUS_RO s 15 37 200 km COUNT 1"), ElementsAre("Catania"));
  EXPECT_THAT(Strings("GEOSEARCH s FROMLONLAT 15 37 BYBOX 400 400 km ASC WITHDIST"),
              ElementsAre("Catania", "56.4413", "Palermo", "190.4424", "east", "279.7403", "west", "279.7405"));
  EXPECT_THAT(Strings("GEOSEARCH s FROMLONLAT 15 37 BYBOX 400 400 km COUNT 1 ANY"), ElementsAre("Palermo"));
  EXPECT_THAT(Strings("GEOSEARCH s FROMMEMBER west BYRADIUS 1000 km DESC COUNT 2"), ElementsAre("east", "Catania"));
  EXPECT_EQ(Cli("GEORADIUSBYMEMBER_RO s Palermo 1 m WITHCOORD WITHHASH WITHDIST"),
            R"([["Palermo", "0.0000", (integer) 3479099956230698, ["13.36138933897018433", "38.11555639549629859"]]])");
  EXPECT_EQ(Cli("GEORADIUSBYMEMBER nothing x 1 m"), "[]");
}

TEST_F(GeoTest, AnAreaMayCrossTheDateLine) {
  EXPECT_EQ(Cli("GEOADD s 179.99 0 before -179.98 0 after 0 0 far"), Integer(3));
  EXPECT_THAT(Strings("GEOSEARCH s FROMMEMBER before BYRADIUS 5 km ASC"), ElementsAre("before", "after"));
  EXPECT_THAT(Strings("GEOSEARCH s FROMMEMBER after BYRADIUS inf km ASC"), ElementsAre("after", "before", "far"));
}

TEST_F(GeoTest, AStoredResultReplacesItsTargetEvenIfThatIsTheSource) {
  AddSicily();
  EXPECT_EQ(Cli("SET d v EX 100"), "OK");
  EXPECT_EQ(Cli("GEOSEARCHSTORE d s FROMLONLAT 15 37 BYRADIUS 200 km STOREDIST"), Integer(2));
  EXPECT_EQ(Cli("GEORADIUSBYMEMBER s Palermo 100 km STORE s"), Integer(2));
  Crash();
  EXPECT_EQ(Cli("TTL d"), Integer(-1));
  EXPECT_EQ(Cli("ZSCORE d Catania"), R"("56.4412578701582")");
  EXPECT_THAT(Strings("GEOHASH s Palermo"), ElementsAre("sqc8b49rny0"));
  EXPECT_EQ(Cli("ZCARD s"), Integer(2));
  EXPECT_EQ(Cli("GEORADIUS s 0 0 1 m STOREDIST d"), Integer(0));
  EXPECT_EQ(Cli("EXISTS d"), Integer(0));
}

TEST_F(GeoTest, BadRequestsChangeNothing) {
  AddSicily();
  EXPECT_EQ(Cli("SET text v"), "OK");
  EXPECT_EQ(Cli("GEOADD s 1 1 a 1 86 b"), "(error) ERR invalid longitude,latitude pair 1.000000,86.000000");
  EXPECT_EQ(Cli("GEOADD s 1 nan a"), "(error) ERR value is not a valid float");
  EXPECT_EQ(Cli("GEOADD s NX XX 1 1 a"), kSyntaxReply);
  EXPECT_EQ(Cli("GEOADD text 1 1 a"), kWrongTypeReply);
  EXPECT_THAT(Cli("GEODIST s a b yd"), HasSubstr("unsupported unit"));
  EXPECT_EQ(Cli("GEORADIUS s 0 0 -1 m STORE s"), "(error) ERR radius cannot be negative");
  EXPECT_EQ(Cli("GEORADIUS s 0 0 1 m COUNT 0"), "(error) ERR COUNT must be > 0");
  EXPECT_EQ(Cli("GEORADIUS s 0 0 1 m ANY"), "(error) ERR the ANY argument requires COUNT argument");
  EXPECT_THAT(Cli("GEORADIUS s 0 0 1 m STORE s WITHDIST"), HasSubstr("STORE option in GEORADIUS is not compatible"));
  EXPECT_EQ(Cli("GEORADIUS_RO s 0 0 1 m STORE s"), kSyntaxReply);
  EXPECT_EQ(Cli("GEORADIUSBYMEMBER s x 1 m STORE s"), "(error) ERR could not decode requested zset member");
  EXPECT_EQ(Cli("GEOSEARCH s FROMLONLAT 0 0 BYRADIUS 1 m BYBOX 1 1 m"), kSyntaxReply);
  EXPECT_THAT(Cli("GEOSEARCH s FROMLONLAT 0 0 COUNT 1"), HasSubstr("exactly one of BYRADIUS and BYBOX"));
  EXPECT_EQ(Cli("ZCARD s"), Integer(4));
}

TEST_F(GeoTest, ASmallAreaOfALargeSetTakesFewReads) {
  AddMeridian(20'000);
  EXPECT_LE(ColdReads("GEOSEARCH line FROMMEMBER p7000 BYRADIUS 150 m COUNT 1", R"(["p7000"])"), 10);
  EXPECT_EQ(Strings("GEOSEARCH line FROMMEMBER p0 BYRADIUS 3000 km ASC"), Numbered("p", 0, 20'000));
  EXPECT_EQ(Cli("GEOSEARCHSTORE near line FROMMEMBER p0 BYRADIUS 3000 km COUNT 9223372036854775807"), Integer(20'000));
  EXPECT_THAT(Strings("GEOSEARCH near FROMMEMBER p7000 BYBOX 1 1 km"), SizeIs(9));
}

TEST_F(GeoTest, TargetsCountAsKeys) {
  EXPECT_EQ(Cli("COMMAND GETKEYS GEOSEARCHSTORE d s FROMMEMBER a BYRADIUS 1 m"), R"(["d", "s"])");
  EXPECT_EQ(Cli("COMMAND GETKEYS GEORADIUS s 1 2 3 m"), R"(["s"])");
  EXPECT_EQ(Cli("COMMAND GETKEYS GEORADIUS s 1 2 3 m STOREDIST a STORE b"), R"(["s", "b", "a"])");
  EXPECT_THAT(Strings("COMMAND INFO georadius"), IsSupersetOf({"movablekeys", "STORE", "STOREDIST"}));
  EXPECT_EQ(Cli("COMMAND GETKEYS GEORADIUS s 1 2 3 m ASC storedist d"), R"(["s", "d"])");
  EXPECT_EQ(Cli("COMMAND GETKEYS GEORADIUSBYMEMBER s store 3 m STORE d"), R"(["s", "d"])");
}

}  // namespace
}  // namespace scoria
