//===- AnnotationBuilder.cpp - What both versions have in common ----------===//

#include "verifier/policy/AnnotationBuilder.h"
#include "verifier/Support.h"
#include "verifier/loader/Image.h"

using namespace llvm;

namespace onsoc::verifier {

void AnnotationBuilder::addFunction(uint64_t Start, Signature Placed) {
  auto [Known, IsNew] = Result.Functions.try_emplace(Start, Placed);
  if (!IsNew && Known->second.Name != Placed.Name)
    Result.Aliases.emplace_back(Start, std::move(Placed));
}

Error AnnotationBuilder::addGlobal(StringRef Name, uint64_t Address,
                                   uint32_t Size, const Parameter &Declared) {
  auto Add = [&](uint64_t Start, uint64_t KnownSize) {
    const uint64_t Extent = std::max<uint64_t>({Size, KnownSize, 1});
    FoundGlobals.insert(Name);
    // Skip duplicates: every function that uses a global has a record of it.
    if (KnownGlobals.emplace(Name, Start, Declared.Is, Extent).second ||
        !Declared.Ranges.empty())
      Result.Globals.push_back({Name.str(), Start, Extent, Declared});
  };
  if (Address && !File.importAt(Address)) {
    const Symbol *Named = File.symbolAt(Address);
    Add(Address, Named && Named->Address == Address ? Named->Size : 0);
    return File.sectionAt(Address)
               ? Error::success()
               : failure("its address is not in the file's data");
  }
  SoughtGlobals.insert(Name);
  for (const Symbol *Defined : File.symbolsNamed(Name))
    Add(Defined->Address, Defined->Size);
  if (const Import *Elsewhere = File.importNamed(Name))
    Add(Elsewhere->Data, Elsewhere->Size);
  return Error::success();
}

static void addOnce(std::vector<std::string> &List, std::string Text) {
  if (List.empty() || List.back() != Text)
    List.push_back(std::move(Text));
}

void AnnotationBuilder::doubt(uint64_t Start, const Twine &Reason) {
  addOnce(Result.Trust[Start].Doubts, Reason.str());
}

void AnnotationBuilder::assume(uint64_t Start, const Twine &Sentence) {
  addOnce(Result.Trust[Start].Assumptions, Sentence.str());
}

Expected<Annotations> AnnotationBuilder::finish() {
  for (const Symbol &Each : File.Symbols)
    if (auto Declared = Result.Externs.find(Each.Name);
        Declared != Result.Externs.end() && !Each.IsLocal &&
        !Each.IsSuperseded && File.isCode(Each.Address))
      Result.Functions.try_emplace(File.withThumbBit(Each.Address),
                                   Declared->second);

  // If the file has symbols, a missing global was discarded by the linker.
  if (File.IsStripped)
    for (const StringRef Name : SoughtGlobals)
      if (!FoundGlobals.count(Name))
        return failure(
            "the annotated variable '" + Name +
            "' cannot be found; check the file before it is stripped");
  return std::move(Result);
}

} // namespace onsoc::verifier
