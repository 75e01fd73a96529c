#include <gtest/gtest.h>

#include <cstdlib>
#include <random>
#include <vector>

#include "encoding/journal/frame.h"
#include "encoding/journal/patch.h"
#include "encoding/journal/record.h"
#include "encoding/rows/header_row.h"
#include "encoding/rows/meta_rows.h"
#include "encoding/structures/bytes_top.h"
#include "encoding/structures/map_top.h"
#include "encoding/structures/tree_page.h"
#include "tests/encoding/hex.h"

namespace scoria::encoding {
namespace {

// Every view that the decoders make of `input`.
std::vector<std::string_view> DecodedViews(std::string_view input) {
  Header header;
  TreeTop top;
  std::vector<std::string_view> views = {input.substr(DecodeHeader(input, &header)),
                                         input.substr(DecodeTreeTop(input, &top)),
                                         input.substr(ElementsSize(input, 5)),
                                         DecodeHeaderKey(input).name,
                                         DecodeExpiryKey(input).name,
                                         DecodeElementKey(input).name,
                                         DecodeMapTop(input).elements,
                                         DecodeBytesTop(input).contents};
  for (int part = 0; part < kMaxParts; ++part) views.push_back(FindPart(input, part));
  for (std::string_view in = input; !in.empty();) views.push_back(TakeChild(in).separator);
  for (std::string_view in = input; const auto effects = TakeRecord(in);) views.push_back(*effects);
  for (std::string_view in = input; const auto effect = TakeEffect(in);) {
    views.insert(views.end(), {effect->key, effect->bytes});
  }
  return views;
}

TEST(RandomInputTest, DecodersStayWithinIt) {
  const char* seed = std::getenv("SCORIA_SEED");
  std::mt19937_64 random(seed != nullptr ? std::stoull(seed) : 1);
  for (int round = 0; round < 20'000; ++round) {
    // Of the exact size, so that a sanitizer sees a read past the end. Small bytes make for plausible lengths.
    std::vector<char> bytes(random() % 64);
    for (char& byte : bytes) byte = static_cast<char>(random() % 3 == 0 ? random() : random() % 4);
    const std::string_view input(bytes.data(), bytes.size());
    for (const std::string_view view : DecodedViews(input)) {
      ASSERT_TRUE(view.empty() || (view.begin() >= input.begin() && view.end() <= input.end())) << Hex(input);
    }
    std::string row = "0123456789";
    if (ApplyPatch(input, row)) {
      ASSERT_LE(row.size(), 10 + input.size()) << Hex(input);
    }
    if (const std::optional<Checkpoint> checkpoint = DecodeCheckpoint(input)) {
      ASSERT_EQ(EncodeCheckpoint(*checkpoint), input);
    }
    std::string_view start = input;
    ASSERT_FALSE(DecodeFrame(input, TakeFixed(start, 8))) << Hex(input);
  }
}

}  // namespace
}  // namespace scoria::encoding
