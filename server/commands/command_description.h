#pragma once

#include <string_view>
#include <vector>

#include "server/command/command_table.h"

namespace scoria {

// A command's entry in the reply to COMMAND INFO, subcommands included.
void WriteCommandInfo(const CommandTable::Entry& entry, ReplyWriter& reply);
// Its name and then its map, for the reply to COMMAND DOCS.
void WriteCommandDocs(const CommandTable::Entry& entry, ReplyWriter& reply);

// Redis's ACL categories, without their "@".
std::vector<std::string_view> CategoriesOf(const CommandTable::Entry& entry);

}  // namespace scoria
