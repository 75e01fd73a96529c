#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "encoding/rdb/payload.h"
#include "encoding/rdb/writer.h"
#include "tests/encoding/hex.h"

namespace scoria::rdb {

inline std::string Sealed(std::string_view body) {
  std::string payload;
  Writer out([&](std::string_view bytes) { return !payload.append(bytes).empty(); });
  out.Raw(body);
  SealPayload(out);
  return payload;
}

struct Sample {
  std::string type;
  std::string hex;       // The body of a payload.
  std::string contents;  // As a transcript shows them.

  std::string payload() const { return Sealed(encoding::Unhex(hex)); }
};

// One node: 5-1 with the master field, 5-2 deleted, and 6-0 with a field of its own. Then the length and last ID.
inline const std::string kSampleEntries =
    "01 10 00 00 00 00 00 00 00 05 00 00 00 00 00 00 00 01 38 38 00 00 00 16 00 02 01 01 01 01 01 81 66 02 00 01 02 01 "
    "00 01 00 01 81 76 02 04 01 03 01 00 01 01 01 81 78 02 04 01 00 01 01 01 df ff 02 01 01 81 67 02 07 01 06 01 ff 02 "
    "06 00 ";
// 5-1, as a consumer lists it, and as a group does: delivered twice, last at 1000.
inline const std::string kSampleId = "00 00 00 00 00 00 00 05 00 00 00 00 00 00 00 01 ";
inline const std::string kSamplePending = kSampleId + "e8 03 00 00 00 00 00 00 02 ";
// "c", seen at 2000, and the time 1500.
inline const std::string kSampleConsumer = "01 63 d0 07 00 00 00 00 00 00 ";
inline const std::string kSampleActive = "dc 05 00 00 00 00 00 00 ";

// A value in each form that Redis 7.4 loads. The differential tester holds them against it.
// In types 16 to 19 (hex), the field "f" expires at 5000000000000.
inline std::vector<Sample> Samples() {
  const std::string hash = R"(["f", "v", "n", "7"])";
  const std::string zset = R"(["a", "-inf", "b", "1.5", "c", "2"])";
  const std::string stream = R"([["5-1", ["f", "v"]], ["6-0", ["g", "7"]]])";
  const std::string group = "05 01 05 02 03 01 01 67 05 01 01 01 " + kSamplePending + "01 " + kSampleConsumer;
  return {
      {"string", "00 c1 2c 01", R"("300")"},
      {"string", "00 c3 09 1e 01 61 61 e0 11 00 01 61 61", R"("aaaaaaaaaaaaaaaaaaaaaaaaaaaaaa")"},
      {"list", "01 02 01 61 c0 07", R"(["a", "7"])"},
      {"list",
       "0a 2c 2c 00 00 00 21 00 00 00 07 00 00 01 61 03 fd 02 fe 9c 03 c0 2c 01 04 f0 90 ee fe 05 d0 00 00 00 01 06 e0 "
       "00 00 00 00 00 01 00 00 ff",
       R"(["a", "12", "-100", "300", "-70000", "16777216", "1099511627776"])"},
      {"list",
       "0e 03 0e 0e 00 00 00 0a 00 00 00 01 00 00 01 61 ff 0b 0b 00 00 00 0a 00 00 00 00 00 ff 0d 0d 00 00 00 0a 00 00 "
       "00 01 00 00 f8 ff",
       R"(["a", "7"])"},
      {"list", "12 02 02 0d 0d 00 00 00 02 00 81 61 02 df ff 02 ff 01 01 62", R"(["a", "-1", "b"])"},
      {"set", "02 02 01 61 c0 07", R"(["a", "7"])"},
      {"set", "0b 0c 02 00 00 00 02 00 00 00 ff ff 07 00", R"(["-1", "7"])"},
      {"set", "14 0c 0c 00 00 00 02 00 81 61 02 07 01 ff", R"(["a", "7"])"},
      {"zset", "03 03 01 63 01 32 01 62 03 31 2e 35 01 61 ff", zset},
      {"zset", "05 01 02 61 6c 00 00 00 00 00 00 f8 3f", R"(["al", "1.5"])"},
      {"zset",
       "0c 21 21 00 00 00 1e 00 00 00 06 00 00 01 61 03 04 2d 69 6e 66 06 01 62 03 03 31 2e 35 05 01 63 03 f3 ff",
       zset},
      {"zset", "11 1d 1d 00 00 00 06 00 81 61 02 84 2d 69 6e 66 05 81 62 02 83 31 2e 35 04 81 63 02 02 01 ff", zset},
      {"hash", "04 02 01 66 01 76 01 6e c0 07", hash},
      {"hash", "09 0e 02 01 66 01 02 76 2e 2e 01 6e 01 00 37 ff", hash},
      {"hash", "0d 16 16 00 00 00 13 00 00 00 04 00 00 01 66 03 01 76 03 01 6e 03 f8 ff", hash},
      {"hash", "10 12 12 00 00 00 04 00 81 66 02 81 76 02 81 6e 02 07 01 ff", hash},
      {"hash", "16 02 81 00 00 04 8c 27 39 50 00 01 66 01 76 00 01 6e c0 07", hash},
      {"hash", "17 1e 1e 00 00 00 06 00 81 66 02 81 76 02 f4 00 50 39 27 8c 04 00 00 09 81 6e 02 07 01 00 01 ff", hash},
      {"hash", "18 fe 4f 39 27 8c 04 00 00 02 03 01 66 01 76 00 01 6e c0 07", hash},
      {"hash",
       "19 00 50 39 27 8c 04 00 00 1e 1e 00 00 00 06 00 81 66 02 81 76 02 f4 00 50 39 27 8c 04 00 00 09 81 6e 02 07 01 "
       "00 01 ff",
       hash},
      {"stream",
       "0f " + kSampleEntries + "01 01 67 05 01 01 " + kSamplePending + "01 " + kSampleConsumer + "01 " + kSampleId,
       stream},
      {"stream", "13 " + kSampleEntries + group + "01 " + kSampleId, stream},
      {"stream", "15 " + kSampleEntries + group + kSampleActive + "01 " + kSampleId, stream},
  };
}

}  // namespace scoria::rdb
