#include "server/config/glob.h"

#include <gtest/gtest.h>

#include <string>

namespace scoria {
namespace {

TEST(GlobTest, StarsAndQuestionMarksStandForBytes) {
  EXPECT_TRUE(GlobMatch("user:*:name", "user:1:x:name"));
  EXPECT_TRUE(GlobMatch("a**", "a"));
  EXPECT_TRUE(GlobMatch("*ab", "aaab"));
  EXPECT_TRUE(GlobMatch("a?c", std::string("a\0c", 3)));
  EXPECT_FALSE(GlobMatch("a?", "a"));
  EXPECT_FALSE(GlobMatch("*a", "ab"));
}

TEST(GlobTest, OnlyTheEmptyPatternMatchesEmptyText) {
  EXPECT_TRUE(GlobMatch("", ""));
  EXPECT_FALSE(GlobMatch("*", ""));
  EXPECT_FALSE(GlobMatch("", "a"));
}

TEST(GlobTest, SetsHaveRangesAndNegation) {
  EXPECT_TRUE(GlobMatch("[a-cx]", "b"));
  EXPECT_TRUE(GlobMatch("[a-cx]", "x"));
  EXPECT_FALSE(GlobMatch("[a-cx]", "-"));
  EXPECT_TRUE(GlobMatch("[^a-c]", "d"));
  EXPECT_FALSE(GlobMatch("[^a-c]", "a"));
}

TEST(GlobTest, OddSetsBehaveAsInRedis) {
  EXPECT_TRUE(GlobMatch("[c-a]", "b"));
  EXPECT_TRUE(GlobMatch("[ab", "b"));
  EXPECT_TRUE(GlobMatch("[a-]", "_"));
  EXPECT_TRUE(GlobMatch("[^", "x"));
  EXPECT_FALSE(GlobMatch("[", "["));
  EXPECT_FALSE(GlobMatch("[]]", "]"));
}

TEST(GlobTest, BackslashEscapes) {
  EXPECT_TRUE(GlobMatch("\\*", "*"));
  EXPECT_FALSE(GlobMatch("\\*", "a"));
  EXPECT_TRUE(GlobMatch("[\\]]", "]"));
  EXPECT_TRUE(GlobMatch("a\\", "a\\"));
}

TEST(GlobTest, IgnoresCaseOnlyOnRequest) {
  EXPECT_FALSE(GlobMatch("MAX[A-M]*", "maxmemory"));
  EXPECT_TRUE(GlobMatch("MAX[A-M]*", "maxmemory", true));
}

TEST(GlobTest, ManyStarsCostNeitherExponentialTimeNorStack) {
  std::string pattern;
  for (int i = 0; i < 100'000; ++i) pattern += "a*";
  EXPECT_FALSE(GlobMatch(pattern + "b", std::string(200'000, 'a')));
}

}  // namespace
}  // namespace scoria
