//===- PolicyFile.cpp - Reading the file of -fonsoc-policy ----------------===//

#include "llvm_pass/Link/PolicyFile.h"
#include "verifier/policy/Policy.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"

using namespace llvm;
using namespace onsoc;

std::pair<StringRef, StringRef> onsoc::splitName(StringRef Name) {
  const auto [File, Rest] = Name.split(':');
  if (Rest.empty() || Rest.starts_with(":"))
    return {"", Name};
  return {sys::path::remove_leading_dotslash(File.rtrim()), Rest.ltrim()};
}

/// One file cannot tell such a name from that of another file's function, so it
/// would silently protect nothing.
static StringRef whyNoName(StringRef Text) {
  const StringRef Name = splitName(Text).second;
  if (Text.starts_with("//") || Text.starts_with("/*"))
    return "a comment starts with '#'";
  if (!all_of(Name, isPrint))
    return "the name has a character that is invisible or not ASCII";
  if (Name.contains(") "))
    return "each entry needs a line of its own";
  // Only in template arguments and operators can a name have other characters.
  StringRef Plain = Name.substr(0, Name.find("operator")).split('<').first;
  Plain = Plain.substr(0, Plain.find("(anonymous namespace)"));
  if (!all_of(Plain, [](char C) {
        return isAlnum(C) || StringRef("_.$:~{}").contains(C);
      }))
    return "expected only the function's name before '(', with no type or "
           "quotes";
  return {};
}

static StringRef whyUnusable(const PolicyEntry &E) {
  const StringRef Name = E.Name;
  if (Name.starts_with_insensitive("0x") || Name.contains_insensitive("+0x"))
    return "the compiler needs the name of a function, not an address";
  auto IsPlaced = [](const verifier::Parameter &P) {
    return !P.Places.empty();
  };
  if (any_of(E.Arguments, IsPlaced) || IsPlaced(E.Result))
    return "the compiler places arguments itself; leave out each '@'";
  if (E.IsOptional || any_of(E.Arguments, [](const verifier::Parameter &P) {
        return !P.Fields.empty() || !P.Pointees.empty();
      }))
    return "only the verifier takes optional entries, fields and pointees";
  return whyNoName(Name);
}

Expected<std::vector<PolicyEntry>> onsoc::readPolicy(StringRef Path) {
  // A pipe would be empty for its second reader.
  if (sys::fs::exists(Path) && !sys::fs::is_regular_file(Path))
    return createStringError("the policy '" + Path + "' is not a regular file");
  auto File = MemoryBuffer::getFile(Path);
  if (!File)
    return createStringError("cannot read the policy '" + Path +
                             "': " + File.getError().message());
  // Its waivers and resolutions are for the verifier alone.
  verifier::Policy Read;
  if (Error E = verifier::parsePolicy((*File)->getBuffer(), Path, Read))
    return E;
  if (Read.Entries.empty())
    return createStringError("the policy '" + Path + "' names no function");
  for (const PolicyEntry &E : Read.Entries)
    if (const StringRef Why = whyUnusable(E); !Why.empty())
      return createStringError(E.Origin + ": " + Why);
  return std::move(Read.Entries);
}
