#include "server/config/config_writer.h"

#include <absl/strings/ascii.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <climits>
#include <cstdlib>
#include <map>
#include <mutex>

#include "engine/base/file.h"
#include "server/config/config_reader.h"
#include "server/config/live_config.h"
#include "server/config/settings.h"
#include "server/resp/split_words.h"

namespace scoria {
namespace {

void AppendWord(std::string_view word, std::string& line) {
  const auto is_plain = [](unsigned char c) {
    return absl::ascii_isgraph(c) && c != '"' && c != '\'' && c != '\\' && c != '#';
  };
  line += ' ';
  if (!word.empty() && std::all_of(word.begin(), word.end(), is_plain)) {
    line += word;
  } else {
    AppendQuoted(word, line);
  }
}

std::string LineFor(const Setting& setting, std::string_view value) {
  std::string line(setting.name);
  for (size_t space = 0; setting.is_list && (space = value.find(' ')) != std::string_view::npos;) {
    AppendWord(value.substr(0, space), line);
    value.remove_prefix(space + 1);
  }
  AppendWord(value, line);
  return line;
}

// Null for a comment or a blank line.
const Setting* SettingOn(std::string_view line) {
  const std::optional<std::vector<std::string>> words = SplitWords(line);
  return words && !words->empty() ? FindSetting(words->front()) : nullptr;
}

// The lines that `text` lacks.
Result<std::map<const Setting*, std::string>> Differences(std::string_view text, const Config& config) {
  Config stored;
  SCORIA_TRY(ApplyConfigText(text, config.config_file, stored));
  std::map<const Setting*, std::string> lines;
  for (const Setting& setting : AllSettings()) {
    const std::string value = setting.format(config);
    if (value != setting.format(stored)) lines[&setting] = LineFor(setting, value);
  }
  return lines;
}

// The new file has a name that nothing else has, and only its owner can read it until it has the old one's mode.
Status ReplaceFile(const std::string& path, const struct stat& old, std::string_view text) {
  std::string temporary = path + ".XXXXXX";
  const int descriptor = ::mkostemp(temporary.data(), O_CLOEXEC);
  if (descriptor < 0) return SystemError("create a file beside", path);
  ::close(descriptor);
  Status status = [&]() -> Status {
    SCORIA_ASSIGN(const File file, File::Open(temporary, O_WRONLY | O_NOFOLLOW));
    SCORIA_TRY(file.WriteAt(0, text));
    // Only root may give a file away. A group that cannot be kept must not pass its rights on to another.
    const bool keeps_group =
        ::fchown(file.descriptor(), old.st_uid, old.st_gid) == 0 || ::fchown(file.descriptor(), -1, old.st_gid) == 0;
    if (::fchmod(file.descriptor(), old.st_mode & (keeps_group ? 0777 : 0707)) != 0)
      return SystemError("set the mode of", temporary);
    SCORIA_TRY(file.SyncData());
    return RenameFile(temporary, path);
  }();
  if (status.ok()) return SyncFolder(path.substr(0, path.rfind('/') + 1));
  (void)RemoveFile(temporary);
  return status;
}

}  // namespace

Result<std::string> RewriteConfigText(std::string_view text, const Config& config) {
  SCORIA_ASSIGN(auto lines, Differences(text, config));
  std::string rewritten(text.starts_with(kByteOrderMark) ? kByteOrderMark : "");
  text.remove_prefix(rewritten.size());
  std::string_view line_end = "\n";
  bool is_in_line = false;
  while (!text.empty()) {
    const std::string_view line = text.substr(0, text.find_first_of("\r\n"));
    text.remove_prefix(line.size());
    const std::string_view end = text.substr(0, text.starts_with("\r\n") ? 2 : 1);
    text.remove_prefix(end.size());
    if (!end.empty()) line_end = end;
    const auto changed = lines.find(SettingOn(line));
    // A changed setting takes the place of its first line, and its other lines go.
    if (changed != lines.end() && changed->second.empty()) continue;
    rewritten.append(changed == lines.end() ? std::string(line) : std::exchange(changed->second, {})).append(end);
    is_in_line = end.empty();
  }
  for (const auto& [setting, line] : lines) {
    if (!line.empty()) rewritten.append(std::exchange(is_in_line, false) ? line_end : "").append(line).append(line_end);
  }
  SCORIA_ASSIGN(lines, Differences(rewritten, config));
  if (!lines.empty()) return Status::Invalid(std::string(lines.begin()->first->name) + " would not read back the same");
  return rewritten;
}

Status RewriteConfigFile(const LiveConfig& live_config) {
  static std::mutex one_at_a_time;
  const std::lock_guard lock(one_at_a_time);
  const std::shared_ptr<const Config> config = live_config.Get();
  // A symbolic link stays one.
  char path[PATH_MAX];
  struct stat old {};
  if (::realpath(config->config_file.c_str(), path) == nullptr || ::stat(path, &old) != 0)
    return SystemError("find", config->config_file);
  if (!S_ISREG(old.st_mode)) return Status::Invalid(config->config_file + " is not a regular file");
  SCORIA_ASSIGN(const std::string text, ReadWholeFile(path));
  SCORIA_ASSIGN(const std::string rewritten, RewriteConfigText(text, *config));
  return rewritten == text ? Status::Ok() : ReplaceFile(path, old, rewritten);
}

}  // namespace scoria
