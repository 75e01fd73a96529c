#include "server/commands/multi_pop.h"

namespace scoria {

Result<MultiPop> ParseMultiPop(ArgCursor& args, std::string_view front_keyword, std::string_view back_keyword) {
  MultiPop pop;
  pop.keys = args.Strings(args.IntegerIn(1, INT64_MAX, "numkeys should be greater than 0"));
  pop.from_front = args.Take(front_keyword);
  if (!pop.from_front && !args.Take(back_keyword)) args.Fail(Error::kSyntax);
  if (args.Take("count")) pop.count = args.IntegerIn(1, INT64_MAX, "count should be greater than 0");
  SCORIA_TRY(args.Finish());
  return pop;
}

}  // namespace scoria
