//===- PolicyFile.cpp - Reading the file of -fonsoc-policy ----------------===//

#include "llvm_pass/Link/PolicyFile.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"

using namespace llvm;
using namespace onsoc;

static StringRef whyUnusable(const PolicyEntry &E) {
  const StringRef Name = E.Name;
  if (Name.starts_with_insensitive("0x") || Name.contains_insensitive("+0x"))
    return "the compiler needs the name of a function, not an address";
  auto IsPlaced = [](const verifier::Parameter &P) {
    return !P.Places.empty();
  };
  if (any_of(E.Arguments, IsPlaced) || IsPlaced(E.Result))
    return "the compiler places arguments itself; leave out each '@'";
  return {};
}

Expected<std::vector<PolicyEntry>> onsoc::readPolicy(StringRef Path) {
  // A pipe would be empty for its second reader.
  if (sys::fs::exists(Path) && !sys::fs::is_regular_file(Path))
    return createStringError("the policy '" + Path + "' is not a regular file");
  auto File = MemoryBuffer::getFile(Path);
  if (!File)
    return createStringError("cannot read the policy '" + Path +
                             "': " + File.getError().message());
  auto Entries = verifier::parsePolicy((*File)->getBuffer(), Path);
  if (!Entries)
    return Entries;
  if (Entries->empty())
    return createStringError("the policy '" + Path + "' names no function");
  for (const PolicyEntry &E : *Entries)
    if (const StringRef Why = whyUnusable(E); !Why.empty())
      return createStringError(E.Origin + ": " + Why);
  return Entries;
}
