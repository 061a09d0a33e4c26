//===- Stack.cpp - Loads and stores on the stack --------------------------===//

#include "verifier/analysis/transfer/Stack.h"
#include "verifier/analysis/code/Epilogue.h"
#include "verifier/analysis/domain/Join.h"
#include "verifier/analysis/transfer/Overflow.h"
#include "verifier/analysis/transfer/StackAreas.h"

using namespace llvm;

namespace onsoc::verifier {

using ByteMask = Memory::ByteMask;
using event::Standing;

/// How far an array may reach where no frame ends it.
static constexpr int64_t OpenEnd = 1 << 12;

static int64_t clampOffset(Wide Offset) {
  return std::clamp<Wide>(Offset, INT32_MIN, INT32_MAX);
}

void noteSaved(State &Now, StackSlot At, unsigned Size) {
  for (Memory::Page &Page :
       Now.Written.pagesIn(At.Region, At.Offset, At.Offset + Size))
    Page.Noted.Saved |= Page.bytesIn(At.Offset, At.Offset + Size);
}

static bool isCanary(const Machine &M, Cell Byte) {
  const RegionSet From = M.Values.provenanceOf(Byte);
  return (From & setOf(region::Canary)) && !(From & setOf(region::Forged)) &&
         M.Values[Byte.node()].Size == 0;
}

static bool isRestore(Machine &M, Cells Bytes, const Effect *Load) {
  const Frame &Own = M.Frames.back();
  return Load && any_of(Own.Kept, [&](const auto &Kept) {
           return Cells(Kept.second) == Bytes &&
                  isRestore(M.Code, M.Target, Own.Start, *M.current(), *Load,
                            Kept.first);
         });
}

/// What else a word that is noted as Indexed or Lent may be.
static Taint alternativesTo(Machine &M, const State &Now, Cells Bytes,
                            Memory::Notes Noted) {
  // A pointer is followed even here, in case the guard's copy is no canary.
  if (isCanary(M, Bytes.front()) && runLength(Bytes) == Bytes.size())
    return {0, (Now.Stray.Provenance | Now.Escaped) & Now.Exposed.Watched &
                   ~region::Stacks};
  const Taint Held = M.Values.taintOf(Bytes);
  const bool IsPointer = M.Values.isOfPointer(Bytes.front());
  Taint Found;
  const bool MayLeadToSecrets =
      !Now.Stray.Secret && (Now.Stray.Provenance & M.Layout.secretBuffers());
  const bool WouldBlur =
      IsPointer || Noted.Saved || !(Held.Secret || MayLeadToSecrets);
  if (Noted.Indexed &&
      (!WouldBlur || !M.relyOn(Standing::Guessed, IndexStaysInArray)))
    Found |= Now.Stray;
  if (Noted.Lent) {
    // Only a spill holds an annotated pointer. A slot that was no object is
    // lent only as a possible stack argument, and those are never read back.
    const bool IsSpill =
        (IsPointer && (Held.Provenance & (region::Declared | region::Marks))) ||
        !(Now.Escaped & region::Stacks);
    if (!M.relyOn(IsSpill ? Standing::Conventional : Standing::Guessed,
                  LeavesSpillsAlone))
      Found |= Now.publicContents();
  }
  return Found;
}

static void loadWord(Machine &M, State &Now, StackSlot From, MutableCells Into,
                     const Effect *Load) {
  const Memory::Notes Noted =
      Now.Written.notesAt(From.Region, From.Offset, Into.size());
  if (!Noted.Indexed && !Noted.Lent)
    return;
  if (Noted.Saved && isRestore(M, Into, Load))
    return;
  if (const Taint Other = alternativesTo(M, Now, Into, Noted))
    M.Values.defineOpaque(Into, M.Values.taintOf(Into) | Other);
}

static void noteReloads(Machine &M, StackSlot From, Cells Bytes) {
  const unsigned Size = M.Convention.PointerSize;
  // A pop is also how a caller drops its arguments.
  auto MovesStack = [&](const Effect &Each) {
    return Each.Dst.overlaps(M.Convention.StackPointer);
  };
  for (size_t At = 0; At + Size <= Bytes.size(); At += Size)
    if ((M.Values.provenanceOf(Bytes[At]) & M.Layout.secretBuffers()) &&
        none_of(M.current()->Lifted.Effects, MovesStack))
      M.record(event::SlotReloaded{{From.Region, From.Offset + int64_t(At)}});
}

void loadStack(Machine &M, State &Now, StackSlot From, MutableCells Into,
               const Effect *Load) {
  const StackRange Bytes{From.Region, From.Offset,
                         From.Offset + int64_t(Into.size())};
  noteAccess(M, Now, Bytes);
  Now.Written.read(From.Region, From.Offset, Into);
  if (any_of(Into, std::mem_fn(&Cell::isUntouched))) {
    CellBuffer Fresh(Into.size());
    M.Values.defineOpaque(Fresh, Now.untouchedAt(From.Region, From.Offset));
    for (auto [Byte, New] : zip_equal(Into, Fresh))
      if (Byte.isUntouched())
        Byte = New;
  }

  if (Load)
    noteReloads(M, From, Into);
  if (Now.Stray || Now.HasLentStack) {
    // A saved vector register may be larger than a word.
    const unsigned Unit = Into.size() == 8 && isRestore(M, Into, Load)
                              ? 8
                              : M.Convention.PointerSize;
    for (size_t At = 0; At < Into.size(); At += Unit)
      loadWord(M, Now, {From.Region, From.Offset + int64_t(At)},
               Into.drop_front(At).take_front(Unit), Load);
  }
  if (mayAliasOtherArea(Now, Bytes))
    if (const Taint Other = loadFromOtherAreas(M, Now, From.Region))
      M.Values.defineOpaque(Into, M.Values.taintOf(Into) | Other);
}

void storeStack(Machine &M, State &Now, StackSlot To, Cells Bytes,
                bool IsCertain) {
  const StackRange Range{To.Region, To.Offset,
                         To.Offset + int64_t(Bytes.size())};
  noteAccess(M, Now, Range);
  noteStored(M, Now, To, Bytes, IsCertain);
  if (IsCertain) {
    Now.Written.write(To.Region, To.Offset, Bytes);
  } else {
    Now.Written.populate(To.Region, Range.Begin, Range.End);
    for (Memory::Page &Page :
         Now.Written.pagesIn(To.Region, Range.Begin, Range.End))
      materialise(M.Values, Now, Page, Page.bytesIn(Range.Begin, Range.End));
    CellBuffer Either(Bytes.size());
    Now.Written.read(To.Region, To.Offset, Either);
    blend(M.Shared, Either, Bytes, Now.Known);
    Now.Written.replace(To.Region, To.Offset, Either);
  }
  if (mayAliasOtherArea(Now, Range))
    storeToOtherAreas(M, Now, To.Region, M.Values.taintOf(Bytes));
}

namespace {

/// An access at an offset that is not known.
class IndexedAccess {
public:
  IndexedAccess(Machine &M, State &Now, const Destination &At, Element Each);

