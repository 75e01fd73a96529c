#include "tests/harness/files.h"

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <sstream>

namespace scoria::harness {

TempDir::TempDir() : path_(std::filesystem::temp_directory_path() / "scoria-test-XXXXXX") {
  if (mkdtemp(path_.data()) == nullptr) throw std::system_error(errno, std::generic_category(), path_);
}

TempDir::~TempDir() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

std::string ReadFile(const std::string& path) {
  std::ostringstream contents;
  contents << std::ifstream(path, std::ios::binary).rdbuf();
  return contents.str();
}

void WriteFile(const std::string& path, const std::string& contents) {
  std::ofstream file(path, std::ios::binary);
  if (!(file << contents << std::flush)) throw std::runtime_error("cannot write " + path);
}

}  // namespace scoria::harness
