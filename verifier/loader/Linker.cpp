//===- Linker.cpp - Applies a file's relocations --------------------------===//

#include "verifier/loader/Linker.h"
#include "verifier/Support.h"
#include "llvm/Support/Endian.h"

using namespace llvm;

namespace onsoc::verifier {

using SymbolState = LinkSymbol::Is;

static uint64_t pageOf(uint64_t Address) {
  return alignDown(Address, PageSize);
}

Linker::Linker(Image &File, uint64_t CodeEnd, uint64_t DataEnd,
               size_t SymbolCount, uint64_t ImportSpace)
    : File(File), NextStub(alignTo(CodeEnd, StubSize) + StubSize),
      UnknownSlot(alignTo(DataEnd, PageSize) + PageSize),
      Got(UnknownSlot + PageSize), GotEnd(Got),
      NextImportData(Got + alignTo(8 * SymbolCount + 1, PageSize)),
      ImportSize(
          std::max(pageOf(ImportSpace / 2 / (SymbolCount + 1)), PageSize)) {
  File.ImportArea = {CodeEnd, NextImportData};
}

const Import &Linker::import(StringRef Name, uint64_t Resolver) {
  const Import *&Same = Known[{Name.str(), Resolver}];
  if (!Same) {
    NextImportData += 2 * ImportSize;
    File.Imports.push_back({Name.str(), NextStub, NextImportData, ImportSize,
                            Resolver, uint32_t(File.Imports.size())});
    NextStub += StubSize;
    File.ImportArea.End = NextImportData + ImportSize;
    Same = &File.Imports.back();
  }
  return *Same;
}

static uint64_t addressOf(const LinkSymbol &Target) {
  return Target.From ? Target.From->Data : Target.Address;
}

static bool mayBeNull(const LinkSymbol &Target) {
  return Target.IsWeak && Target.From && !Target.From->Resolver;
}

uint64_t Linker::slotFor(const LinkSymbol &Target) {
  auto [Found, IsNew] = SlotsByTarget.try_emplace(addressOf(Target), GotEnd);
  if (IsNew) {
    Slot &Entry = File.Slots[GotEnd];
    Entry.Target = addressOf(Target);
    Entry.IsBinding = true;
    Entry.MayBeNull = mayBeNull(Target);
    GotEnd += File.pointerSize();
  }
  return Found->second;
}

/// Only a function's symbol says which instruction set it uses.
static uint64_t branchTarget(bool FromThumb, const LinkSymbol &Target) {
  if (Target.From)
    return Target.From->Stub | FromThumb;
  return Target.IsFunction ? Target.Address : Target.Address | FromThumb;
}

std::optional<int64_t> Linker::compute(RelocationType Type,
                                       const LinkSymbol &Target, int64_t Addend,
                                       uint64_t Place) {
  if (Type.Computes == Formula::UnknownSlot)
    return UnknownSlot + Addend - Place;
  if (Type.Computes == Formula::UnknownSlotPage)
    return pageOf(UnknownSlot) - pageOf(Place);
  if (Target.State == SymbolState::Unusable || Type.Computes == Formula::Paired)
    return std::nullopt;

  switch (Type.Computes) {
  case Formula::Branch:
    return branchTarget(Type.Fills->IsThumbBranch, Target) + Addend - Place;
  case Formula::GotAbsolute:
    return slotFor(Target) + Addend;
  case Formula::GotRelative:
    return slotFor(Target) + Addend - Place;
  case Formula::GotPage:
    return pageOf(slotFor(Target)) - pageOf(Place);
  case Formula::GotOffset:
    return slotFor(Target) + Addend - Got;
  case Formula::ToGot:
    return Got + Addend - Place;
  default:
    break;
  }

  // Code that tests such an address must not be told that it is not null.
  if (mayBeNull(Target) && File.isCode(Place))
    return std::nullopt;
  const uint64_t Address =
      (Target.Name == "_GLOBAL_OFFSET_TABLE_" ? Got : addressOf(Target)) +
      Addend;
  switch (Type.Computes) {
  case Formula::Relative:
    return Address - Place;
  case Formula::Page:
    return pageOf(Address) - pageOf(Place);
  case Formula::FromGot:
    return Address - Got;
  case Formula::Subtracted:
    return -Address;
  default:
    return Address;
  }
}

Error Linker::applyStatic(const Relocation &Fixup,
                          MutableArrayRef<uint8_t> Bytes, uint64_t Address) {
  const RelocationType *Type =
      File.platform().Relocations.findStatic(Fixup.Type);
  if (Type && Type->Computes == Formula::Ignored)
    return Error::success();
  const unsigned Size = Type ? Type->Fills->Size : 1;
  if (Fixup.Offset > Bytes.size() || Bytes.size() - Fixup.Offset < Size)
    return failure("a relocation lies outside its section");

  uint8_t *Field = &Bytes[Fixup.Offset];
  const uint64_t Place = Address + Fixup.Offset;
  std::optional<int64_t> Result;
  int64_t Addend = 0;
  if (Type && Type->Computes == Formula::Paired && Address &&
      Fixup.Addend == 0) {
    LowParts.push_back({Type->Fills, Field, Place, Fixup.Target.Address});
    return Error::success();
  }
  if (Type && (Fixup.Addend || Type->Fills->Read)) {
    Addend = Fixup.Addend ? *Fixup.Addend : Type->Fills->Read(Field);
    Result = compute(*Type, Fixup.Target, Addend, Place);
  }
  if (Result &&
      is_contained({Formula::Added, Formula::Subtracted}, Type->Computes))
    Result = uint64_t(Type->Fills->Read(Field)) + *Result;
  // An address that is so far from its symbol would pass for a plain number.
  if (Result && Address && Addend && Type->Computes == Formula::Absolute &&
      Fixup.Target.State != SymbolState::Number && File.isCode(Place) &&
      !File.isAbsoluteAddress(*Result))
    Result.reset();
  const bool Applied =
      Result && Type->Fills->Write(Field, *Result >> Type->Shift, Place);
  if (!Address)
    return Applied ? Error::success()
                   : failure("an annotation names something with no address");

  const bool IsViaGot = Type && Type->Computes >= Formula::GotAbsolute &&
                        Type->Computes <= Formula::GotOffset;
  std::optional<Reference> Refers;
  if (Fixup.Target.State == SymbolState::Defined || Fixup.Target.From) {
    Refers = {Place, addressOf(Fixup.Target) + Addend,
              Fixup.Target.IsFunction ? Fixup.Target.Address : 0,
              IsViaGot ? slotFor(Fixup.Target) : addressOf(Fixup.Target)};
    File.References.push_back(*Refers);
  }
  if (Applied && Type->Fills->IsHighPart)
    HighParts[Place] = {*Result, Refers};
  if (!Applied) {
    File.Unresolved[Place] = Type ? Size : 4;
  } else if (Type->Computes == Formula::Absolute &&
             Type->Fills == (File.pointerSize() == 8 ? &Word64 : &Word32) &&
             Fixup.Target.State != SymbolState::Number) {
    Slot &Pointer = File.Slots[Place];
    Pointer.Target = *Result;
    Pointer.MayBeNull = mayBeNull(Fixup.Target);
  }
  return Error::success();
}

void Linker::applyDynamic(const Relocation &Fixup, bool BindsNow) {
  const DynamicRelocation Does =
      File.platform().Relocations.findDynamic(Fixup.Type);
  const uint64_t Place = File.fromLinkAddress(Fixup.Offset);
  const ArrayRef<uint8_t> Field = File.bytesFrom(Place);
  if (Does == DynamicRelocation::None)
    return;
  if (Does == DynamicRelocation::Other || Field.size() < File.pointerSize() ||
      Fixup.Target.State == SymbolState::Unusable) {
    File.Unresolved[Place] =
        std::max<uint64_t>(File.pointerSize(), Fixup.Target.Size);
    return;
  }

  const bool IsBinding = Does == DynamicRelocation::GotEntry ||
                         (Does == DynamicRelocation::Absolute && Fixup.Addend &&
                          File.sectionAt(Place)->Name == ".got") ||
                         Does == DynamicRelocation::PltEntry;
  uint64_t Addend = Fixup.Addend.value_or(0);
  if (!Fixup.Addend && !IsBinding)
    Addend = File.pointerSize() == 8 ? support::endian::read64le(Field.data())
                                     : support::endian::read32le(Field.data());

  Slot &Pointer = File.Slots[Place];
  Pointer.IsBinding = IsBinding || Does == DynamicRelocation::Ifunc;
  Pointer.IsLazy = Does == DynamicRelocation::PltEntry && !BindsNow;
  if (Does == DynamicRelocation::Relative) {
    Pointer.Target = File.fromLinkAddress(Addend);
  } else if (Does == DynamicRelocation::Ifunc) {
    const uint64_t Resolver = File.fromLinkAddress(Addend);
    Pointer.Target = import(File.describe(Resolver), Resolver).Data;
  } else {
    Pointer.Target = addressOf(Fixup.Target) + Addend;
    Pointer.MayBeNull =
        mayBeNull(Fixup.Target) && Does != DynamicRelocation::PltEntry;
    if (Fixup.Target.State == SymbolState::Defined && Fixup.Target.IsFunction)
      Pointer.Preemptible = Fixup.Target.Name;
  }
  File.References.push_back({Place, Pointer.Target});
}

void Linker::applyLowParts() {
  for (const LowPart &Low : LowParts) {
    const auto High = HighParts.find(Low.High);
    if (High == HighParts.end() ||
        !Low.Fills->Write(Low.Bytes, High->second.Result, Low.Place))
      File.Unresolved[Low.Place] = Low.Fills->Size;
    else if (const std::optional<Reference> &Refers = High->second.Refers)
      File.References.emplace_back(*Refers).From = Low.Place;
  }
}

void Linker::finish() {
  applyLowParts();
  if (GotEnd == Got)
    return;
  Section &Table = File.Sections.emplace_back();
  Table.Name = ".got";
  Table.Address = Got;
  Table.Size = GotEnd - Got;
}

} // namespace onsoc::verifier
