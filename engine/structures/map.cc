#include "engine/structures/map.h"

#include <string>

#include "encoding/structures/map_top.h"
#include "engine/base/random.h"
#include "engine/structures/sample.h"
#include "engine/txn/transaction.h"

namespace scoria {
namespace {

using encoding::DecodeMapTop;
using encoding::MapTop;
using encoding::RowId;
using encoding::TakeSized;

// A map stays packed as long as Redis would keep it in insertion order, and with longer elements while it is small.
constexpr uint64_t kMaxPackedSize = 512;
constexpr size_t kShortBytes = 64;
constexpr size_t kMaxPackedBytes = 4096;

struct PackedElement {
  std::string_view whole;
  std::string_view sized_value;
  std::string_view value;
};

std::optional<PackedElement> FindPacked(std::string_view elements, std::string_view name) {
  while (!elements.empty()) {
    const char* start = elements.data();
    const bool found = TakeSized(elements) == name;
    const char* value_start = elements.data();
    const std::string_view value = TakeSized(elements);
    if (found) return PackedElement{{start, elements.data()}, {value_start, elements.data()}, value};
  }
  return std::nullopt;
}

std::string_view ElementsAfter(std::string_view elements, std::string_view name, Map::Precedes precedes) {
  for (std::string_view rest = elements; !rest.empty() && !precedes(name, TakeSized(rest)); elements = rest) {
    TakeSized(rest);
  }
  return elements;
}

Status VisitPacked(std::string_view elements, Map::Visitor visit) {
  while (!elements.empty()) {
    const std::string_view name = TakeSized(elements);
    SCORIA_TRY(visit(name, TakeSized(elements)));
  }
  return Status::Ok();
}

// Reused, so that changing a packed map allocates only the new row.
std::string& Scratch() {
  thread_local std::string bytes;
  bytes.clear();
  return bytes;
}

}  // namespace

Map::Map(Key& key, int part) : part_(key, encoding::Family::kMaps, part) {}

uint64_t Map::size() const { return DecodeMapTop(part_.packed()).size; }
bool Map::is_packed() const { return DecodeMapTop(part_.packed()).is_packed; }

Result<std::optional<std::string_view>> Map::Get(std::string_view name) {
  const MapTop top = DecodeMapTop(part_.packed());
  if (top.is_packed) {
    SCORIA_TRY(part_.txn().Spend(32 + 8 * top.size));
    const std::optional<PackedElement> element = FindPacked(top.elements, name);
    if (!element) return std::nullopt;
    SCORIA_TRY(part_.txn().Spend(element->value.size()));
    return element->value;
  }
  SCORIA_ASSIGN(last_read_, part_.Read({part_.Hash(name), name}, top.size));
  if (!last_read_) return std::nullopt;
  return last_read_->view();
}

Result<bool> Map::Put(std::string_view name, std::string_view value, const Precedes* precedes) {
  const MapTop top = DecodeMapTop(part_.packed());
  if (top.is_packed) {
    SCORIA_TRY(part_.txn().Spend(64 + 8 * top.size + name.size() + value.size()));
    const std::optional<PackedElement> old = FindPacked(top.elements, name);
    if (old && old->value == value) return false;
    const size_t bytes = top.elements.size() + value.size() + (old ? 0 - old->value.size() : name.size());
    const bool is_short = name.size() <= kShortBytes && value.size() <= kShortBytes;
    if ((old || top.size < kMaxPackedSize) && (is_short || bytes <= kMaxPackedBytes)) {
      std::string& encoded = Scratch();
      if (!old) encoding::PutSized(encoded, name);
      encoding::PutSized(encoded, value);
      if (old) {
        part_.SplicePacked(old->sized_value.data() - part_.packed().data(), old->sized_value.size(), encoded);
      } else {
        const size_t bytes_after = precedes == nullptr ? 0 : ElementsAfter(top.elements, name, *precedes).size();
        SetSize(top.size + 1, /*packed=*/true);
        part_.SplicePacked(part_.packed().size() - bytes_after, 0, encoded);
      }
      return !old;
    }
    SCORIA_TRY(Unpack());
  }
  const RowId id{part_.Hash(name), name};
  SCORIA_ASSIGN(const BlobRef old, part_.Read(id, top.size));
  if (old && old->view() == value) return false;
  SCORIA_TRY(old ? part_.Replace(id, value) : part_.Add(id, value));
  if (!old) SetSize(top.size + 1, /*packed=*/false);
  return !old;
}

Result<bool> Map::Erase(std::string_view name) {
  const MapTop top = DecodeMapTop(part_.packed());
  if (top.is_packed) {
    SCORIA_TRY(part_.txn().Spend(64 + 8 * top.size));
    const std::optional<PackedElement> old = FindPacked(top.elements, name);
    if (!old) return false;
    part_.SplicePacked(old->whole.data() - part_.packed().data(), old->whole.size(), {});
  } else {
    const RowId id{part_.Hash(name), name};
    SCORIA_ASSIGN(const BlobRef old, part_.Read(id, top.size));
    if (!old) return false;
    SCORIA_TRY(part_.Erase(id));
  }
  SetSize(top.size - 1, top.is_packed);
  return true;
}

Status Map::Add(std::string_view name, std::string_view value) {
  const MapTop top = DecodeMapTop(part_.packed());
  if (top.is_packed) return Put(name, value).status();
  SCORIA_TRY(part_.Add({part_.Hash(name), name}, value));
  SetSize(top.size + 1, /*packed=*/false);
  return Status::Ok();
}

Status Map::Replace(std::string_view name, std::string_view value) {
  return is_packed() ? Put(name, value).status() : part_.Replace({part_.Hash(name), name}, value);
}

Status Map::Remove(std::string_view name) {
  const MapTop top = DecodeMapTop(part_.packed());
  if (top.is_packed) return Erase(name).status();
  SCORIA_TRY(part_.Erase({part_.Hash(name), name}));
  SetSize(top.size - 1, /*packed=*/false);
  return Status::Ok();
}

Status Map::ForEach(Visitor visit) { return Scan(0, UINT64_MAX, visit).status(); }

Result<uint64_t> Map::Scan(uint64_t cursor, uint64_t count, Visitor visit) {
  const MapTop top = DecodeMapTop(part_.packed());
  uint64_t next_cursor = 0;
  if (top.is_packed) {
    SCORIA_TRY(part_.txn().Spend(top.elements.size() + 16 * top.size));
    SCORIA_TRY(VisitPacked(top.elements, visit));
  } else if (cursor < encoding::kNumberLimit) {
    uint64_t seen = 0;
    SCORIA_TRY(
        part_.Scan(cursor, encoding::kNumberLimit, top.size, [&](RowId id, std::string_view value) -> Result<bool> {
          // A cursor cannot point between two elements of one hash.
          if (seen++ >= count && id.number != cursor) {
            next_cursor = id.number;
            return false;
          }
          cursor = id.number;
          SCORIA_TRY(visit(id.name, value));
          return true;
        }));
  }
  return next_cursor;
}

Status Map::VisitRandom(Visitor visit) {
  const MapTop top = DecodeMapTop(part_.packed());
  if (top.is_packed) {
    std::string_view elements = top.elements;
    for (uint64_t skipped = 2 * RandomBelow(top.size); skipped > 0; --skipped) TakeSized(elements);
    const std::string_view name = TakeSized(elements);
    const std::string_view value = TakeSized(elements);
    SCORIA_TRY(part_.txn().Spend(32 + 8 * top.size + name.size() + value.size()));
    return visit(name, value);
  }
  // At least one try in twelve works, so this many in a row cannot fail unless rows have been lost.
  for (int tries = 0; tries < 1000; ++tries) {
    SCORIA_ASSIGN(const bool found,
                  part_.TryRandom(top.size, [&](RowId id, std::string_view value) { return visit(id.name, value); }));
    if (found) return Status::Ok();
  }
  return {Error::kDamaged, "a map has fewer rows than its size says"};
}

Status Map::VisitSample(uint64_t count, Visitor visit) { return VisitSampleOf(*this, count, visit); }

Status Map::Unpack() {
  const MapTop top = DecodeMapTop(part_.packed());
  const std::string elements(top.elements);
  part_.SplicePacked(0, part_.packed().size(), encoding::EncodeMapTop(top.size, /*is_packed=*/false));
  return VisitPacked(elements, [this](std::string_view name, std::string_view value) {
    return part_.Add({part_.Hash(name), name}, value);
  });
}

void Map::SetSize(uint64_t size, bool packed) {
  const std::string_view old = part_.packed();
  part_.SplicePacked(0, old.size() - DecodeMapTop(old).elements.size(), encoding::EncodeMapTop(size, packed));
}

}  // namespace scoria
