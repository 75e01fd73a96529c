#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace scoria {

// Splits a line at white space, with the quoting of redis-cli, inline commands and redis.conf: "double quotes" know
// \n, \r, \t, \b, \a and \xHH, and 'single quotes' only \'. Gives nothing if a quote is left open, or if anything but
// white space follows a closing one.
std::optional<std::vector<std::string>> SplitWords(std::string_view line);

// Appends a word in double quotes, as printable ASCII that SplitWords reads back.
void AppendQuoted(std::string_view word, std::string& out);

}  // namespace scoria
