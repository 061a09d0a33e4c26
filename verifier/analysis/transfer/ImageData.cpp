//===- ImageData.cpp - The file's own constants and variables -------------===//

#include "verifier/analysis/transfer/ImageData.h"
#include "verifier/analysis/domain/Join.h"

using namespace llvm;

namespace onsoc::verifier {

using event::Standing;

static constexpr StringLiteral IndexStaysInVariable =
    "an index with no known bound stays within the variable whose address it "
    "is added to";

static void notePointerVariable(State &Now, uint64_t Variable, uint64_t First) {
  if (!is_contained(Now.PointerVariables, std::pair(Variable, First)))
    Now.PointerVariables.emplace_back(Variable, First);
}

/// All that a pointer variable may hold, if the user's word settles that.
static std::optional<Targets> settledTargets(Machine &M, uint64_t Variable,
                                             uint64_t First) {
  if (const auto Resolved = M.Subject.ResolvedSlots.find(Variable);
      Resolved != M.Subject.ResolvedSlots.end())
    return Resolved->second;
  const Image &File = M.Subject.fileAt(Variable);
  if (M.Subject.Pointers == World::Open || !M.Options.Finder ||
      !File.isWritable(Variable) || !File.sectionAt(Variable) ||
      File.isUnresolved(Variable, 1))
    return std::nullopt;
  std::optional<Targets> Stored =
      M.Options.Finder->storedIn(Variable, M.Target);
  if (Stored && !is_contained(*Stored, First) &&
      (Stored->empty() || M.Subject.Pointers != World::Initialised))
    Stored->insert(Stored->begin(), First);
  // A variable that is only ever zero may well be a number.
  return Stored == Targets{0} ? std::nullopt : Stored;
}

static Value assumeTargets(Machine &M, uint64_t Variable,
                           ArrayRef<uint64_t> Held) {
  M.assume("the pointer at " + M.Subject.describe(Variable) + " leads to " +
           M.describe(Held));
  return M.Layout.imagePointers(Held);
}

static Value readSlot(Machine &M, State &Now, uint64_t From, const Slot &Held) {
  const Image &File = M.Subject.fileAt(From);
  // The lazy binder saves the registers.
  if (Held.IsLazy)
    M.handOver(event::Handover::Receiver::Callee, Now);
  const bool IsFixed = Held.IsBinding || !File.isWritable(From);
  if (!IsFixed || M.Subject.ResolvedSlots.count(From))
    if (const auto Settled = settledTargets(M, From, Held.Target))
      return assumeTargets(M, From, *Settled);

  Value Pointer =
      M.Layout.imagePointer(Held.Target, M.Code.symbolNamedIn(From, 1));
  if (Held.IsBinding && !Held.Preemptible.empty())
    M.assume("'" + Held.Preemptible + "' binds to this file's definition");
  if (Held.MayBeNull)
    Pointer.join(Value::exactly(0, File.pointerSize()));
  if (IsFixed)
    return Pointer;
  Pointer.join(Value::any(File.pointerSize(), Now.publicContents().Provenance));
  notePointerVariable(Now, From, Held.Target);
  return Pointer;
}

static void loadSlots(Machine &M, State &Now, uint64_t From,
                      MutableCells Into) {
  const Image &File = M.Subject.fileAt(From);
  const unsigned PointerSize = File.pointerSize();
  auto Put = [&](uint64_t Start, const Value &Held) {
    CellBuffer Pointer(PointerSize);
    M.Values.define(Pointer, Held);
    for (auto [I, Byte] : enumerate(Pointer))
      if (Start + I - From < Into.size())
        Into[Start + I - From] = Byte;
  };
  for (auto Each = File.Slots.upper_bound(From - PointerSize);
       Each != File.Slots.end() && Each->first < From + Into.size(); ++Each)
    Put(Each->first, readSlot(M, Now, Each->first, Each->second));
  if (File.Slots.count(From))
    return;

  // With no relocation, only a call shows that a variable is a pointer.
  const ArrayRef<uint8_t> Initial =
      File.bytesFrom(From).take_front(PointerSize);
  const uint64_t First =
      *constantIn(CellBuffer(map_range(Initial, Cell::constant)));
  if (M.Subject.ResolvedSlots.count(From) ||
      (M.MayReadJumpTable && Into.size() == PointerSize &&
       (!First || File.isAbsoluteAddress(First))))
    if (const auto Settled = settledTargets(M, From, First))
      Put(From, assumeTargets(M, From, *Settled));
}

/// The loader's layout of an object is not the linker's, so what a relocation
/// has put into a word is no constant.
static void hideLayout(Machine &M, uint64_t From, MutableCells Into) {
  for (const auto &[Place, Symbol] :
       M.Code.relocationsIn(From - 3, From + Into.size())) {
    if (M.Subject.fileAt(Place).Slots.count(Place))
      continue;
    const std::optional<uint64_t> Number = constantIn(Into.take_front(8));
    if (Place == From && Number && (Into.size() == 4 || Into.size() == 8)) {
      Form Distance(region::Distance, Interval::exactly(*Number, Into.size()));
      Distance.Unit = M.Subject.unitOf(Symbol);
      M.Values.define(Into, Distance);
    } else {
      M.Values.defineOpaque(Into, {0, setOf(region::Distance)});
    }
  }
}

/// An executable has no relocations to say that a variable starts as a pointer.
static void addInitialPointer(Machine &M, State &Now, uint64_t From,
                              MutableCells Into) {
  const Image &File = M.Subject.fileAt(From);
  const ArrayRef<uint8_t> Initial = File.bytesFrom(From);
  if (File.Is != Image::Type::Executable || Initial.size() < Into.size() ||
      M.Subject.ResolvedSlots.count(From))
    return;
  CellBuffer First(map_range(Initial.take_front(Into.size()), Cell::constant));
  const unsigned Size = M.Subject.pointerSize();
  for (size_t At = 0; At + Size <= Into.size(); At += Size) {
    const MutableCells Word = MutableCells(First).slice(At, Size);
    const uint64_t Target = *constantIn(Word);
    if (!M.Subject.isAbsoluteAddress(Target) || File.Slots.count(From + At))
      continue;
    blend(M.Shared, Word, Into.slice(At, Size), Now.Known);
    copy(Word, &Into[At]);
    notePointerVariable(Now, From + At, Target);
  }
}

void loadImageBytes(Machine &M, State &Now, uint64_t From, MutableCells Into) {
  const Image &File = M.Subject.fileAt(From);
  const ArrayRef<uint8_t> Initial = File.bytesFrom(From);
  // The loader sets variables that start as zero, before it protects them.
  const bool IsConstant = File.isConstant(From, Into.size()) &&
                          (!File.sectionAt(From)->Writable ||
                           any_of(Initial.take_front(Into.size()),
                                  [](uint8_t Byte) { return Byte; }));
  if (IsConstant) {
    for (auto [Byte, Stored] : zip_first(Into, Initial))
      Byte = Cell::constant(Stored);
    hideLayout(M, From, Into);
  } else {
    Taint Contents = Now.publicContents();
    if (File.hasSymbolAt(From, "__stack_chk_guard"))
      Contents.Provenance |= setOf(region::Canary);
    M.Values.defineOpaque(Into, Contents);
    addInitialPointer(M, Now, From, Into);
  }
  loadSlots(M, Now, From, Into);
}

bool mayReadSecretGlobal(const Machine &M, const Destination &From,
                         uint64_t Size) {
  const Form &Where = From.Where;
  if (!M.Layout.hasGlobals())
    return false;
  const uint8_t Kinds = Where.Globals | M.Layout.globalKindsAt(Where.Anchor) |
                        M.Layout.globalKindsAt(Where.Anchor - Where.Descends);
  return (Kinds & MayReadSecrets) ||
         (From.isBounded() &&
          M.Layout.secretGlobalIn(From.lowest(), From.end(Size)));
}

/// Whether the section of a table holds the address of a declared variable.
static bool namesGlobal(const Machine &M, const Section &Table) {
  const Image &File = M.Subject.fileAt(Table.Address);
  for (auto Each = File.Slots.lower_bound(Table.Address);
       Each != File.Slots.end() && Each->first < Table.end(); ++Each)
    if (M.Layout.imagePointer(Each->second.Target).Globals & MayReadSecrets)
      return true;
  if (File.Is != Image::Type::Executable || Table.Executable)
    return false;
  const unsigned Size = M.Subject.pointerSize();
  for (uint64_t At = alignTo(Table.Address, Size) - Table.Address;
       At + Size <= Table.Bytes.size(); At += Size)
    if (M.Layout.globalAt(*constantIn(CellBuffer(
            map_range(Table.Bytes.slice(At, Size), Cell::constant)))))
      return true;
  return false;
}

Taint publicImageBytes(Machine &M, const State &Now, const Destination &From,
                       uint64_t Size) {
  Taint Found = Now.publicContents();
  if (Size == M.Convention.PointerSize)
    Found.Provenance |= setOf(region::Image);
  const Section *Table = M.Subject.sectionAt(From.Where.Anchor);
  if (!Table || !M.Layout.hasGlobals())
    return Found;
  M.Steps += Table->Bytes.size() / 1024;
  if (namesGlobal(M, *Table))
    Found.Provenance |= setOf(region::SecretMark);
  if (!Table->Executable &&
      any_of(M.Code.relocationsIn(Table->Address, Table->end()),
             [&](std::pair<uint64_t, uint64_t> Each) {
               return !M.Subject.fileAt(Each.first).Slots.count(Each.first) &&
                      M.Layout.hasGlobalIn(M.Subject.unitOf(Each.second));
             }))
    M.claim(Standing::Guessed,
            "no offset in a table leads to a secret variable");
  return Found;
}

/// In a stripped file, the run of pointers around one.
static AddressRange tableAround(const Image &File, uint64_t Entry,
                                uint64_t Stride) {
  if (const Symbol *Table = File.symbolAt(Entry); Table && Table->Size)
    return {Table->Address, Table->Address + Table->Size};
  AddressRange Run{Entry, Entry};
  while (File.Slots.count(Run.End) && File.isConstant(Run.End, 1))
    Run.End += Stride;
  return Run;
}

Destination boundPointerTable(Machine &M, Destination From, uint64_t Size) {
  const uint64_t Anchor = From.Where.Anchor;
  const Image &File = M.Subject.fileAt(Anchor);
  if (!M.MayReadJumpTable || From.In != Destination::Space::Image ||
      From.Where.Offset.steps() < MaxJumpTable || Size != File.pointerSize() ||
      From.Where.Offset.stride() % Size || Anchor % Size ||
      !File.isConstant(Anchor, Size))
    return From;
  // A relocation says which section the address was made from. It does not say
  // which table, since a compiler may fold a part of the index into it.
  const Section &Holder = *File.sectionAt(Anchor);
  AddressRange Table{Holder.Address, Holder.end()};
  const bool IsCertain =
      !File.isLaidOut() && From.Where.Unit == M.Subject.unitOf(Anchor);
  const Symbol *Named = File.symbolAt(Anchor);
  const bool IsClosed = M.Subject.Pointers != World::Open;
  const bool IsAlone = IsCertain && Named && Named->Size == Holder.Size;
  if (!IsAlone && (IsClosed || M.Options.MayGuess)) {
    Table = tableAround(File, Anchor, From.Where.Offset.stride());
    M.claim(IsClosed ? Standing::Assumed : Standing::Guessed,
            IndexStaysInVariable);
  } else if (!IsCertain) {
    return From;
  }
  if (Table.End - Table.Begin >= Size &&
      File.isConstant(Table.Begin, Table.End - Table.Begin))
    From.Where.Offset =
        From.Where.Offset
            .meet(Interval::of({Table.Begin, Table.End - Size, 1}, Size))
            .value_or(From.Where.Offset);
  return From;
}

bool readsOnlyConstants(Machine &M, const Destination &From, uint64_t Size) {
  if (From.In != Destination::Space::Image)
    return false;
  if (From.isBounded() &&
      M.Subject.isConstant(From.lowest(), From.Where.Offset.span() + Size))
    return true;
  return M.Subject.isConstant(From.Where.Anchor, 1) &&
         M.relyOn(Standing::Conventional, IndexStaysInVariable);
}

bool isInUnitWithoutGlobals(const Machine &M, const Form &Pointer) {
  return Pointer.Unit && !M.Layout.hasGlobalIn(Pointer.Unit) &&
         Pointer.Unit == M.Subject.unitOf(Pointer.Anchor);
}

void checkIndexIntoImage(Machine &M, const Destination &At, uint64_t Size) {
  if (At.isBounded() || !M.Layout.hasGlobals() ||
      isInUnitWithoutGlobals(M, At.Where))
    return;
  // To take it for a secret that must not be overwritten is always safe.
  if (mayReadSecretGlobal(M, At, Size) &&
      clearanceOf(At, Size, M) == event::Clearance::Dram)
    return;
  const uint64_t Anchor = At.Where.Anchor;
  const uint32_t Unit = At.Where.Unit;
  const Symbol *Function = M.Subject.symbolAt(M.site().Address);
  const Symbol *Variable = M.Subject.symbolAt(Anchor);
  const Section *Holder = M.Subject.sectionAt(Anchor);
  const bool IsPlain =
      (Variable && Variable->Address == Anchor) || M.Layout.globalAt(Anchor) ||
      (Holder && !M.Subject.fileAt(Anchor).isWritable(Anchor) &&
       !M.Layout.secretGlobalIn(Holder->Address, Holder->end()));
  const bool IsDeclared =
      Function &&
      M.Subject.notesAt(Function->Address)
          .Functions.count(M.Subject.withThumbBit(Function->Address));
  M.claim(IsPlain && IsDeclared && (!Unit || Unit == M.Subject.unitOf(Anchor))
              ? Standing::Conventional
              : Standing::Guessed,
          IndexStaysInVariable);
}

} // namespace onsoc::verifier
