#include "server/script/function_store.h"

#include <set>

namespace scoria {
namespace {

constexpr std::string_view kLibrariesKey = "function-libraries";
constexpr std::string_view kOwnersKey = "function-names";

Status Damaged() { return {Error::kDamaged, "a function library is damaged"}; }

Result<encoding::FunctionLibrary> Decode(std::optional<std::string_view> record) {
  std::optional<encoding::FunctionLibrary> library = encoding::DecodeFunctionLibrary(record.value_or(""));
  if (!library) return Damaged();
  return std::move(*library);
}

}  // namespace

Result<FunctionStore> FunctionStore::Open(Transaction& txn, Scripting& scripting) {
  SCORIA_ASSIGN(Key * libraries_key, txn.OpenIn(kSystemDatabase, kLibrariesKey));
  SCORIA_ASSIGN(Key * owners_key, txn.OpenIn(kSystemDatabase, kOwnersKey));
  SCORIA_ASSIGN(Hash libraries, Hash::Open(*libraries_key));
  SCORIA_ASSIGN(Hash owners, Hash::Open(*owners_key));
  return FunctionStore(scripting, *libraries_key, *owners_key, std::move(libraries), std::move(owners));
}

Result<CachedFunction> FunctionStore::FindWithoutLock(Transaction& txn, Scripting& scripting, const std::string& name) {
  if (std::optional<CachedFunction> cached = scripting.functions().Find(name)) [[likely]] {
    txn.DependOn(cached->position);
    return std::move(*cached);
  }
  // The function may run for long, so another transaction holds the key, and only for a moment.
  Transaction brief(txn.core());
  brief.Begin(txn.database(), txn.pace());
  Result<FunctionStore> store = Open(brief, scripting);
  Result<CachedFunction> function = store.ok() ? store->Find(name) : store.status();
  txn.DependOn(brief.awaited_position());
  // The dispatcher cannot wait for a key that `txn` has not met.
  if (function.status().error() == Error::kKeyCold) return Error::kNeedsWorker;
  if (function.status().error() == Error::kKeyBusy) return Error::kExcluded;
  return function;
}

Result<CachedFunction> FunctionStore::Find(const std::string& name) {
  // What this transaction has changed is not for others to see yet.
  const bool is_committed = !libraries_key_.is_changed();
  if (std::optional<CachedFunction> cached = is_committed ? scripting_.functions().Find(name) : std::nullopt)
    return std::move(*cached);
  SCORIA_ASSIGN(const std::optional<std::string_view> owner, owners_.Get(name));
  if (!owner) return Status::Invalid("Function not found");
  SCORIA_ASSIGN(const std::optional<std::string_view> record, libraries_.Get(*owner));
  SCORIA_ASSIGN(const encoding::FunctionLibrary library, Decode(record));
  Transaction& txn = libraries_key_.txn();
  SCORIA_ASSIGN(const std::shared_ptr<Script> script, scripting_.CompileLibrary(library.source, txn));
  std::map<std::string, CachedFunction> functions;
  for (const encoding::FunctionInfo& function : library.functions)
    functions[FoldCase(function.name)] = {function.name, function.flags, script, txn.awaited_position()};
  if (!functions.contains(name)) return Damaged();
  CachedFunction found = functions[name];
  if (is_committed) scripting_.functions().Add(std::move(functions));
  return found;
}

Status FunctionStore::ForEach(Visitor visit) {
  return libraries_.ForEach([&](std::string_view name, std::string_view record) -> Status {
    SCORIA_ASSIGN(const encoding::FunctionLibrary library, Decode(record));
    return visit(name, library);
  });
}

Status FunctionStore::CheckForClashes(std::span<const Scripting::CheckedLibrary> libraries, Policy policy) {
  std::set<std::string_view> library_names;
  for (const Scripting::CheckedLibrary& library : libraries) {
    SCORIA_ASSIGN(const std::optional<std::string_view> stored, libraries_.Get(library.name));
    if (!library_names.insert(library.name).second || (stored && policy == Policy::kAdd))
      return Status::Invalid("Library '" + library.name + "' already exists");
    if (stored && policy == Policy::kAppend) return Status::Invalid("Library " + library.name + " already exists");
  }
  std::set<std::string> function_names;
  for (const Scripting::CheckedLibrary& library : libraries) {
    for (const encoding::FunctionInfo& function : library.functions) {
      const auto [name, is_new] = function_names.insert(FoldCase(function.name));
      SCORIA_ASSIGN(const std::optional<std::string_view> owner, owners_.Get(*name));
      if (!is_new || (owner && policy != Policy::kFlush && !library_names.contains(*owner)))
        return Status::Invalid("Function " + function.name + " already exists");
    }
  }
  return Status::Ok();
}

Status FunctionStore::Install(std::span<const Scripting::CheckedLibrary> libraries, Policy policy) {
  SCORIA_TRY(CheckForClashes(libraries, policy));
  if (policy == Policy::kFlush) {
    Flush();
    SCORIA_ASSIGN(FunctionStore emptied, Open(libraries_key_.txn(), scripting_));
    return emptied.Install(libraries, Policy::kAdd);
  }
  for (const Scripting::CheckedLibrary& library : libraries) SCORIA_TRY(Delete(library.name));
  for (const Scripting::CheckedLibrary& library : libraries) {
    SCORIA_TRY(libraries_.Put(library.name, encoding::EncodeFunctionLibrary(library.functions, library.source)));
    for (const encoding::FunctionInfo& function : library.functions)
      SCORIA_TRY(owners_.Put(FoldCase(function.name), library.name));
  }
  return Status::Ok();
}

Result<bool> FunctionStore::Delete(std::string_view name) {
  SCORIA_ASSIGN(const std::optional<std::string_view> record, libraries_.Get(name));
  if (!record) return false;
  SCORIA_ASSIGN(const encoding::FunctionLibrary library, Decode(record));
  scripting_.functions().Clear();
  for (const encoding::FunctionInfo& function : library.functions) SCORIA_TRY(owners_.Erase(FoldCase(function.name)));
  return libraries_.Erase(name);
}

void FunctionStore::Flush() {
  scripting_.functions().Clear();
  if (libraries_key_.exists()) libraries_key_.Delete();
  if (owners_key_.exists()) owners_key_.Delete();
}

}  // namespace scoria
