#include "server/resp/request_parser.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <random>

namespace scoria {
namespace {

using Outcome = RequestParser::Outcome;
using Words = std::vector<std::string>;

struct Parsed {
  std::vector<Words> requests;
  std::string error;

  bool operator==(const Parsed&) const = default;
};

// Delivers `stream` in pieces, at a new address each time and with nothing after it, so a sanitizer sees any overrun.
template <typename NextPieceSize>
Parsed ParseInPieces(std::string_view stream, const RequestLimits& limits, NextPieceSize next_piece_size) {
  RequestParser parser;
  Parsed parsed;
  size_t start = 0;
  size_t promised_bytes = 0;
  for (size_t end = 0; end < stream.size();) {
    end = std::min(stream.size(), end + next_piece_size());
    while (true) {
      const std::vector<char> input(stream.begin() + start, stream.begin() + end);
      const Outcome outcome = parser.Parse({input.data(), input.size()}, limits);
      if (outcome == Outcome::kError) {
        parsed.error = parser.error();
        return parsed;
      }
      if (outcome == Outcome::kIncomplete) {
        promised_bytes = parser.needed_bytes();
        EXPECT_GT(promised_bytes, input.size());
        break;
      }
      EXPECT_GE(parser.consumed(), std::exchange(promised_bytes, 0));
      parsed.requests.emplace_back(parser.words().begin(), parser.words().end());
      start += parser.consumed();
    }
  }
  return parsed;
}

Parsed ParseWhole(std::string_view stream, const RequestLimits& limits = {}) {
  return ParseInPieces(stream, limits, [&] { return stream.size(); });
}

std::string ErrorOf(std::string_view stream, const RequestLimits& limits = {}) {
  return ParseWhole(stream, limits).error;
}

std::string Encode(const Words& words) {
  std::string request = "*" + std::to_string(words.size()) + "\r\n";
  for (const std::string& word : words) request += "$" + std::to_string(word.size()) + "\r\n" + word + "\r\n";
  return request;
}

constexpr std::string_view kTrickyBytes = "*$\r\n-019a \"";

Words RandomWords(std::mt19937& random) {
  Words words(random() % 6);
  for (std::string& word : words) {
    word.resize(random() % 4 == 0 ? random() % 200 : random() % 4);
    for (char& byte : word) byte = kTrickyBytes[random() % kTrickyBytes.size()];
  }
  return words;
}

TEST(RequestParserTest, ReadsPipelinedArraysAndInlineCommands) {
  EXPECT_EQ(ParseWhole("*2\r\n$3\r\nGET\r\n$0\r\n\r\nSET k \"a b\"\r\nPING\n"),
            (Parsed{{{"GET", ""}, {"SET", "k", "a b"}, {"PING"}}}));
}

TEST(RequestParserTest, EmptyRequestsHaveNoWords) {
  EXPECT_EQ(ParseWhole("*0\r\n*-10\r\n\r\n  \n"), (Parsed{std::vector<Words>(4)}));
}

TEST(RequestParserTest, WordsPointIntoTheInput) {
  constexpr std::string_view kInput = "*1\r\n$4\r\nPING\r\n";
  RequestParser parser;
  ASSERT_EQ(parser.Parse(kInput, {}), Outcome::kComplete);
  EXPECT_EQ(parser.words()[0].data(), kInput.data() + 8);
}

TEST(RequestParserTest, TellsHowMuchALongWordNeeds) {
  RequestParser parser;
  ASSERT_EQ(parser.Parse("*1\r\n$1000\r\nab", {}), Outcome::kIncomplete);
  EXPECT_EQ(parser.needed_bytes(), 11U + 1000 + 2);
}

TEST(RequestParserTest, ResetAbandonsAnUnfinishedRequest) {
  RequestParser parser;
  ASSERT_EQ(parser.Parse("*2\r\n$1000\r\nab", {}), Outcome::kIncomplete);
  parser.Reset();
  ASSERT_EQ(parser.Parse("*1\r\n$1\r\na\r\n", {}), Outcome::kComplete);
  EXPECT_EQ(parser.words().size(), 1U);
}

TEST(RequestParserTest, RefusesBadLengthsInRedisWords) {
  for (const char* input :
       {"*x\r\n", "*\r\n", "*01\r\n", "*+1\r\n", "*2147483648\r\n", "*99999999999999999999999\r\n"}) {
    EXPECT_EQ(ErrorOf(input), "Protocol error: invalid multibulk length") << input;
  }
  for (const char* input : {"*1\r\n$-1\r\n", "*1\r\n$\r\n", "*1\r\n$01\r\na\r\n", "*1\r\n$536870913\r\n"}) {
    EXPECT_EQ(ErrorOf(input), "Protocol error: invalid bulk length") << input;
  }
  EXPECT_EQ(ErrorOf("*1\r\n$536870912\r\n"), "");
  EXPECT_EQ(ErrorOf("*1\r\n:1\r\n"), "Protocol error: expected '$', got ':'");
  EXPECT_EQ(ErrorOf("SET k \"v\r\n"), "Protocol error: unbalanced quotes in request");
}

TEST(RequestParserTest, RefusesEndlessLines) {
  const std::string digits(64 << 10, '1');
  EXPECT_EQ(ParseWhole(digits + "\n"), (Parsed{{{digits}}}));
  EXPECT_EQ(ErrorOf("a" + digits), "Protocol error: too big inline request");
  EXPECT_EQ(ErrorOf("*" + digits), "Protocol error: too big mbulk count string");
  EXPECT_EQ(ErrorOf("*1\r\n$" + digits), "Protocol error: too big bulk count string");
}

TEST(RequestParserTest, StrangersGetSmallLimits) {
  const RequestLimits stranger{.authenticated = false};
  const Words largest(10, std::string(16384, 'x'));
  EXPECT_EQ(ParseWhole(Encode(largest), stranger), (Parsed{{largest}}));
  EXPECT_EQ(ErrorOf("*11\r\n", stranger), "Protocol error: unauthenticated multibulk length");
  EXPECT_EQ(ErrorOf("*1\r\n$16385\r\n", stranger), "Protocol error: unauthenticated bulk length");
}

TEST(RequestParserTest, RefusesAnOversizedRequestAsSoonAsItIsAnnounced) {
  const RequestLimits limits{.max_request_bytes = 1000};
  const std::string refusal = "Protocol error: request is larger than 1000 bytes, the most that the settings allow";
  EXPECT_EQ(ErrorOf("*1\r\n$1000\r\n", limits), refusal);
  EXPECT_EQ(ErrorOf("*100\r\n", limits), refusal);
  EXPECT_EQ(ErrorOf(Encode({std::string(500, 'a'), std::string(500, 'b')}), limits), refusal);
  EXPECT_EQ(ErrorOf(Encode({std::string(900, 'a')}), limits), "");
}

TEST(RequestParserTest, StopsBeforeTheBodyOfAnHttpRequest) {
  const std::string refusal = "Protocol error: this port does not speak HTTP";
  EXPECT_EQ(ParseWhole("POST / HTTP/1.1\r\n\r\nFLUSHALL\r\n"), (Parsed{{}, refusal}));
  EXPECT_EQ(ParseWhole("PUT / HTTP/1.1\r\nHost: localhost\r\n\r\nFLUSHALL\r\n"),
            (Parsed{{{"PUT", "/", "HTTP/1.1"}}, refusal}));
}

TEST(RequestParserTest, RequestsSurviveBeingCutAnywhere) {
  for (unsigned seed = 0; seed < 500; ++seed) {
    std::mt19937 random(seed);
    Parsed expected;
    std::string stream;
    for (int i = 0; i < 8; ++i) {
      const bool is_inline = random() % 5 == 0;
      expected.requests.push_back(is_inline ? Words{"ECHO", "a b"} : RandomWords(random));
      stream += is_inline ? "ECHO 'a b'\r\n" : Encode(expected.requests.back());
    }
    const size_t longest_piece = 1 + seed % 64;
    ASSERT_EQ(ParseWhole(stream), expected) << "seed " << seed;
    ASSERT_EQ(ParseInPieces(stream, {}, [&] { return 1 + random() % longest_piece; }), expected) << "seed " << seed;
  }
}

TEST(RequestParserTest, DamagedInputHasOneOutcomeHoweverItIsCut) {
  for (unsigned seed = 0; seed < 5000; ++seed) {
    std::mt19937 random(seed);
    std::string stream = Encode(RandomWords(random));
    stream += Encode(RandomWords(random));
    const char damage = kTrickyBytes[random() % kTrickyBytes.size()];
    stream[random() % stream.size()] = damage;
    const RequestLimits limits{.max_request_bytes = 50 + random() % 500};
    ASSERT_EQ(ParseInPieces(stream, limits, [] { return 1; }), ParseWhole(stream, limits)) << "seed " << seed;
  }
}

// Starting over at each byte would take hours.
TEST(RequestParserTest, TrickledRequestTakesLinearTime) {
  const std::string request = Encode(Words(300'000, "word"));
  RequestParser parser;
  for (size_t size = 0; size < request.size(); ++size) {
    ASSERT_EQ(parser.Parse({request.data(), size}, {}), Outcome::kIncomplete);
  }
  ASSERT_EQ(parser.Parse(request, {}), Outcome::kComplete);
  EXPECT_EQ(parser.words().size(), 300'000U);
}

}  // namespace
}  // namespace scoria
