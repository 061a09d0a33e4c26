//===- ImageData.cpp - The file's own constants and variables -------------===//

#include "verifier/analysis/transfer/ImageData.h"
#include "verifier/analysis/domain/Join.h"

using namespace llvm;

namespace onsoc::verifier {

using event::Standing;

static void notePointerVariable(State &Now, uint64_t Variable, uint64_t First) {
  if (!is_contained(Now.PointerVariables, std::pair(Variable, First)))
    Now.PointerVariables.emplace_back(Variable, First);
}

static Value readSlot(Machine &M, State &Now, uint64_t From) {
  const Image &File = M.File;
  const auto Known = File.Slots.find(From);
  const auto Resolved = M.Subject.ResolvedSlots.find(From);
  const bool IsResolved = Resolved != M.Subject.ResolvedSlots.end();
  const Slot Held = Known == File.Slots.end() ? Slot() : Known->second;
  const uint64_t Target = IsResolved ? Resolved->second : Held.Target;
  // The lazy binder saves the registers. An import that is not followed gets
  // them anyway.
  const Import *Elsewhere = File.importAt(Target);
  if (Held.IsLazy &&
      (!Elsewhere || M.Subject.ResolvedImports.count(Elsewhere) ||
       M.Subject.Notes.Externs.contains(Elsewhere->Name)))
    M.handOver(event::Handover::Receiver::Callee, Now);
  if (IsResolved) {
    M.assume("the pointer at " + File.describe(From) + " leads to " +
             File.describe(Target));
    return M.Layout.imagePointer(Target);
  }

  Value Pointer = M.Layout.imagePointer(Target, M.Code.symbolNamedIn(From, 1));
  if (Held.IsBinding && !Held.Preemptible.empty())
    M.assume("'" + Held.Preemptible + "' binds to this file's definition");
  if (Held.MayBeNull)
    Pointer.join(Value::exactly(0, File.pointerSize()));
  if (Held.IsBinding || !File.isWritable(From))
    return Pointer;
  Pointer.join(Value::any(File.pointerSize(), Now.publicContents().Provenance));
  notePointerVariable(Now, From, Target);
  return Pointer;
}

static void loadSlots(Machine &M, State &Now, uint64_t From,
                      MutableCells Into) {
  const unsigned PointerSize = M.File.pointerSize();
  SmallVector<uint64_t, 2> Slots;
  for (auto Each = M.File.Slots.upper_bound(From - PointerSize);
       Each != M.File.Slots.end() && Each->first < From + Into.size(); ++Each)
    Slots.push_back(Each->first);
  if (M.Subject.ResolvedSlots.count(From) && !is_contained(Slots, From))
    Slots.push_back(From);
  for (const uint64_t Start : Slots) {
    CellBuffer Pointer(PointerSize);
    M.Values.define(Pointer, readSlot(M, Now, Start));
    for (auto [I, Byte] : enumerate(Pointer))
      if (Start + I - From < Into.size())
        Into[Start + I - From] = Byte;
  }
}

/// The loader's layout of an object is not the linker's, so what a relocation
/// has put into a word is no constant.
static void hideLayout(Machine &M, uint64_t From, MutableCells Into) {
  for (const auto &[Place, Symbol] :
       M.Code.relocationsIn(From - 3, From + Into.size())) {
    if (M.File.Slots.count(Place))
      continue;
    const std::optional<uint64_t> Number = constantIn(Into.take_front(8));
    if (Place == From && Number && (Into.size() == 4 || Into.size() == 8)) {
      Form Distance(region::Distance, Interval::exactly(*Number, Into.size()));
      Distance.Unit = M.Layout.unitOf(Symbol);
      M.Values.define(Into, Distance);
    } else {
      M.Values.defineOpaque(Into, {0, setOf(region::Distance)});
    }
  }
}

/// An executable has no relocations to say that a variable starts as a pointer.
static void addInitialPointer(Machine &M, State &Now, uint64_t From,
                              MutableCells Into) {
  const ArrayRef<uint8_t> Initial = M.File.bytesFrom(From);
  if (M.File.Is != Image::Type::Executable || Initial.size() < Into.size() ||
      M.Subject.ResolvedSlots.count(From))
    return;
  CellBuffer First(map_range(Initial.take_front(Into.size()), Cell::constant));
  const unsigned Size = M.File.pointerSize();
  for (size_t At = 0; At + Size <= Into.size(); At += Size) {
    const MutableCells Word = MutableCells(First).slice(At, Size);
    const uint64_t Target = *constantIn(Word);
    if (!M.File.isAbsoluteAddress(Target) || M.File.Slots.count(From + At))
      continue;
    blend(M.Shared, Word, Into.slice(At, Size), Now.Known);
    copy(Word, &Into[At]);
    notePointerVariable(Now, From + At, Target);
  }
}

void loadImageBytes(Machine &M, State &Now, uint64_t From, MutableCells Into) {
  const Image &File = M.File;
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
    if (M.File.hasSymbolAt(From, "__stack_chk_guard"))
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
  for (auto Each = M.File.Slots.lower_bound(Table.Address);
       Each != M.File.Slots.end() && Each->first < Table.end(); ++Each)
    if (M.Layout.globalKindsAt(Each->second.Target) & MayReadSecrets)
      return true;
  if (M.File.Is != Image::Type::Executable || Table.Executable)
    return false;
  const unsigned Size = M.File.pointerSize();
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
  const Section *Table = M.File.sectionAt(From.Where.Anchor);
  if (!Table || !M.Layout.hasGlobals())
    return Found;
  M.Steps += Table->Bytes.size() / 1024;
  if (namesGlobal(M, *Table))
    Found.Provenance |= setOf(region::SecretMark);
  if (!Table->Executable &&
      any_of(M.Code.relocationsIn(Table->Address, Table->end()),
             [&](std::pair<uint64_t, uint64_t> Each) {
               return !M.File.Slots.count(Each.first) &&
                      M.Layout.hasGlobalIn(M.Layout.unitOf(Each.second));
             }))
    M.claim(Standing::Guessed,
            "no offset in a table leads to a secret variable");
  return Found;
}

void checkIndexIntoImage(Machine &M, const Destination &At, uint64_t Size) {
  if (At.isBounded() || !M.Layout.hasGlobals())
    return;
  // To take it for a secret that must not be overwritten is always safe.
  if (mayReadSecretGlobal(M, At, Size) &&
      clearanceOf(At, Size, M) == event::Clearance::Dram)
    return;
  const uint64_t Anchor = At.Where.Anchor;
  const uint32_t Unit = At.Where.Unit;
  // A relocation says which section the address was made from.
  if (Unit && !M.Layout.hasGlobalIn(Unit) && Unit == M.Layout.unitOf(Anchor))
    return;

  const Symbol *Function = M.File.symbolAt(M.site().Address);
  const Symbol *Variable = M.File.symbolAt(Anchor);
  const Section *Holder = M.File.sectionAt(Anchor);
  const bool IsPlain =
      (Variable && Variable->Address == Anchor) || M.Layout.globalAt(Anchor) ||
      (Holder && !M.File.isWritable(Anchor) &&
       !M.Layout.secretGlobalIn(Holder->Address, Holder->end()));
  const bool IsDeclared =
      Function &&
      M.Subject.Notes.Functions.count(M.File.withThumbBit(Function->Address));
  M.claim(
      IsPlain && IsDeclared && (!Unit || Unit == M.Layout.unitOf(Anchor))
          ? Standing::Conventional
          : Standing::Guessed,
      "an index with no known bound stays within the variable whose address "
      "it is added to");
}

} // namespace onsoc::verifier
