#include "engine/journal/journal.h"

#include <gmock/gmock.h>

#include "encoding/bytes/integers.h"
#include "encoding/journal/frame.h"
#include "encoding/journal/record.h"
#include "engine/journal/journal_reader.h"
#include "tests/engine/support.h"
#include "tests/harness/wait.h"

namespace scoria {
namespace {

using testing::HasSubstr;
using Records = std::vector<std::string>;

constexpr uint64_t kHistory = 42;
constexpr size_t kSegmentBytes = 32 << 10;

class JournalTest : public testing::Test {
 protected:
  JournalTest() {
    Must(CreateFolder(path_));
    Start(0);
  }

  void Start(uint64_t position) {
    journal_ = std::make_unique<Journal>(
        path_, kHistory, EngineOptions{.sync = SyncPolicy::kNever, .journal_segment_bytes = kSegmentBytes});
    first_segment_ = Must(journal_->Start(position));
    first_position_ = position;
    journal_->RetireBelow(first_segment_);
  }

  // Writes a record in a frame of its own, and returns its position.
  uint64_t Append(const std::string& effects) {
    std::string record;
    encoding::PutFixed(record, effects.size(), encoding::kRecordSizeBytes);
    record += effects;
    Must(journal_->WaitForRoom(record.size() + 100));
    const uint64_t position = Must(journal_->Append(record));
    journal_->Flush();
    while (journal_->acknowledged() < position) std::this_thread::yield();
    return position;
  }

  Result<Records> CloseAndRead() {
    journal_.reset();
    Records records;
    SCORIA_ASSIGN(end_, ReadJournal(path_, kHistory, first_segment_, first_position_, [&](std::string_view effects) {
                    records.emplace_back(effects);
                    return Status::Ok();
                  }));
    return records;
  }

  void Damage(uint64_t segment, const std::string& text) {
    journal_.reset();
    std::string contents = harness::ReadFile(SegmentPath(path_, segment));
    contents.at(contents.find(text)) ^= 1;
    harness::WriteFile(SegmentPath(path_, segment), contents);
  }

  void ExpectRefusalNaming(uint64_t segment) {
    const Status status = CloseAndRead().status();
    EXPECT_EQ(status.error(), Error::kDamaged);
    EXPECT_THAT(std::string(status.message()), HasSubstr(SegmentPath(path_, segment)));
  }

  harness::TempDir folder_;
  const std::string path_ = folder_.Path("journal");
  std::unique_ptr<Journal> journal_;
  uint64_t first_segment_ = 0;
  uint64_t first_position_ = 0;
  uint64_t end_ = 0;
  Dice dice_;
};

TEST_F(JournalTest, RecordsOfAnySizeComeBack) {
  Records records = {"", dice_.Text(9 * kSegmentBytes), dice_.Text(kSegmentBytes)};
  for (int count = 0; count < 100; ++count) records.push_back(dice_.Text(dice_.Below(3000)));
  uint64_t position = 0;
  for (const std::string& record : records) position = Append(record);
  EXPECT_TRUE(Must(CloseAndRead()) == records);
  EXPECT_EQ(end_, position);
}

TEST_F(JournalTest, RetiredSegmentsAreUsedAgainAndTheirOldFramesIgnored) {
  for (int round = 0; round < 12; ++round) {
    for (int count = 0; count < 4; ++count) first_position_ = Append(dice_.Text(10'000));
    first_segment_ = Must(journal_->SyncThrough(first_position_));
    journal_->RetireBelow(first_segment_);
  }
  Append("last");
  EXPECT_GT(first_segment_, 12);
  EXPECT_TRUE(harness::Eventually([&] { return Must(ListSegments(path_)).front() == first_segment_; }));
  EXPECT_LE(Must(ListSegments(path_)).size(), 10);
  EXPECT_EQ(Must(CloseAndRead()), Records{"last"});
}

TEST_F(JournalTest, ATornTailIsDroppedAndWritingGoesOn) {
  const uint64_t kept = Append("kept");
  Must(journal_->SyncThrough(kept));
  Append("torn");
  Append("whole, but after a hole");
  Damage(1, "torn");
  EXPECT_EQ(Must(CloseAndRead()), Records{"kept"});
  EXPECT_EQ(end_, kept);
  Start(end_);
  Append("next");
  EXPECT_EQ(Must(CloseAndRead()), Records{"next"});
}

TEST_F(JournalTest, ARecordWhoseEndIsTornIsDroppedWhole) {
  const uint64_t kept = Append("kept");
  Append(std::string(kSegmentBytes, '.') + "torn");
  Damage(2, "torn");
  EXPECT_EQ(Must(CloseAndRead()), Records{"kept"});
  EXPECT_EQ(end_, kept);
}

TEST_F(JournalTest, DamageBeforeALaterSyncIsRefused) {
  Must(journal_->SyncThrough(Append("synced")));
  Append("witness");
  Damage(1, "synced");
  ExpectRefusalNaming(1);
}

TEST_F(JournalTest, DamageAtTheEndOfAnEarlierSegmentIsRefused) {
  Append("synced" + std::string(kSegmentBytes, '.'));
  Damage(1, "synced");
  ExpectRefusalNaming(1);
}

TEST_F(JournalTest, AMissingSegmentIsRefused) {
  Append(dice_.Text(2 * kSegmentBytes));
  journal_.reset();
  for (const uint64_t segment : {3, 2, 1}) {
    Must(RemoveFile(SegmentPath(path_, segment)));
    ExpectRefusalNaming(segment);
  }
}

// If the empty frame were lost, recovery would stop there and never come to the next segment.
TEST_F(JournalTest, AnEmptyFrameThatEndsASegmentIsSyncedBeforeTheNextBegins) {
  Must(journal_->WaitForRoom(kSegmentBytes));
  journal_.reset();
  SegmentWriter writer(path_, kSegmentBytes, kHistory);
  Must(writer.Start(1, 0));
  Must(writer.Write(std::string(kSegmentBytes - 2 * encoding::kFrameHeaderBytes - 1, '.'), 0));
  Must(writer.Sync());
  Must(writer.Write("", 0));
  Must(writer.Write("next", 0));
  EXPECT_EQ(writer.segment(), 2);
  EXPECT_EQ(writer.sync_count(), 2);
}

}  // namespace
}  // namespace scoria
