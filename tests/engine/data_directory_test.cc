#include "engine/store/data_directory.h"

#include "encoding/bytes/hash.h"
#include "encoding/bytes/integers.h"
#include "manifest.pb.h"
#include "tests/engine/support.h"

namespace scoria {
namespace {

class DataDirectoryTest : public EngineTest {
 protected:
  void ExpectRefusal(const std::string& words) {
    const std::string message(Engine::Open(options_).status().message());
    EXPECT_NE(message.find(words), std::string::npos) << message;
  }

  const std::string manifest_path_ = options_.folder + "/scoria.manifest";
};

TEST_F(DataDirectoryTest, OneInUseIsRefused) { ExpectRefusal("in use"); }

TEST_F(DataDirectoryTest, ANewerFormatIsRefused) {
  Close();
  std::string contents = harness::ReadFile(manifest_path_);
  proto::Manifest manifest;
  ASSERT_TRUE(manifest.ParseFromString(contents.substr(0, contents.size() - 8)));
  manifest.set_format_version(kFormatVersion + 1);
  contents = manifest.SerializeAsString();
  encoding::PutFixed(contents, encoding::Hash(contents, 0), 8);
  harness::WriteFile(manifest_path_, contents);
  ExpectRefusal("format version " + std::to_string(kFormatVersion + 1));
}

TEST_F(DataDirectoryTest, ADamagedOrMissingManifestIsRefusedAndNothingIsLost) {
  Write("key", [](Key& /*key*/) { return Status::Ok(); });
  Close();
  const std::string contents = harness::ReadFile(manifest_path_);
  for (size_t at = 0; at < contents.size(); ++at) {
    std::string flipped = contents;
    flipped[at] ^= 1;
    for (const std::string& damaged : {flipped, contents.substr(0, at)}) {
      harness::WriteFile(manifest_path_, damaged);
      ExpectRefusal(manifest_path_ + " is damaged");
    }
  }
  Must(RemoveFile(manifest_path_));
  ExpectRefusal(manifest_path_ + " is missing");

  harness::WriteFile(manifest_path_, contents);
  Must(Open());
  EXPECT_EQ(engine_->Stats().keyspaces.size(), 1);
}

TEST_F(DataDirectoryTest, OnlyEmptyDatabasesCanBeGivenUp) {
  Commit([](Transaction& txn) {
    SCORIA_ASSIGN(Key * key, txn.OpenIn(9, "key"));
    key->Reset(ValueType::kString);
    return Status::Ok();
  });
  Close();
  options_.databases = 9;
  ExpectRefusal("database 9 holds keys");
  for (const int databases : {10, 20}) {
    options_.databases = databases;
    Crash();
    ASSERT_EQ(engine_->Stats().keyspaces.size(), 1);
    EXPECT_EQ(engine_->Stats().keyspaces[0].database, 9);
  }
}

}  // namespace
}  // namespace scoria
