#pragma once

#include <cstdint>
#include <functional>

#include "server/command/command_table.h"

namespace scoria {

// A command's entry in the reply to COMMAND INFO, subcommands included.
void WriteCommandInfo(const CommandTable::Entry& entry, ReplyWriter& reply);
// Its name and then its map, for the reply to COMMAND DOCS.
void WriteCommandDocs(const CommandTable::Entry& entry, ReplyWriter& reply);

// The names of the commands and subcommands that pass `filter`.
using EntryFilter = std::function<bool(const CommandTable::Entry&)>;
void WriteCommandNames(const CommandTable& table, const EntryFilter& filter, ReplyWriter& reply);
// Some bits of KeyUse.
void WriteKeyUse(uint16_t use, ReplyWriter& reply);

}  // namespace scoria
