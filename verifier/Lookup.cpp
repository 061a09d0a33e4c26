//===- Lookup.cpp - From the names that a user gives to addresses ---------===//

#include "verifier/Lookup.h"
#include "abi/Names.h"
#include "verifier/Support.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Support/GlobPattern.h"

using namespace llvm;

namespace onsoc::verifier {

static std::optional<uint64_t> parseAddress(StringRef Text) {
  uint64_t Address = 0;
  if (!Text.consume_front_insensitive("0x") || Text.getAsInteger(16, Address))
    return std::nullopt;
  return Address;
}

/// Takes `symbol+0x10` apart. Any other name has the offset 0.
static std::pair<StringRef, uint64_t> splitOffset(StringRef Name) {
  const auto [Head, Tail] = Name.rsplit('+');
  if (const std::optional<uint64_t> Offset = parseAddress(Tail))
    return {Head, *Offset};
  return {Name, 0};
}

bool namesPlace(StringRef Name) {
  return parseAddress(Name) || splitOffset(Name).first != Name;
}

Targets lookUp(const Image &File, StringRef Name, bool OnlyCode) {
  Targets Found;
  if (const std::optional<uint64_t> Address = parseAddress(Name)) {
    // In an object every section starts at 0, and `.text` is the one meant.
    for (const Section &Each : File.Sections) {
      if (*Address - Each.FileAddress >= Each.Size ||
          (OnlyCode && !Each.Executable))
        continue;
      const uint64_t Loaded = *Address - Each.FileAddress + Each.Address;
      if (Each.Name == (OnlyCode ? ".text" : ".data"))
        return {Loaded};
      Found.push_back(Loaded);
    }
    return Found;
  }
  const auto [Base, Offset] = splitOffset(Name);
  for (const Symbol *Each : File.symbolsNamed(Base))
    if (!OnlyCode || File.isCode(Each->Address + Offset))
      Found.push_back(Each->Address + Offset);
  return Found;
}

Targets lookUp(const Program &Subject, const Image &Near, StringRef Name) {
  Targets Found = lookUp(Near, Name, /*OnlyCode=*/false);
  if (Found.empty() && !parseAddress(Name))
    for (const LoadedFile *Each : Subject.Files)
      append_range(Found, lookUp(*Each->Contents, Name, /*OnlyCode=*/false));
  for (uint64_t &Address : Found) {
    if (Subject.isCode(Address))
      Address = Subject.withThumbBit(Address);
    if (const Import *Ifunc = Subject.fileAt(Address).importNamed(Name);
        Ifunc && Ifunc->Resolver == Address)
      Address = Ifunc->Data;
  }
  return Found;
}

FunctionIndex::FunctionIndex(ArrayRef<Input> Given) : Given(Given) {
  for (const Input &In : Given) {
    auto Add = [&](StringRef Name) {
      if (auto &Files = BySymbol[Name]; Files.empty() || Files.back() != &In)
        Files.push_back(&In);
    };
    for (const Symbol &Each : In.image().Symbols)
      if (In.image().isCode(Each.Address))
        Add(Each.Name);
    for (const Import &Each : In.image().Imports)
      if (Each.Resolver)
        Add(Each.Name);
  }
}

void FunctionIndex::demangleAll() {
  if (!ByAnyName.empty())
    return;
  for (const auto &[Name, Files] : BySymbol) {
    auto IsFunction = [Name = Name](const Input *In) {
      return any_of(In->image().symbolsNamed(Name), [](const Symbol *Each) {
        return (Each->IsFunction || Each->IsOffered) && !Each->isClone();
      });
    };
    if (any_of(Files, IsFunction))
      for (std::string &Each : namesOf(Name))
        ByAnyName[std::move(Each)].push_back(Name);
  }
}

Expected<std::vector<FunctionIndex::Match>>
FunctionIndex::find(StringRef Name) {
  std::vector<Match> Found;
  if (parseAddress(Name)) {
    for (const Input &In : Given)
      Found.push_back({&In, Name});
    return Found;
  }
  for (const Input *In : BySymbol.lookup(splitOffset(Name).first))
    Found.push_back({In, Name});
  if (!Found.empty())
    return Found;

  demangleAll();
  SetVector<StringRef> Symbols;
  if (const auto Same = ByAnyName.find(Name); Same != ByAnyName.end()) {
    Symbols.insert_range(Same->second);
  } else if (Name.find_first_of("*?[") != StringRef::npos) {
    Expected<GlobPattern> Glob = GlobPattern::create(Name);
    if (!Glob)
      return failure("'" + Name + "'", Glob.takeError());
    for (const auto &[Each, Named] : ByAnyName)
      if (Glob->match(Each))
        Symbols.insert_range(Named);
  }
  // Of a function's aliases, one is enough.
  std::set<uint64_t> Seen;
  for (const StringRef Symbol : Symbols)
    for (const Input *In : BySymbol.lookup(Symbol))
      if (count_if(lookUp(In->image(), Symbol, /*OnlyCode=*/true),
                   [&](uint64_t Start) { return Seen.insert(Start).second; }))
        Found.push_back({In, Symbol});
  return Found;
}

Error makeOpaque(StringRef Name, Inputs &Files) {
  Expected<GlobPattern> Glob = GlobPattern::create(Name);
  if (!Glob)
    return failure("'" + Name + "'", Glob.takeError());
  for (LinkedProgram &Linked : Files.Programs)
    for (const LoadedFile *File : Linked.Subject.Files)
      for (const Symbol &Each : File->Contents->Symbols)
        if (Each.IsFunction && Glob->match(Each.Name))
          Linked.Subject.makeOpaque(Each);
  return Error::success();
}

static bool resolveIn(Program &Subject, const Image &File, StringRef Slot,
                      uint64_t Target) {
  const Targets Places = lookUp(File, Slot, /*OnlyCode=*/false);
  const Import *Callee = File.importNamed(Slot);
  // An ifunc may go by another name, or by the address of its resolver.
  if (!Callee && Places.size() == 1 && !Subject.importAt(Target))
    Callee = File.importNamed(File.describe(Places.front()));
  if (!Callee && (Places.size() != 1 || File.isCode(Places.front())))
    return false;
  Targets &Known = Callee ? Subject.ResolvedImports[Callee]
                          : Subject.ResolvedSlots[Places.front()];
  if (!is_contained(Known, Target))
    Known.push_back(Target);
  return true;
}

Error applyResolution(const Resolution &Given, Inputs &Files) {
  bool FoundTarget = false, Applied = false;
  for (LinkedProgram &Linked : Files.Programs)
    for (const LoadedFile *Each : Linked.Subject.Files) {
      const Image &File = *Each->Contents;
      Targets Found = lookUp(File, Given.Target, /*OnlyCode=*/false);
      const bool HasSlot =
          File.importNamed(Given.Slot) ||
          !lookUp(File, Given.Slot, /*OnlyCode=*/false).empty();
      if (!Found.empty() || HasSlot)
        Found = lookUp(Linked.Subject, File, Given.Target);
      // A variable may lead to another file's function, such as memset.
      if (const Import *Elsewhere = File.importNamed(Given.Target);
          Elsewhere && !Elsewhere->Resolver && !File.importNamed(Given.Slot))
        Found = {Elsewhere->Data};
      if (Found.size() > 1 && HasSlot)
        return failure("'" + Given.Target + "' names several things for " +
                       File.name());
      FoundTarget |= !Found.empty();
      Applied |= !Found.empty() &&
                 resolveIn(Linked.Subject, File, Given.Slot, Found.front());
    }
  if (!FoundTarget)
    return failure("'" + Given.Target + "' is not in any file");
  if (!Applied)
    return failure("'" + Given.Slot +
                   "' is not an ifunc, an import or a variable of a file "
                   "that sees '" +
                   Given.Target + "'");
  return Error::success();
}

} // namespace onsoc::verifier
