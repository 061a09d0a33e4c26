//===- StackIndexing.cpp - The stack at run-time offsets ------------------===//

#include "verifier/analysis/StackIndexing.h"
#include "verifier/analysis/Context.h"

using namespace llvm;

namespace onsoc::verifier {

/// What a function may use below the stack pointer.
static constexpr int64_t RedZone = 128;
/// How far a buffer may reach where no frame ends it.
static constexpr int64_t OpenEnd = 1 << 12;
static constexpr int64_t MaxBufferSize = 1 << 18;

StackIndexing::StackIndexing(Context &Ctx, State &Now, const Destination &At,
                             Element Each)
    : Ctx(Ctx), Now(Now), At(At), Each(Each) {
  const int64_t Anchor =
      std::clamp<int64_t>(At.Where.Anchor, INT32_MIN, INT32_MAX);
  const std::optional<StackSlot> Top = Ctx.stackPointer(Now);
  int64_t FrameEnd = std::max<int64_t>(Anchor, 0) + OpenEnd;
  int64_t FrameBegin = Top && Top->Region == At.region() ? Top->Offset - RedZone
                                                         : Anchor - OpenEnd;
  for (const Frame &Call : Ctx.Frames) {
    for (const StackSlot &Slot : Call.Saved)
      // An access that starts at a saved register is plainly meant for it.
      if (Slot.Region == At.region() && Slot.Offset != At.Where.Anchor)
        Saved.emplace_back(Slot.Offset, Slot.Offset + Slot.Size);
    if (Call.Top.Region != At.region())
      continue;
    if (Call.Top.Offset > Anchor)
      FrameEnd = std::min(FrameEnd, Call.Top.Offset);
    else
      FrameBegin = std::max(FrameBegin, Call.Top.Offset);
  }

  sort(Saved);

  IsUnbounded = !At.isBounded() || At.end(Each.Size) > FrameEnd;
  if (!At.isBounded())
    BufferBegin = At.Where.Descends ? std::min(FrameBegin, Anchor) : Anchor;
  else
    BufferBegin = std::clamp<int64_t>(At.lowest(), INT32_MIN, INT32_MAX);
  // A pointer may be to one of several frames, whose offsets are all bounded.
  const bool HasFewPlaces = At.isBounded() && At.Where.Offset.steps() <= 64;
  BufferEnd = IsUnbounded && !HasFewPlaces
                  ? FrameEnd
                  : std::clamp<Wide>(At.end(Each.Size), INT32_MIN, INT32_MAX);
}

MutableArrayRef<Memory::Page> StackIndexing::pages() {
  Ctx.Result.Steps += Now.Written.Pages.size() / 4;
  if (At.isBounded())
    return Now.Written.pagesIn(At.region(), At.lowest(), At.end(Each.Size));
  return Now.Written.pagesIn(At.region(), INT64_MIN, INT64_MAX);
}

bool StackIndexing::isSaved(int64_t Offset) const {
  const auto *After = upper_bound(Saved, std::pair(Offset, INT64_MAX));
  return After != Saved.begin() && Offset < std::prev(After)->second;
}

/// Whether the byte is of a pointer that the access is taken not to touch.
bool StackIndexing::spares(Cell Byte, int64_t Offset, bool MovesPointers) {
  if (MovesPointers || !Ctx.Values.isOfPointer(Byte))
    return false;
  const int64_t Start = Offset - Byte.index();
  if (uint64_t(At.Where.Anchor) - Start < Ctx.Convention.PointerSize)
    return false;
  Spared |= Ctx.Values.provenanceOf(Byte);
  return true;
}

void StackIndexing::noteGuesses(bool GuessedSecrets) {
  if (Spared)
    Ctx.assume("an array on the stack that is indexed at run time holds no "
               "pointers, unless it is accessed a whole pointer at a time");
  if (GuessedSecrets)
    Ctx.assume("an index with no known bound stays within the stack frame "
               "where its array starts");
}

Inputs StackIndexing::load() {
  const unsigned PointerSize = Ctx.Convention.PointerSize;
  const bool MovesPointers =
      Each.IsBulk ? !IsUnbounded : Each.Size >= PointerSize;
  Inputs Found;
  Found.Provenance = setOf(region::Foreign) | Now.Escaped;
  bool GuessedSecrets = false;
  for (const Memory::Page &Page : pages())
    for (auto [I, Byte] : enumerate(Page.Data->Bytes)) {
      const int64_t Offset = Page.Start + I;
      const bool Matters = Byte.isSecret() ||
                           (Ctx.Values.provenanceOf(Byte) & ~Found.Provenance);
      if (!Matters || !At.reaches(Offset, Each.Size) || isSaved(Offset))
        continue;
      if (Byte.isSecret() && !isInBuffer(Offset))
        GuessedSecrets = true;
      else if (Byte.isSecret() || !spares(Byte, Offset, MovesPointers))
        Ctx.Values.gather(Byte, Found);
    }
  if (Spared & Ctx.Layout.secretBuffers())
    Found.Provenance |= setOf(region::Spared);
  noteGuesses(GuessedSecrets && !Found.Secret);
  return Found;
}

void StackIndexing::store() {
  const NodeId Secret = Each.Stored.Secret;
  const bool StoresPointer =
      !Secret && (Each.Stored.Provenance & region::Tracked &
                  ~setOf(region::Image) & ~Now.Escaped);
  const bool CouldBePointer =
      !Secret && !Each.IsSmallNumber &&
      (IsUnbounded ? Each.Size == Ctx.Convention.PointerSize && !Each.IsBulk
                   : Each.Size >= Ctx.Convention.PointerSize || Each.IsBulk);

  if (Secret || StoresPointer) {
    if (BufferEnd - BufferBegin > MaxBufferSize) {
      Ctx.giveUp("an array of more than 256 KiB on the stack is indexed");
      return;
    }
    Now.Written.populate(At.region(), BufferBegin, BufferEnd);
  }
  // It may land where nothing has been written, and nothing is remembered.
  if (StoresPointer && IsUnbounded)
    Now.escape(Each.Stored.Provenance);
  if (Each.Stored.Provenance & setOf(region::Spared))
    Now.escape(Ctx.Layout.secretBuffers());

  for (Memory::Page &Page : pages()) {
    // What the page's bytes had been, and now may be, goes into one new node.
    Inputs Mixed = Each.Stored;
    SmallVector<unsigned, Memory::PageSize> Hit;
    for (auto [I, Byte] : enumerate(Page.Data->Bytes)) {
      const int64_t Offset = Page.Start + I;
      const bool NoChange = !Secret && !StoresPointer && !Byte.hasIdentity();
      // A secret is taken to miss a spilled argument, as it misses a pointer.
      const bool IsArgument =
          !Byte.isSecret() &&
          (Ctx.Values.provenanceOf(Byte) & setOf(region::Thread, region::End));
      if (NoChange || !At.reaches(Offset, Each.Size) || isSaved(Offset) ||
          (Secret && (!isInBuffer(Offset) || (IsUnbounded && IsArgument))) ||
          spares(Byte, Offset, StoresPointer || CouldBePointer))
        continue;
      Ctx.Values.gather(Byte, Mixed);
      Hit.push_back(I);
    }
    if (Hit.empty())
      continue;
    const NodeId Id = Ctx.Values.createOpaque(Mixed);
    const MutableCells Bytes = Page.edit();
    for (const unsigned I : Hit)
      Bytes[I] = Cell(Id, I, Secret || Bytes[I].isSecret());
  }
  noteGuesses(Secret && IsUnbounded);
}

} // namespace onsoc::verifier
