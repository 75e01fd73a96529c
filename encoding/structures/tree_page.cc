#include "encoding/structures/tree_page.h"

namespace scoria::encoding {

SmallBytes EncodeTreeTop(const TreeTop& top) {
  SmallBytes out;
  PutFixed(out, top.height, 1);
  PutFixed(out, top.front_count, 2);
  if (top.height == 0) return out;
  PutFixed(out, top.front_bytes, 4);
  PutFixed(out, top.back_count, 2);
  PutFixed(out, top.back_bytes, 4);
  PutFixed(out, top.middle_count, 6);
  PutFixed(out, top.last_page, 6);
  return out;
}

size_t DecodeTreeTop(std::string_view packed, TreeTop* top) {
  std::string_view in = packed;
  *top = {};
  top->height = TakeFixed(in, 1);
  top->front_count = TakeFixed(in, 2);
  if (top->height == 0) {
    top->front_bytes = in.size();
  } else {
    top->front_bytes = TakeFixed(in, 4);
    top->back_count = TakeFixed(in, 2);
    top->back_bytes = TakeFixed(in, 4);
    top->middle_count = TakeFixed(in, 6);
    top->last_page = TakeFixed(in, 6);
  }
  return packed.size() - in.size();
}

}  // namespace scoria::encoding
