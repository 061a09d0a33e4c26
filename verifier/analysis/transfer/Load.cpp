//===- Load.cpp - What a load may read ------------------------------------===//

#include "verifier/analysis/domain/Join.h"
#include "verifier/analysis/transfer/Access.h"
#include "verifier/analysis/transfer/Fields.h"
#include "verifier/analysis/transfer/ImageData.h"

using namespace llvm;

namespace onsoc::verifier {

using Space = Destination::Space;

/// How many entries of a table of data are read one by one.
static constexpr uint64_t MaxOtherTable = 32;
/// Where x86-64 keeps the stack protector's guard, from the thread pointer.
static constexpr int64_t CanaryOffset = 0x28;

/// A new secret, read from memory that is declared to hold secrets.
Taint Access::secretFrom(const Destination &From) {
  Cell Byte;
  if (From.In == Space::Buffer) {
    const Regions::Buffer &Of = M.Layout.declared(From.region());
    M.introduce(Byte, "memory behind " + Of.Argument + " (" +
                          nameOf(Of.Declared->Is) + ")");
  } else if (From.In == Space::Image && !From.Marks) {
    const DeclaredGlobal *Variable = M.Layout.globalAt(From.Where.Anchor);
    M.introduce(Byte, Variable ? "the variable '" + Variable->Name + "'"
                               : "an annotated variable");
  } else {
    M.introduce(Byte, "memory behind an annotated pointer");
  }
  M.HasSeenSecret = true;
  return {Byte.node(), 0};
}

void Access::loadExactly(const Destination &From, MutableCells Into,
                         const Effect *By) {
  const RegionId Region = From.region();
  const int64_t Start = From.lowest();
  if (From.In == Space::Stack)
    return loadStack(M, Now, {Region, Start}, Into, By);

  const bool AllSecret = From.In == Space::Buffer &&
                         M.Layout.declared(Region).Declared->Ranges.empty();
  CellBuffer Stray(Into.size()), Known(Into.size()), Public(Into.size());
  Now.Written.read(Region, Start, Stray);
  Now.PublicOutput.read(Region, Start, Known);
  if (From.In == Space::Image)
    loadImageBytes(M, Now, Start, Public);
  else if (!AllSecret)
    M.Values.defineOpaque(Public, Now.publicContents());

  NodeId Secret = 0;
  for (auto [I, Byte] : enumerate(Into)) {
    if (I % Cell::MaxIndex == 0)
      Secret = 0;
    if (Stray[I].isSecret()) {
      Byte = Stray[I];
    } else if (!Known[I].isUntouched()) {
      Byte = Known[I];
    } else if (AllSecret || M.Layout.isDeclaredSecret(Region, Start + I)) {
      Secret = Secret ? Secret : secretFrom(From).Secret;
      Byte = Cell(Secret, I % Cell::MaxIndex, true);
    } else {
      Byte = Public[I];
    }
  }
  loadFields(M, From, Into);
}

/// Reads each entry that the offset may select, if there are few.
bool Access::loadTable(const Destination &From, MutableCells Into) {
  const Interval &Offsets = From.Where.Offset;
  const bool IsJumpTable = M.MayReadJumpTable && From.In == Space::Image;
  if (!From.isBounded() ||
      Offsets.steps() >= (IsJumpTable ? MaxJumpTable : MaxOtherTable) ||
      Into.size() > 8 || From.In == Space::Buffer ||
      (From.In == Space::Image && (From.Where.Globals & MayReadSecrets)) ||
      (From.In == Space::Stack && Into.size() != M.Convention.PointerSize))
    return false;

  const bool KeepsEach =
      IsJumpTable &&
      M.Subject.isConstant(From.lowest(), Offsets.span() + Into.size());
  std::optional<Value> Any;
  Destination Entry = From;
  for (uint64_t Index = 0; Index <= Offsets.steps(); ++Index) {
    Entry.Where.Offset = Interval::exactly(
        Offsets.first() + Index * Offsets.stride(), Offsets.size());
    loadExactly(Entry, Into, nullptr);
    if (anySecret(Into))
      return false;
    const Value Next = M.Shared.readAddress(Into, Now.Known);
    if (Any && KeepsEach) {
      append_range(Any->Forms, Next.Forms);
      Any->DerivedFrom |= Next.DerivedFrom;
    } else if (Any) {
      Any->join(Next);
    } else {
      Any = Next;
    }
  }
  M.Values.define(Into, *Any);
  return true;
}

/// A secret that was stored to the same public memory by its other name.
static NodeId secretThroughAlias(const State &Now, RegionSet Regions) {
  constexpr RegionSet Foreign = setOf(region::Foreign);
  if (!Now.HasStoredInClear)
    return 0;
  // Decisions may have copied the distance between any two of these.
  const RegionSet Copied = Now.Exposed.Copied & region::Undeclared;
  const RegionSet Aliases = (Regions & Foreign ? Now.Aliased : 0) |
                            (Regions & Now.Aliased ? Foreign : 0) |
                            (Regions & Copied ? Copied & ~Regions : 0);
  if (Aliases & Now.Tainted)
    return Now.TaintedBy;
  return Aliases & setOf(region::Image)
             ? Now.Written.secretIn(setOf(region::Image))
             : 0;
}

/// A secret that may lie there at an unknown offset, or 0.
static NodeId straySecret(Machine &M, const State &Now, const Destination &From,
                          uint64_t Size) {
  // In a closed world, only code that names a pointer variable writes to it.
  if (M.Subject.Pointers != World::Open && From.In == Space::Image &&
      From.isExact() &&
      M.Subject.fileAt(From.lowest()).Slots.count(From.lowest()))
    return 0;
  const bool IsDirect = From.Regions & Now.Tainted;
  const NodeId Secret =
      IsDirect ? Now.TaintedBy : secretThroughAlias(Now, From.Regions);
  if (!Secret || readsOnlyConstants(M, From, Size))
    return 0;
  return IsDirect || !M.relyOn(event::Standing::Guessed,
                               "no secret is read back through another pointer "
                               "than it was stored through")
             ? Secret
             : 0;
}

/// All that may be loaded from a place that is not known exactly.
Taint Access::summarise(const Destination &From, Element Each) {
  if (From.Marks)
    return secretFrom(From);
  if (const NodeId Secret = straySecret(M, Now, From, Each.Size))
    return {Secret, 0};
  if (From.In == Space::Stack)
    return loadStack(M, Now, From, Each) | Taint{0, setOf(region::Forged)};
  if (From.In == Space::Public)
    return Now.publicContents() |
           Taint{0, From.Regions & setOf(region::Thread)};

  const Wide Begin = From.isBounded() ? From.lowest() : INT64_MIN;
  const Wide End = From.isBounded() ? From.end(Each.Size) : INT64_MAX;
  if (From.In == Space::Buffer
          ? holdsSecrets(*M.Layout.declared(From.region()).Declared, Begin, End)
          : mayReadSecretGlobal(M, From, Each.Size))
    return secretFrom(From);
  Taint Found = From.In == Space::Image
                    ? publicImageBytes(M, Now, From, Each.Size)
                    : Now.publicContents();
  Found.Provenance |= fieldsInReach(M, From, Each.Size);
  Taint Stored;
  for (const Memory::Page &Page :
       Now.Written.pagesIn(From.region(), Begin, End))
    M.Values.gather(Page.Data->Bytes, Stored);
  return Stored && !readsOnlyConstants(M, From, Each.Size) ? Found | Stored
                                                           : Found;
}

void Access::loadFrom(const Destination &From, MutableCells Into,
                      const Effect *By) {
  const bool IsFollowed = From.In != Space::Public && !From.Marks &&
                          !straySecret(M, Now, From, Into.size());
  if (IsFollowed && From.isExact())
    loadExactly(From, Into, By);
  else if (!IsFollowed ||
           !loadTable(boundPointerTable(M, From, Into.size()), Into))
    M.Values.defineOpaque(Into, summarise(From, {Into.size()}));

  const Memory::ByteMask Garbled =
      M.SealKey ? garbledBytes(M, Now, From, Into.size(), Through) : 0;
  if (!Garbled)
    return;
  CellBuffer Garbage(Into.size());
  M.Values.defineOpaque(Garbage, {M.SealKey, 0});
  for (auto [I, Byte] : enumerate(Into))
    if (Garbled >> I % Memory::PageSize & 1)
      Byte = Garbage[I];
}

void Access::load(const Address &From, MutableCells Into, const Effect *By,
                  bool Partial) {
  const Destinations Sources = resolve(From, Into.size());
  if (Into.empty())
    return;
  if (From.Secret) {
    // Which entry was read is itself a secret.
    M.Values.defineOpaque(Into, {From.Secret, 0});
    return;
  }
  const Destination &First = Sources.front();
  loadFrom(First, Into, By);
  CellBuffer Other(Into.size(), Cell::constant(0));
  if (Partial)
    blend(M.Shared, Into, Other, Now.Known);
  for (const Destination &Each : drop_begin(Sources)) {
    loadFrom(Each, Other, nullptr);
    blend(M.Shared, Into, Other, Now.Known);
  }
  if (Partial || Sources.size() > 1)
    return;

  if (From.Is.DerivedFrom == setOf(region::Thread) &&
      From.Displacement == CanaryOffset && !anySecret(Into) &&
      M.Values[Cells(From.Base).front().node()].Size == 0)
    M.Values.defineOpaque(Into, M.Values.taintOf(Into) |
                                    Taint{0, setOf(region::Canary)});
  // Two loads of a secret that nothing has written to give the same bytes.
  if (First.In == Space::Buffer && !(First.Regions & Now.Modified) &&
      M.Layout.declared(First.region()).Declared->Is == Kind::SecretPointer &&
      Into.front().isSecret() && runLength(Into) == Into.size() &&
      !straySecret(M, Now, First, Into.size()))
    M.Past.define(
        Into.front().node(),
        {Definition::Kind::Effect, Op::Load, From.Base, {}, From.Displacement});
}

Taint Access::scan(const Address &From, Cells Count) {
  const std::optional<Address> Bytes = spanOf(From, Count);
  if (!Bytes)
    return {};
  Taint Found{From.Secret, 0};
  for (const Destination &Each : resolve(*Bytes, 1)) {
    Found |= summarise(Each, {1, {}, false, /*IsBulk=*/true});
    if (M.SealKey && garbledBytes(M, Now, Each, 1, Through))
      Found |= {M.SealKey, 0};
  }
  return Found;
}

} // namespace onsoc::verifier
