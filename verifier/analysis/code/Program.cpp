//===- Program.cpp - Files that see each other ----------------------------===//

#include "verifier/analysis/code/Program.h"
#include "verifier/analysis/code/Library.h"
#include "verifier/loader/Layout.h"

using namespace llvm;

namespace onsoc::verifier {

bool mayBind(StringRef Name, const Image &Provider) {
  const Model Does = modelOf(Name);
  if (Does == Model::Acquire || Does == Model::Release)
    return false;
  return (Does == Model::Unknown && indirectThunkRegister(Name).empty()) ||
         !holdsRuntime(Provider);
}

/// What a relocation against the symbol gives, in its own file.
static uint64_t addressOf(const Symbol &Offered, const Image &File) {
  const uint64_t Address = Offered.Address | Offered.IsThumb;
  if (const Import *Ifunc = File.importNamed(Offered.Name);
      Ifunc && Ifunc->Resolver == Address)
    return Ifunc->Data;
  return File.isCode(Address) ? File.withThumbBit(Address) : Address;
}

Program::Program(std::vector<const LoadedFile *> Members)
    : Files(std::move(Members)) {
  uint32_t NextUnit = 1;
  for (auto [Index, Each] : enumerate(Files)) {
    const Image &File = *Each->Contents;
    append_range(Globals, Each->Notes.Globals);
    HasExecutable |= File.Is == Image::Type::Executable;
    HasAbsoluteAddresses |= File.Is != Image::Type::Relocatable;
    for (const AddressRange Cluster : File.Clusters)
      Ends.emplace_back(Cluster.End + 4096, Index);
    Ends.emplace_back(File.ImportArea.End + 4096, Index);
    // Within Linux too, its thunks and hooks are known by name: it patches
    // them.
    if (isLinuxItself(File))
      for (const Symbol &Named : File.Symbols)
        if (Named.IsOffered && !mayBind(Named.Name, File) &&
            !Named.Name.ends_with("_thunk_array"))
          makeOpaque(Named);
    FirstUnits.push_back(NextUnit);
    NextUnit += 1 + File.Sections.size() + File.Imports.size();
  }
  sort(Ends);
  if (Files.size() == 1)
    return;

  DenseMap<StringRef, SmallVector<std::pair<const Image *, const Symbol *>, 1>>
      Offers;
  for (const LoadedFile *Each : Files)
    for (const Symbol &Offered : Each->Contents->Symbols)
      if (Offered.IsOffered)
        Offers[Offered.Name].emplace_back(Each->Contents.get(), &Offered);
  for (const LoadedFile *Each : Files)
    for (const Import &Wanted : Each->Contents->Imports) {
      Targets Found;
      for (const auto &[Provider, Offered] : Offers.lookup(Wanted.Name))
        if (const uint64_t Address = addressOf(*Offered, *Provider);
            !Wanted.Resolver && mayBind(Wanted.Name, *Provider) &&
            !is_contained(Found, Address))
          Found.push_back(Address);
      if (!Found.empty())
        bind(*Each, Wanted, std::move(Found));
    }
}

void Program::bind(const LoadedFile &Importer, const Import &Wanted,
                   Targets Found) {
  auto IsFunction = [&](uint64_t Address) {
    const Symbol *Named = symbolAt(Address);
    return importAt(Address) ||
           (isCode(Address) && (!Named || Named->IsFunction || !Named->Size));
  };
  if (all_of(Found, IsFunction)) {
    if (auto Declared = Importer.Notes.Externs.find(Wanted.Name);
        Declared != Importer.Notes.Externs.end())
      for (const uint64_t Start : Found)
        DeclaredByCallers.emplace(Start, &Declared->second);
    Functions[&Wanted] = std::move(Found);
    return;
  }
  // What one file declares of a variable holds in all of them.
  for (const uint64_t Address : Found) {
    for (const DeclaredGlobal &Each : Importer.Notes.Globals)
      if (const Symbol *Named = symbolAt(Address);
          Each.Address == Wanted.Data && Named)
        Globals.push_back({Each.Name, Address,
                           Named->Size ? Named->Size : Each.Size,
                           Each.Declared});
    for (const DeclaredGlobal &Each : notesAt(Address).Globals)
      if (Each.Address == Address && Found.size() > 1)
        Globals.push_back({Each.Name, Wanted.Data, Each.Size, Each.Declared});
  }
  if (Found.size() == 1)
    Variables[unitOf(Wanted.Data)] = {Wanted.Data, Found.front()};
}

size_t Program::searchFor(uint64_t Address) const {
  const auto Next = partition_point(
      Ends, [&](const auto &Each) { return Each.first <= Address; });
  return (Next == Ends.end() ? Ends.back() : *Next).second;
}

uint32_t Program::unitOf(uint64_t Address) const {
  const size_t Index = indexAt(Address);
  const Image &File = *Files[Index]->Contents;
  const uint32_t First = FirstUnits[Index];
  if (const Import *Elsewhere = File.importAt(Address))
    return First + 1 + File.Sections.size() + Elsewhere->Index;
  if (File.isLaidOut())
    return Files.size() == 1 ? 0 : First;
  const Section *Holder = File.sectionAt(Address);
  if (!Holder)
    Holder = File.sectionAt(Address - 1);
  return Holder ? First + 1 + (Holder - File.Sections.data()) : 0;
}

const Program::Variable *Program::variableOf(uint32_t Unit) const {
  const auto Found = Variables.find(Unit);
  return Found == Variables.end() ? nullptr : &Found->second;
}

ArrayRef<uint64_t> Program::definitionsOf(const Import &Callee) const {
  const auto Found = Functions.find(&Callee);
  return Found == Functions.end() ? ArrayRef<uint64_t>() : Found->second;
}

const Import *Program::calleeAt(uint64_t Address) const {
  const auto Found = Opaque.find(Address);
  return Found == Opaque.end() ? importAt(Address) : &Found->second;
}

void Program::makeOpaque(const Symbol &Function) {
  const uint64_t Start = Function.Address | Function.IsThumb;
  Opaque.try_emplace(Start, Import{Function.Name.str(), Start});
}

const Signature *Program::declarationOf(uint64_t Start) const {
  const auto &Own = notesAt(Start).Functions;
  if (const auto Found = Own.find(Start); Found != Own.end())
    return &Found->second;
  const auto Found = DeclaredByCallers.find(Start);
  return Found == DeclaredByCallers.end() ? nullptr : Found->second;
}

} // namespace onsoc::verifier