  Taint load();
  void store();

  /// Whether its range runs out of the frame in which it starts.
  bool IsWild;
  /// What it may reach, and where its array is likely to be.
  StackRange Range, Array;

private:
  bool isLikelyHit(const Memory::Page &Page, unsigned Index,
                   bool MovesPointers) const;
  bool endArrayAtIndex();
  bool mayAliasOtherArea() const {
    return IsWild ? !areasBeside(Now, Range.Region).empty() ||
                        !Now.hasArea(Range.Region)
                  : verifier::mayAliasOtherArea(Now, Range);
  }

  Machine &M;
  State &Now;
  const Destination &At;
  Element Each;
};

} // namespace

IndexedAccess::IndexedAccess(Machine &M, State &Now, const Destination &At,
                             Element Each)
    : Range(At.stackRange(Each.Size)), Array(Range), M(M), Now(Now), At(At),
      Each(Each) {
  const int64_t Anchor = clampOffset(At.Where.Anchor);
  const std::optional<StackSlot> Top = M.stackPointer(Now);
  int64_t FrameEnd = std::max<int64_t>(Anchor, 0) + OpenEnd;
  int64_t FrameBegin = Top && Top->Region == At.region()
                           ? Top->Offset - RedZoneSize
                           : Anchor - OpenEnd;
  for (const Frame &Call : reverse(M.Frames)) {
    if (Call.Top.Region != At.region())
      continue;
    if (Call.Top.Offset > Anchor) {
      FrameEnd = Call.Top.Offset;
      break;
    }
    FrameBegin = std::max(FrameBegin, Call.Top.Offset);
  }

  IsWild = !At.isBounded() || At.end(Each.Size) > FrameEnd;
  Array.Begin = At.isBounded()      ? Range.Begin
                : At.Where.Descends ? std::min(FrameBegin, Anchor)
                                    : Anchor;
  // A pointer may be to one of several frames, whose offsets are all bounded.
  const bool HasFewPlaces = At.isBounded() && At.Where.Offset.steps() <= 64;
  Array.End = IsWild && !HasFewPlaces ? FrameEnd : Range.End;
}

bool IndexedAccess::isLikelyHit(const Memory::Page &Page, unsigned Index,
                                bool MovesPointers) const {
  const Cell Byte = Page.Data->Bytes[Index];
  const int64_t Offset = Page.Start + Index;
  const bool IsSaved = Page.Noted.Saved >> Index & 1;
  if (Each.Stored.Secret && (IsSaved || isCanary(M, Byte)))
    return false;
  // An access that starts at a word is plainly meant for it.
  const int64_t WordSize = M.Convention.PointerSize;
  if (At.Where.Plus && (At.Where.Anchor & -WordSize) == (Offset & -WordSize))
    return true;
  if (((IsWild || Each.Stored) && IsSaved) || isCanary(M, Byte))
    return false;
  return MovesPointers || Byte.isSecret() || !M.Values.isOfPointer(Byte);
}

Taint IndexedAccess::load() {
  noteAccess(M, Now, Range);
  const bool MovesPointers =
      Each.IsBulk ? !IsWild : Each.Size >= M.Convention.PointerSize;
  Taint Likely = Now.publicContents(), Unlikely;
  uint64_t Written = 0;
  const auto Pages = Now.Written.pagesIn(Range.Region, Range.Begin, Range.End);
  M.Steps += Pages.size() / 4;
  // The rest of a node that has been counted as likely adds nothing.
  uint32_t LastLikely = Cell::constant(0).group();
  for (const Memory::Page &Page : Pages)
    for (auto [I, Byte] : enumerate(Page.Data->Bytes)) {
      const int64_t Offset = Page.Start + I;
      const bool IsIndexed = Page.Noted.Indexed >> I & 1;
      if ((Byte.isUntouched() && !IsIndexed) || !At.reaches(Offset, Each.Size))
        continue;
      Written += !Byte.isUntouched();
      if (IsIndexed)
        (Now.Stray.Secret ? Unlikely : Likely) |= Now.Stray;
      const bool IsInArray = Array.Begin <= Offset && Offset < Array.End;
      if (Byte.group() == LastLikely ||
          !(Byte.isSecret() ||
            (M.Values.provenanceOf(Byte) & ~Likely.Provenance)))
        continue;
      const bool IsLikely = (IsInArray || !Byte.isSecret()) &&
                            isLikelyHit(Page, I, MovesPointers);
      M.Values.gather(Byte, IsLikely ? Likely : Unlikely);
      if (IsLikely)
        LastLikely = Byte.group();
    }
  const Interval &Offsets = At.Where.Offset;
  if (Written < (Offsets.steps() + Wide(1)) *
                    std::clamp<uint64_t>(Offsets.stride(), 1, Each.Size)) {
    Unlikely |= Now.untouchedAt(Range.Region, Range.Begin);
    if (IsWild)
      Unlikely |= Now.LeftBelow;
    else
      Likely |= Now.staleAt(Range.Region, Range.Begin);
  }
  if (mayAliasOtherArea())
    Likely |= loadFromOtherAreas(M, Now, Range.Region);

  // What is secret anyway can be no pointer, and any pointer may be public.
  const bool Matters =
      !Likely.Secret &&
      (Unlikely.Secret ||
       (Unlikely.Provenance & ~Likely.Provenance & region::Guarded));
  if (Matters && M.relyOn(Standing::Guessed, IndexStaysInArray))
    return Likely;
  return Likely | Unlikely;
}

/// Whether a word that starts with Part is a term of Sum.
static bool isTermOf(const Machine &M, Cell Part, Cells Sum, unsigned Depth) {
  if (Sum.empty() || !Sum.front().hasNode())
    return false;
  if (Sum.front() == Part)
    return true;
  const Definition *Made = Depth ? M.Past.madeBy(Op::Add, Sum) : nullptr;
  return Made && (isTermOf(M, Part, Made->A, Depth - 1) ||
                  isTermOf(M, Part, Made->B, Depth - 1));
}

/// A buffer is often followed by the count of what it holds.
bool IndexedAccess::endArrayAtIndex() {
  constexpr unsigned MaxDepth = 3;
  for (const Memory::Page &Page :
       Now.Written.pagesIn(Array.Region, Array.Begin, Array.End))
    for (auto [I, Byte] : enumerate(Page.Data->Bytes))
      if (const int64_t Offset = Page.Start + I;
          Offset > Array.Begin && Offset < Array.End && !Byte.isSecret() &&
          Byte.hasNode() && !M.Values.isOfPointer(Byte) &&
          isTermOf(M, Byte, Each.Base, MaxDepth)) {
        Array.End = Offset;
        return true;
      }
  return false;
}

void IndexedAccess::store() {
  noteAccess(M, Now, Range);
  const NodeId Secret = Each.Stored.Secret;
  const bool HasEnd = M.Options.MayGuess && endArrayAtIndex();
  if (Secret)
    noteUnwiped(M, Now, Range);
  const unsigned PointerSize = M.Convention.PointerSize;
  const bool StoresPointer =
      !Secret && (Now.mustFollow(Each.Stored.Provenance) & ~Now.Escaped);
  const bool MovesPointers =
      StoresPointer || (!Secret && !Each.IsSmallNumber &&
                        (IsWild ? Each.Size == PointerSize && !Each.IsBulk
                                : Each.Size >= PointerSize || Each.IsBulk));

  if (mayAliasOtherArea())
    storeToOtherAreas(M, Now, Range.Region, Each.Stored);
  StackRange Live = Range;
  if (IsWild && Now.hasArea(Range.Region)) {
    Live = liveBytesOf(M, Now, Range.Region);
    Live.Begin = std::max(std::min(Live.Begin, Array.Begin), Range.Begin);
    Live.End = std::min(std::max(Live.End, Array.End), Range.End);
  }
  if (!populate(M, Now, Live))
    return;

  for (Memory::Page &Page :
       Now.Written.pagesIn(Range.Region, Range.Begin, Range.End)) {
    // What the page's bytes had been, and now may be, goes into one new node.
    Taint Mixed = Each.Stored | Taint{0, setOf(region::Forged)};
    ByteMask Hit = 0, Missed = 0;
    for (auto [I, Byte] : enumerate(Page.Data->Bytes)) {
      const int64_t Offset = Page.Start + I;
      if (!At.reaches(Offset, Each.Size))
        continue;
      const bool IsInArray = Array.Begin <= Offset && Offset < Array.End;
      // A secret is likely to miss a spilled argument, as it misses a pointer.
      const bool IsArgument =
          !Byte.isSecret() &&
          (M.Values.provenanceOf(Byte) & setOf(region::Thread, region::End)) &&
          !(M.Values.provenanceOf(Byte) & setOf(region::Forged));
      if ((!IsInArray && (Secret || HasEnd || Byte.isUntouched())) ||
          (Secret && IsWild && IsArgument) ||
          !isLikelyHit(Page, I, MovesPointers)) {
        Missed |= ByteMask(1) << I;
        continue;
      }
      Hit |= ByteMask(1) << I;
    }
    materialise(M.Values, Now, Page, Hit);
    for (ByteMask Left = Hit; Left;) {
      const unsigned First = countr_zero(Left), Run = countr_one(Left >> First);
      M.Values.gather(Cells(Page.Data->Bytes).slice(First, Run), Mixed);
      Left &= maskTrailingZeros<ByteMask>(First + Run);
    }
    Page.Noted.Indexed |= Missed;
    if (Missed)
      addStray(Now, Each.Stored);
    if (!Hit)
      continue;
    const NodeId Id = M.Values.createOpaque(Mixed);
    for (auto [I, Byte] : enumerate(Page.edit()))
      if (Hit >> I & 1)
        Byte = Cell(Id, I, Secret || Byte.isSecret());
  }
}

Taint loadStack(Machine &M, State &Now, const Destination &From, Element Each) {
  return IndexedAccess(M, Now, From, Each).load();
}

void storeStack(Machine &M, State &Now, const Destination &To, Element Each) {
  IndexedAccess(M, Now, To, Each).store();
}

bool staysInFrame(Machine &M, State &Now, const Destination &At,
                  uint64_t Size) {
  return !IndexedAccess(M, Now, At, {Size}).IsWild;
}

StackRange likelyObject(Machine &M, State &Now, const Destination &At) {
  Destination Onwards = At;
  Onwards.Where.Offset = Interval::any(M.Convention.PointerSize);
  return IndexedAccess(M, Now, Onwards, {1}).Array;
}

bool lendStack(Machine &M, State &Now, StackRange Bytes, bool AreObjects) {
  noteAccess(M, Now, Bytes);
  Now.HasLentStack = true;
  const auto Pages = Now.Written.pagesIn(Bytes.Region, Bytes.Begin, Bytes.End);
  M.Steps += Pages.size() / 4;
  bool HoldsSecret = false;
  for (Memory::Page &Page : Pages) {
    Taint Mixed = Now.publicContents();
    ByteMask Changed = 0;
    const ByteMask Within = Page.bytesIn(Bytes.Begin, Bytes.End);
    HoldsSecret |= Now.Stray.Secret && (Page.Noted.Indexed & Within);
    for (auto [I, Byte] : enumerate(Page.Data->Bytes)) {
      const ByteMask Bit = ByteMask(1) << I;
      if (!(Within & Bit) || Byte.isUntouched())
        continue;
      HoldsSecret |= Byte.isSecret();
      if (!AreObjects || (Page.Noted.Saved & Bit) || isCanary(M, Byte) ||
          (!Byte.isSecret() && M.Values.isOfPointer(Byte))) {
        Page.Noted.Lent |= Bit;
        continue;
      }
      M.Values.gather(Byte, Mixed);
      Changed |= Bit;
    }
    if (!Changed)
      continue;
    const NodeId Id = M.Values.createOpaque(Mixed);
    for (auto [I, Byte] : enumerate(Page.edit()))
      if (Changed >> I & 1)
        Byte = Cell(Id, I, Byte.isSecret());
  }
  return HoldsSecret;
}

} // namespace onsoc::verifier
