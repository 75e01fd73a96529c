#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "engine/base/file.h"

namespace scoria {

// A reply too large to keep in memory, in a temporary file. It is written whole, then read once from the start.
class SpilledReply {
 public:
  explicit SpilledReply(File file) : file_(std::move(file)) {}

  uint64_t file_bytes() const { return file_bytes_; }
  Status Append(std::string_view bytes);
  // Puts `text` before the file's byte at `offset`, and before any text that is there already.
  void Insert(uint64_t offset, std::string text);
  // Drops the file's bytes from `offset` on, and the text among them.
  void Truncate(uint64_t offset);

  bool is_drained() const { return read_bytes_ == file_bytes_; }
  // Appends the next piece to `out`. Waits for the disk.
  Status ReadNext(std::string& out);

 private:
  File file_;
  uint64_t file_bytes_ = 0;
  uint64_t read_bytes_ = 0;
  std::vector<std::pair<uint64_t, std::string>> insertions_;  // The next to be read is last.
};

}  // namespace scoria
