#include "server/resp/split_words.h"

#include <gtest/gtest.h>

namespace scoria {
namespace {

using Words = std::vector<std::string>;

TEST(SplitWordsTest, SplitsAtRunsOfWhiteSpace) {
  EXPECT_EQ(SplitWords("  SET\tk   v\r\n"), (Words{"SET", "k", "v"}));
  EXPECT_EQ(SplitWords(" \t"), Words{});
}

TEST(SplitWordsTest, QuotesKeepSpacesAndEmptyWords) {
  EXPECT_EQ(SplitWords(R"("a b" '' 'c "d"' "")"), (Words{"a b", "", "c \"d\"", ""}));
  EXPECT_EQ(SplitWords(R"(key="a b" c)"), (Words{"key=a b", "c"}));
}

TEST(SplitWordsTest, DoubleQuotesKnowEscapes) {
  EXPECT_EQ(SplitWords(R"("\n\r\t\b\a\\\"\q")"), Words{"\n\r\t\b\a\\\"q"});
  EXPECT_EQ(SplitWords(R"("\x00\xfF")"), Words{std::string("\0\xff", 2)});
  EXPECT_EQ(SplitWords(R"("\x4" "\xg1" "\x-1")"), (Words{"x4", "xg1", "x-1"}));
}

TEST(SplitWordsTest, BackslashesAreLiteralElsewhere) {
  EXPECT_EQ(SplitWords(R"(a\n 'b\n' 'it\'s')"), (Words{"a\\n", "b\\n", "it's"}));
}

TEST(SplitWordsTest, RefusesUnbalancedQuotes) {
  for (const char* line : {R"("a)", "'a", R"("a\")", R"("a\)", R"("a"b)", "'a''b'", R"(a")"}) {
    EXPECT_EQ(SplitWords(line), std::nullopt) << line;
  }
}

}  // namespace
}  // namespace scoria
