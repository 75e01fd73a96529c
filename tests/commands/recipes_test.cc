// Runs the transcripts of docs/recipes.md.
#include <gtest/gtest.h>

#include <cctype>
#include <cstdint>
#include <ostream>
#include <sstream>
#include <string>
#include <vector>

#include "tests/commands/command_test.h"
#include "tests/harness/files.h"

namespace scoria {
namespace {

struct Recipe {
  std::string name;
  std::vector<std::string> transcript;
};

void PrintTo(const Recipe& recipe, std::ostream* out) { *out << recipe.name; }

// Each heading starts a recipe, and all the code blocks under it are its transcript.
std::vector<Recipe> ReadRecipes() {
  std::vector<Recipe> recipes;
  std::istringstream page(harness::ReadFile(SCORIA_RECIPES_PATH));
  bool is_in_block = false;
  for (std::string line; std::getline(page, line);) {
    if (line.starts_with("```")) {
      is_in_block = !is_in_block;
    } else if (is_in_block) {
      recipes.at(recipes.size() - 1).transcript.push_back(line);
    } else if (line.starts_with("## ")) {
      std::string& name = recipes.emplace_back().name;
      for (const char letter : line.substr(3)) name += std::isalnum(letter) ? letter : '_';
    }
  }
  return recipes;
}

// A reply with its strings emptied.
std::string Shape(const std::string& reply) {
  std::string shape;
  bool is_in_string = false;
  for (const char letter : reply) {
    if (letter == '"') is_in_string = !is_in_string;
    if (!is_in_string) shape += letter;
  }
  return shape;
}

// The N of a remark "# N seconds later", or 0 for any other remark.
int64_t SecondsPassed(const std::string& remark) {
  return remark.ends_with(" seconds later") ? std::stoll(remark.substr(2)) : 0;
}

class RecipeTest : public CommandTest, public testing::WithParamInterface<Recipe> {};

TEST_P(RecipeTest, GivesTheRepliesOnThePage) {
  const std::vector<std::string>& lines = GetParam().transcript;
  ASSERT_FALSE(lines.empty());
  for (size_t next = 0; next < lines.size();) {
    const std::string& line = lines[next++];
    if (line.starts_with("# ")) {
      AdvanceMs(1000 * SecondsPassed(line));
      continue;
    }
    ASSERT_TRUE(line.starts_with("> ") && next < lines.size()) << "not a command with a reply: " << line;
    const std::string reply = Cli(line.substr(2));
    const std::string& expected = lines[next++];
    if (const size_t mark = expected.find("  # at random"); mark != std::string::npos) {
      ASSERT_EQ(Shape(reply), Shape(expected.substr(0, mark))) << line;
    } else {
      ASSERT_EQ(reply, expected) << line;
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Page, RecipeTest, testing::ValuesIn(ReadRecipes()), testing::PrintToStringParamName());

}  // namespace
}  // namespace scoria
