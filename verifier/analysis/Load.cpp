//===- Load.cpp - What a load may read ------------------------------------===//

#include "verifier/analysis/Access.h"
#include "verifier/analysis/Arithmetic.h"
#include "verifier/analysis/Context.h"
#include "verifier/analysis/Join.h"

using namespace llvm;

namespace onsoc::verifier {

using Space = Destination::Space;

/// How many entries of a table are read one by one.
static constexpr uint64_t MaxJumpTable = 4096, MaxOtherTable = 32;

Address Access::addressIn(const State &Now, Cells Word, int64_t Displacement) {
  Address Result{Ctx.Values.read(Word, Now.Known),
                 Ctx.Values.inputsOf(Word).Secret};
  if (Displacement)
    Result.Is = Arithmetic(Ctx).add(Result.Is,
                                    Value::exactly(Displacement, Word.size()));
  return Result;
}

void Access::checkStackLimits(const Destination &At) {
  const RegionId Stack = At.region();
  if (At.Where.Anchor >= Ctx.Layout.area(Stack).Ceiling)
    Ctx.giveUp(
        "an access reaches above the point where the stack was realigned");
  if (const std::optional<StackSlot> &Hidden = Ctx.HiddenStack;
      Hidden && (Stack < Hidden->Region || (Stack == Hidden->Region &&
                                            At.Where.Anchor >= Hidden->Offset)))
    Ctx.giveUp("a recursive function uses its caller's stack");
}

void Access::assumePublic(const Value &Pointer) {
  if (Pointer.DerivedFrom & setOf(region::Foreign)) {
    if (!std::exchange(Ctx.AssumedForeign, true))
      Ctx.assume("a pointer that the caller left in public memory leads to "
                 "public data");
  } else if (!(Pointer.DerivedFrom & setOf(region::Thread)) &&
             !std::exchange(Ctx.AssumedPublic, true)) {
    Ctx.assume("a public argument leads to public data, and not into a secret");
  }
}

Destinations Access::resolve(const State &Now, const Address &Of) {
  Destinations Found = destinationsOf(Of.Is, Ctx);
  for (const Destination &Each : Found) {
    if (Of.Secret && !isOnChip(Each, Ctx))
      Ctx.report(Rule::Address, Now, Of.Secret);
    if (Each.In == Space::Stack)
      checkStackLimits(Each);
    if (Each.In == Space::Public && !Each.Marks && !Of.Secret)
      assumePublic(Of.Is);
  }
  return Found;
}

Inputs Access::publicContents(const State &Now) const {
  return {0, setOf(region::Foreign) | Now.Escaped};
}

/// A new secret, read from memory that is declared to hold secrets.
Inputs Access::secretFrom(const Destination &From) {
  Cell Byte;
  if (From.In == Space::Buffer) {
    const Regions::Buffer &Argument = Ctx.Layout.declared(From.region());
    Ctx.introduce(Byte, "memory behind argument " + Twine(Argument.Argument) +
                            " (" + nameOf(Argument.Declared->Is) + ")");
  } else if (From.In == Space::Image && !From.Marks) {
    const DeclaredGlobal *Variable = Ctx.Layout.globalAt(From.Where.Anchor);
    Ctx.introduce(Byte, Variable ? "the variable '" + Variable->Name + "'"
                                 : "an annotated variable");
  } else {
    Ctx.introduce(Byte, "memory behind an annotated pointer");
  }
  return {Byte.node(), 0};
}

std::optional<Value> Access::readSlot(const State &Now, uint64_t From) {
  const Image &File = Ctx.File;
  const auto Known = File.Slots.find(From);
  const auto Resolved = Ctx.Subject.ResolvedSlots.find(From);
  const bool IsResolved = Resolved != Ctx.Subject.ResolvedSlots.end();
  if (Known == File.Slots.end() && !IsResolved)
    return std::nullopt;

  const Slot Held = Known == File.Slots.end() ? Slot() : Known->second;
  const uint64_t Target = IsResolved ? Resolved->second : Held.Target;
  // An import that is not followed breaks `call` by itself.
  const Import *Elsewhere = File.importAt(Target);
  if (Held.IsLazy &&
      (!Elsewhere || Ctx.Subject.ResolvedImports.count(Elsewhere) ||
       Ctx.Subject.Notes.Externs.contains(Elsewhere->Name)))
    Ctx.reportSecretRegisters(Rule::Call, Now);
  Value Pointer = Ctx.Layout.imagePointer(Target);
  if (IsResolved) {
    Ctx.assume("the pointer at " + File.describe(From) + " leads to " +
               File.describe(Target));
    return Pointer;
  }
  if (Held.IsBinding && !Held.Preemptible.empty())
    Ctx.assume("'" + Held.Preemptible + "' binds to this file's definition");
  if (Held.MayBeNull)
    Pointer.join(Value::exactly(0, File.pointerSize()));
  if (Held.IsBinding || !File.isWritable(From))
    return Pointer;
  Pointer.join(Value::any(File.pointerSize(), publicContents(Now).Provenance));
  Ctx.VariablePointers[From] = Target;
  return Pointer;
}

/// Reads bytes of the image that are not declared secret.
void Access::loadImageBytes(State &Now, uint64_t From, MutableCells Into) {
  const Image &File = Ctx.File;
  const unsigned PointerSize = File.pointerSize();
  const ArrayRef<uint8_t> Initial = File.bytesFrom(From);
  // The loader sets variables that start as zero, before it protects them.
  const bool IsConstant = File.isConstant(From, Into.size()) &&
                          (!File.sectionAt(From)->Writable ||
                           any_of(Initial.take_front(Into.size()),
                                  [](uint8_t Byte) { return Byte; }));
  if (IsConstant)
    for (auto [Byte, Stored] : zip_first(Into, Initial))
      Byte = Cell::constant(Stored);
  else
    Ctx.Values.defineOpaque(Into, publicContents(Now));

  SmallVector<uint64_t, 2> Slots;
  for (auto Each = File.Slots.upper_bound(From - PointerSize);
       Each != File.Slots.end() && Each->first < From + Into.size(); ++Each)
    Slots.push_back(Each->first);
  if (Ctx.Subject.ResolvedSlots.count(From) && !is_contained(Slots, From))
    Slots.push_back(From);
  for (const uint64_t Start : Slots) {
    CellBuffer Pointer(PointerSize);
    Ctx.Values.define(Pointer, *readSlot(Now, Start));
    for (auto [I, Byte] : enumerate(Pointer))
      if (Start + I - From < Into.size())
        Into[Start + I - From] = Byte;
  }

  // An executable has no relocations to say that a variable starts as a
  // pointer.
  if (File.Is != Image::Type::Executable || IsConstant || !Slots.empty() ||
      Into.size() != PointerSize || Initial.size() < PointerSize)
    return;
  CellBuffer First(map_range(Initial.take_front(PointerSize), Cell::constant));
  const uint64_t Target = *constantIn(First);
  if (!File.isAbsoluteAddress(Target))
    return;
  Joiner(Ctx).blend(First, Now.Known, Into, Now.Known);
  llvm::copy(First, Into.begin());
  Ctx.VariablePointers[From] = Target;
}

void Access::loadExactly(State &Now, const Destination &From, MutableCells Into,
                         bool IsCertain) {
  const RegionId Region = From.region();
  const int64_t Start = From.lowest();
  Now.Written.read(Region, Start, Into);
  if (IsCertain && From.In == Space::Buffer && anySecret(Into) &&
      Ctx.Layout.declared(Region).Declared->Is == Kind::OutputPointer)
    Ctx.report(Rule::Scratch, Now, Ctx.Values.inputsOf(Into).Secret);
  if (none_of(Into, [](Cell Byte) { return Byte.isUntouched(); }))
    return;

  CellBuffer Public(Into.size());
  const bool AllSecret = From.In == Space::Buffer &&
                         Ctx.Layout.declared(Region).Declared->Ranges.empty();
  if (From.In == Space::Image)
    loadImageBytes(Now, Start, Public);
  else if (!AllSecret)
    Ctx.Values.defineOpaque(Public, publicContents(Now));
  NodeId Secret = 0;
  for (auto [I, Byte] : enumerate(Into)) {
    if (I % Cell::MaxIndex == 0)
      Secret = 0;
    if (!Byte.isUntouched())
      continue;
    const bool IsSecret = AllSecret || Ctx.isDeclaredSecret(Region, Start + I);
    if (IsSecret && !Secret)
      Secret = secretFrom(From).Secret;
    Byte = IsSecret ? Cell(Secret, I % Cell::MaxIndex, true) : Public[I];
  }
}

/// Reads each entry that the offset may select, if there are few.
bool Access::loadTable(State &Now, const Destination &From, MutableCells Into) {
  const Interval &Offsets = From.Where.Offset;
  const bool IsConstant =
      From.In == Space::Image && From.isBounded() &&
      Ctx.File.isConstant(From.lowest(), Offsets.span() + Into.size());
  const uint64_t Limit = MayReadJumpTable && From.In == Space::Image
                             ? MaxJumpTable
                             : MaxOtherTable;
  if (!From.isBounded() || Offsets.steps() >= Limit || Into.size() > 8 ||
      (From.In == Space::Image && (From.Where.Globals & MayReadSecrets)) ||
      (From.In == Space::Stack && Into.size() != Ctx.Convention.PointerSize) ||
      From.In == Space::Buffer)
    return false;

  std::optional<Value> Any;
  Destination Entry = From;
  for (uint64_t Index = 0; Index <= Offsets.steps(); ++Index) {
    Entry.Where.Offset = Interval::exactly(
        Offsets.first() + Index * Offsets.stride(), Offsets.size());
    loadExactly(Now, Entry, Into, /*IsCertain=*/false);
    if (anySecret(Into))
      return false;
    const Value Next =
        Ctx.Layout.withAddresses(Ctx.Values.read(Into, Now.Known));
    if (!Any)
      Any = Next;
    else if (MayReadJumpTable && IsConstant)
      append_range(Any->Forms, Next.Forms);
    else
      Any->join(Next);
  }
  Ctx.Values.define(Into, *Any);
  return true;
}

/// A compiler may fold any part of an index into the address, which then tells
/// nothing of its variable. In a declared function a mark would tell.
void Access::checkUnboundedIndex(uint64_t Anchor) {
  const Image &File = Ctx.File;
  const Section *Holder = File.sectionAt(Anchor);
  const Symbol *Function = File.symbolAt(Ctx.site().Address);
  const bool IsDeclared = Function && Ctx.Subject.Notes.Functions.count(
                                          File.withThumbBit(Function->Address));
  const bool IsDoubtful =
      Holder ? !IsDeclared &&
                   Ctx.Layout.secretGlobalIn(Holder->Address, Holder->end())
             : !File.importAt(Anchor);
  if (IsDoubtful)
    Ctx.giveUp("an index with no known bound may reach a secret variable");
  else
    Ctx.assume("an index with no known bound stays within the variable whose "
               "address it is added to");
}

Inputs Access::summariseImage(State &Now, const Destination &From,
                              uint64_t Size) {
  const Form &Where = From.Where;
  const uint8_t Kinds = Where.Globals | Ctx.Layout.globalKindsAt(Where.Anchor) |
                        Ctx.Layout.globalKindsAt(Where.Anchor - Where.Descends);
  const bool IsNarrow = Where.Offset.span() < 4096;
  if ((Kinds & MayReadSecrets) ||
      (IsNarrow && Ctx.Layout.secretGlobalIn(Where.Offset.first(),
                                             Wide(Where.Offset.last()) + Size)))
    return secretFrom(From);
  if (!IsNarrow && !Ctx.Subject.Notes.Globals.empty())
    checkUnboundedIndex(Where.Anchor);
  Inputs Found = publicContents(Now);
  if (Size == Ctx.Convention.PointerSize)
    Found.Provenance |= setOf(region::Image);
  // A table of pointers may name a secret variable.
  if (Size >= Ctx.Convention.PointerSize && !Ctx.Subject.Notes.Globals.empty())
    if (const Section *Table = Ctx.File.sectionAt(From.Where.Anchor))
      for (auto Each = Ctx.File.Slots.lower_bound(From.Where.Anchor);
           Each != Ctx.File.Slots.end() && Each->first < Table->end(); ++Each)
        if (Ctx.Layout.globalAt(Each->second.Target))
          Found.Provenance |= setOf(region::SecretMark);
  return Found;
}

/// All that may be loaded from a place that is not known exactly.
Inputs Access::summarise(State &Now, const Destination &From, Element Each) {
  if (From.Marks)
    return secretFrom(From);
  if (From.Regions & Now.Spoiled)
    return {Now.Spoiler, 0};
  if (From.In == Space::Stack)
    return StackIndexing(Ctx, Now, From, Each).load();
  // The stack protector's canary comes through the thread pointer, and keeps
  // its mark so that it is known for a spill.
  if (From.In == Space::Public)
    return {0, publicContents(Now).Provenance |
                   (From.Regions & setOf(region::Thread))};

  const Wide Begin = From.isBounded() ? From.lowest() : INT64_MIN;
  const Wide End = From.isBounded() ? From.end(Each.Size) : INT64_MAX;
  if (From.In == Space::Buffer &&
      holdsSecrets(*Ctx.Layout.declared(From.region()).Declared, Begin, End))
    return secretFrom(From);
  Inputs Found = From.In == Space::Image ? summariseImage(Now, From, Each.Size)
                                         : publicContents(Now);
  if (From.In == Space::Image && Ctx.File.isConstant(From.Where.Anchor, 1))
    return Found;
  for (const Memory::Page &Page :
       Now.Written.pagesIn(From.region(), Begin, End))
    Ctx.Values.gather(Page.Data->Bytes, Found);
  return Found;
}

void Access::loadFrom(State &Now, const Destination &From, MutableCells Into,
                      bool IsCertain) {
  const bool IsSpoiled =
      (From.Regions & Now.Spoiled) &&
      !(From.In == Space::Image && Ctx.File.isConstant(From.Where.Anchor, 1));
  if (From.In != Space::Public && !From.Marks && !IsSpoiled) {
    if (From.isExact())
      return loadExactly(Now, From, Into, IsCertain);
    if (loadTable(Now, From, Into))
      return;
    if (From.In == Space::Image && (From.Regions & Now.Spoiled))
      return Ctx.Values.defineOpaque(Into,
                                     summariseImage(Now, From, Into.size()));
  }
  Ctx.Values.defineOpaque(Into, summarise(Now, From, {Into.size()}));
}

void Access::load(State &Now, const Address &From, MutableCells Into,
                  bool Partial) {
  const Destinations Sources = resolve(Now, From);
  if (Into.empty())
    return;
  if (From.Secret) {
    // Which entry was read is itself a secret.
    Ctx.Values.defineOpaque(Into, {From.Secret, 0});
    return;
  }
  loadFrom(Now, Sources.front(), Into, Sources.size() == 1 && !Partial);
  CellBuffer Other(Into.size(), Cell::constant(0));
  if (Partial)
    Joiner(Ctx).blend(Into, Now.Known, Other, Now.Known);
  for (const Destination &Each : drop_begin(Sources)) {
    loadFrom(Now, Each, Other, /*IsCertain=*/false);
    Joiner(Ctx).blend(Into, Now.Known, Other, Now.Known);
  }
}

std::optional<Address> Access::spanOf(const State &Now, const Address &Start,
                                      Cells Count) {
  if (const NodeId Secret = Ctx.Values.inputsOf(Count).Secret)
    Ctx.report(Rule::Branch, Now, Secret);
  const Wide Most = Ctx.Values.read(Count, Now.Known).range().asUnsigned().High;
  if (!Most)
    return std::nullopt;
  const Value Offsets =
      Value::number(Interval::of({0, Most - 1, 1}, Start.Is.size()));
  return Address{Arithmetic(Ctx).add(Start.Is, Offsets), Start.Secret};
}

Inputs Access::scan(State &Now, const Address &From, Cells Count) {
  const std::optional<Address> Bytes = spanOf(Now, From, Count);
  if (!Bytes)
    return {};
  Inputs Found{From.Secret, 0};
  for (const Destination &Each : resolve(Now, *Bytes)) {
    const Inputs Next = summarise(Now, Each, {1, {}, false, /*IsBulk=*/true});
    Found.Provenance |= Next.Provenance;
    Found.Secret = Found.Secret ? Found.Secret : Next.Secret;
  }
  return Found;
}

} // namespace onsoc::verifier
