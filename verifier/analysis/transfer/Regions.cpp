//===- Regions.cpp - What pointers can lead to ----------------------------===//

#include "verifier/analysis/transfer/Regions.h"

using namespace llvm;

namespace onsoc::verifier {

/// How far outside an array a compiler is taken to point, having folded a
/// constant part of the index into the address.
static constexpr uint64_t FoldingDistance = 512;

bool holdsSecrets(const Parameter &Pointer, Wide Begin, Wide End) {
  return Pointer.Ranges.empty() ||
         any_of(Pointer.Ranges, [&](const ByteRange &Range) {
           return Begin < Range.End && Range.Begin < End;
         });
}

std::optional<RegionId> Regions::addDeclared(const Parameter &Pointer,
                                             std::string Argument) {
  const RegionId Region = region::FirstDeclared + Buffers.size();
  if (Region == region::Forged)
    return std::nullopt;
  Buffers.push_back({&Pointer, std::move(Argument)});
  if (Pointer.Is != Kind::OutputPointer)
    SecretBuffers |= setOf(Region);
  return Region;
}

std::optional<RegionId> Regions::addOnChipStack(uint64_t Size) {
  static const Parameter OnChip = [] {
    Parameter Pointer;
    Pointer.Is = Kind::OnChipPointer;
    return Pointer;
  }();
  for (auto [I, Each] : enumerate(Buffers))
    if (Each.Declared == &OnChip && Each.AcquiredSize == Size)
      return region::FirstDeclared + I;
  const std::optional<RegionId> Region =
      addDeclared(OnChip, "the on-chip stack");
  if (Region) {
    Buffers.back().AcquiredSize = Size;
    OnChipStacks |= setOf(*Region);
  }
  return Region;
}

RegionId Regions::addPublic(const Parameter &Argument) {
  if (!Argument.IsPointer)
    return std::min<RegionId>(NextInteger++, region::End - 1);
  return NextPublic < region::FirstInteger ? NextPublic++ : region::Foreign;
}

bool Regions::isDeclaredSecret(RegionId Region, int64_t Offset) const {
  if (Region == region::Image)
    return secretGlobalIn(uint64_t(Offset), Wide(uint64_t(Offset)) + 1);
  return (setOf(Region) & region::Declared) &&
         holdsSecrets(*declared(Region).Declared, Offset, Wide(Offset) + 1);
}

bool Regions::hasGlobalIn(uint32_t Unit) const {
  return any_of(Subject.Globals, [&](const DeclaredGlobal &Each) {
    return Subject.unitOf(Each.Address) == Unit;
  });
}

Form Regions::imagePointer(uint64_t Address, uint64_t Symbol) const {
  Form Pointer(region::Image,
               Interval::exactly(Address, Subject.pointerSize()));
  Pointer.Unit = Subject.unitOf(Symbol ? Symbol : Address);
  classify(Pointer);
  return Pointer;
}

Value Regions::imagePointers(ArrayRef<uint64_t> Addresses) const {
  Value Any = Value::exactly(0, Subject.pointerSize());
  if (!is_contained(Addresses, 0))
    Any.Forms.clear();
  for (const uint64_t Each : Addresses)
    if (Each)
      Any.Forms.push_back(imagePointer(Each));
  return Any;
}

Value Regions::withAddresses(Value Word) const {
  if (Word.size() != Subject.pointerSize())
    return Word;
  for (Form &Each : Word.Forms)
    if (Each.isNumber() && Each.Offset.isExact() &&
        Subject.isAbsoluteAddress(Each.Offset.first()))
      Each = imagePointer(Each.Offset.first());
  return Word;
}

bool Regions::isLabel(uint64_t Address) const {
  if (!Subject.isCode(Address))
    return false;
  const Symbol *Holder = Subject.symbolAt(Address);
  return !Holder || !Holder->IsFunction ||
         Holder->Address != Subject.withoutThumbBit(Address);
}

void Regions::classify(Form &Pointer) const {
  if (!(Pointer.Plus & setOf(region::Image)) || Pointer.Minus)
    return;
  if (const Program::Variable *Bound = Subject.variableOf(Pointer.Unit)) {
    const Interval Distance = Interval::exactly(
        Bound->Defined - Bound->Imported, Pointer.Offset.size());
    Pointer.Offset = Pointer.Offset + Distance;
    Pointer.Anchor += Distance.signedFirst();
    Pointer.Unit = Subject.unitOf(Bound->Defined);
    Pointer.Globals |= globalKindsAt(Bound->Defined);
  }
  if (Pointer.Offset.isExact())
    Pointer.Globals = globalKindsAt(Pointer.Offset.first()) |
                      (isLabel(Pointer.Offset.first()) ? MayBeLabel : 0);
}

const DeclaredGlobal *Regions::globalAt(uint64_t Address) const {
  for (const DeclaredGlobal &Each : Subject.Globals)
    if (Address - Each.Address < Each.Size)
      return &Each;
  return nullptr;
}

const DeclaredGlobal *Regions::secretGlobalIn(Wide Begin, Wide End) const {
  for (const DeclaredGlobal &Each : Subject.Globals)
    if (Begin < Wide(Each.Address) + Each.Size && Each.Address < End &&
        holdsSecrets(Each.Declared, Begin - Each.Address, End - Each.Address))
      return &Each;
  return nullptr;
}

static uint8_t kindsOf(const DeclaredGlobal &Variable) {
  return MayReadSecrets |
         (takesSecrets(Variable.Declared.Is) ? 0 : MayRefuseSecrets) |
         (Variable.Declared.Is == Kind::OnChipPointer ? 0 : MayBeOffChip);
}

uint8_t Regions::globalKindsAt(uint64_t Address) const {
  if (const DeclaredGlobal *Inside = globalAt(Address))
    return kindsOf(*Inside);
  uint8_t Nearby = 0;
  for (const DeclaredGlobal &Each : Subject.Globals)
    if (Address - (Each.Address - FoldingDistance) <
        Each.Size + 2 * FoldingDistance)
      Nearby |= kindsOf(Each);
  if (!Nearby)
    return OrdinaryGlobal;
  const Section *Holder = Subject.sectionAt(Address);
  if (!Holder)
    return Nearby;
  const Symbol *Other = Subject.symbolAt(Address);
  const bool StartsOther = Holder->Executable || Address == Holder->Address ||
                           (Other && Other->Address == Address);
  return StartsOther ? OrdinaryGlobal : OrdinaryGlobal | MayReadSecrets;
}

} // namespace onsoc::verifier
