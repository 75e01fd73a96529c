#pragma once

#include <absl/functional/function_ref.h>

#include <span>
#include <string_view>

#include "engine/types/hash.h"
#include "server/script/scripting.h"

namespace scoria {

// The function libraries, as one transaction sees them. They are two hashes of the system database: the libraries by
// name, and for each function the name of its library. A refused call changes nothing.
// Threading: that of its transaction, with which it ends.
class FunctionStore {
 public:
  enum class Policy {
    kAdd,      // A library that exists is refused, in the words of FUNCTION LOAD.
    kAppend,   // The same, in those of FUNCTION RESTORE.
    kReplace,  // It is replaced.
    kFlush,    // All that exist are deleted first.
  };
  using Visitor = absl::FunctionRef<Status(std::string_view name, const encoding::FunctionLibrary& library)>;

  static Result<FunctionStore> Open(Transaction& txn, Scripting& scripting);

  // Finds a function for a request that is alone in `txn`, and leaves no key locked. `name` has been through FoldCase.
  static Result<CachedFunction> FindWithoutLock(Transaction& txn, Scripting& scripting, const std::string& name);
  Result<CachedFunction> Find(const std::string& name);

  int64_t library_count() const { return libraries_.size(); }
  int64_t function_count() const { return owners_.size(); }
  Status ForEach(Visitor visit);

  Status Install(std::span<const Scripting::CheckedLibrary> libraries, Policy policy);
  // Returns whether the library was there.
  Result<bool> Delete(std::string_view name);
  void Flush();

 private:
  FunctionStore(Scripting& scripting, Key& libraries_key, Key& owners_key, Hash libraries, Hash owners)
      : scripting_(scripting),
        libraries_key_(libraries_key),
        owners_key_(owners_key),
        libraries_(std::move(libraries)),
        owners_(std::move(owners)) {}

  Status CheckForClashes(std::span<const Scripting::CheckedLibrary> libraries, Policy policy);

  Scripting& scripting_;
  Key& libraries_key_;
  Key& owners_key_;
  Hash libraries_;
  Hash owners_;
};

}  // namespace scoria
