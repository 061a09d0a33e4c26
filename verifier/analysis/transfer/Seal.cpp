//===- Seal.cpp - A stack that is encrypted -------------------------------===//

#include "verifier/analysis/transfer/Seal.h"
#include "abi/Seal.h"
#include "verifier/analysis/transfer/Overflow.h"

using namespace llvm;

namespace onsoc::verifier {

using ByteMask = Memory::ByteMask;
using Space = Destination::Space;

static constexpr int64_t Granule = abi::SealGranule;
static constexpr int64_t MinDistance = 2 * Granule, MaxDistance = 1 << 18;

static StackRange pointAt(StackSlot At, int64_t Above = 0) {
  return {At.Region, At.Offset + Above, At.Offset + Above};
}

/// The start of the sealed bytes, of the nonces, and of what lies above them.
static StackRange boundOf(const SealedStack &Seal, int Side) {
  return pointAt({Seal.Region, Seal.Top}, Side * Seal.Distance);
}

static bool hasWholeGranules(const State &Now, const Destination &At) {
  const Interval &Offsets = At.Where.Offset;
  return Now.Areas[At.region() - region::Stack].Alignment >= Granule &&
         Offsets.first() % Granule == 0 &&
         (Offsets.isExact() || Offsets.stride() % Granule == 0);
}

bool isSealed(const Machine &M, const State &Now, const Destination &At,
              uint64_t Size, Route By) {
  if (By == Route::Instruction || At.In != Space::Stack)
    return false;
  const StackRange Bytes = At.stackRange(Size);
  return liesBelow(Now, pointAt(*M.stackPointer(Now)), Bytes) &&
         liesBelow(Now, Bytes, boundOf(*Now.Seal, 0)) &&
         (By == Route::GeneralRoutine || hasWholeGranules(Now, At));
}

/// Any memory but the stack is further from the stack pointer than the nonces.
static bool isClear(const State &Now, const Destination &At, uint64_t Size,
                    Route By) {
  return By == Route::Instruction ||
         (By == Route::GeneralRoutine &&
          (At.In != Space::Stack ||
           liesBelow(Now, boundOf(*Now.Seal, 1), At.stackRange(Size))));
}

static void note(State &Now, StackRange Bytes, ByteMask Memory::Notes::*As) {
  Now.Written.populate(Bytes.Region, Bytes.Begin, Bytes.End);
  for (Memory::Page &Page :
       Now.Written.pagesIn(Bytes.Region, Bytes.Begin, Bytes.End))
    Page.Noted.*As |= Page.bytesIn(Bytes.Begin, Bytes.End);
}

void noteSealing(Machine &M, State &Now, const Destination &To, uint64_t Size,
                 Route By) {
  if (!Now.Seal || !Now.Seal->IsIntact)
    return;
  if (isSealed(M, Now, To, Size, By)) {
    // The other bytes of its granules get a new pad too.
    StackRange Bytes = To.stackRange(Size);
    if (Now.area(To.region()).Alignment < Granule)
      Bytes = {Bytes.Region, Bytes.Begin - Granule, Bytes.End + Granule};
    Bytes = {Bytes.Region, Bytes.Begin & -Granule,
             (Bytes.End + Granule - 1) & -Granule};
    if (M.NoteStackAccess)
      M.NoteStackAccess(Bytes);
    return note(Now, Bytes, &Memory::Notes::Sealed);
  }
  if (!isClear(Now, To, Size, By))
    return M.giveUp("a seal routine may store where the stack is not sealed");
  if (To.In != Space::Stack)
    return;
  const StackRange Bytes = To.stackRange(Size);
  if (To.isBounded() && liesBelow(Now, Bytes, boundOf(*Now.Seal, 0)))
    note(Now, Bytes, &Memory::Notes::Clear);
  else if (!liesBelow(Now, boundOf(*Now.Seal, Now.Seal->HasNonces), Bytes))
    M.giveUp("the nonces of the sealed stack may be overwritten");
}

ByteMask garbledBytes(Machine &M, const State &Now, const Destination &From,
                      uint64_t Size, Route By) {
  constexpr ByteMask All = ~ByteMask(0);
  const bool Unseals = isSealed(M, Now, From, Size, By);
  if (!Unseals && !isClear(Now, From, Size, By)) {
    if (By == Route::AlignedRoutine)
      M.giveUp("a seal routine may load where the stack is not sealed");
    return All;
  }
  if (From.In != Space::Stack)
    return 0;
  const auto Other = Unseals ? &Memory::Notes::Clear : &Memory::Notes::Sealed;
  const StackRange Bytes = From.stackRange(Size);
  if (!From.isExact() || Size > Memory::PageSize)
    return any_of(Now.Written.pagesIn(Bytes.Region, Bytes.Begin, Bytes.End),
                  [&](const Memory::Page &Page) {
                    return Page.Noted.*Other &
                           Page.bytesIn(Bytes.Begin, Bytes.End);
                  })
               ? All
               : 0;
  const Memory::Notes Noted =
      Now.Written.notesAt(Bytes.Region, Bytes.Begin, Size);
  ByteMask Garbled = Noted.*Other;
  if (Unseals) {
    CellBuffer Held(Size);
    Now.Written.read(Bytes.Region, Bytes.Begin, Held);
    for (auto [I, Byte] : enumerate(Held))
      Garbled |= ByteMask(Byte.isUntouched()) << I;
  }
  return Garbled;
}

void openSeal(Machine &M, State &Now) {
  const Slice Register = M.Sealing.Address;
  const int64_t Distance = M.read(Now, Register).constant().value_or(0);
  std::optional<StackSlot> Top = M.stackPointer(Now);
  Now.Seal.reset();
  if (Top)
    Top->Offset += M.pushedSize();
  if (!Top || anySecret(Now[Register]) || Distance < MinDistance ||
      Distance > MaxDistance || (Distance | Top->Offset) % Granule ||
      Now.area(Top->Region).Alignment < Granule ||
      !liesBelow(Now, pointAt(*Top, Distance), pointAt(M.Frames.back().Top)))
    return M.giveUp(
        "the nonces of a sealed stack must be at most 256 KiB of "
        "whole granules, in the frame of the function that opens it");

  // What is there already was stored in the clear, or under another key.
  for (Memory::Page &Page :
       Now.Written.pagesIn(Top->Region, INT64_MIN, Top->Offset))
    Page.Noted.Clear |=
        Page.bytesIn(INT64_MIN, Top->Offset) & ~Page.untouched();
  M.assume("AES-128 under a fixed key is as good as a random permutation");
  Now.Seal = SealedStack{Top->Region, Top->Offset, Distance};
}

void takeOverNonces(Machine &M, State &Now) {
  SealedStack &Seal = *Now.Seal;
  Seal.HasNonces = true;
  CellBuffer Nonces(Seal.Distance);
  Now.Written.read(Seal.Region, Seal.Top, Nonces);
  const int64_t End = Seal.Top + Seal.Distance;
  // What an earlier call left there would be nonces that are yet to be used.
  bool AreClear =
      all_of(Nonces, [](Cell Byte) { return Byte == Cell::constant(0); });
  for (const Memory::Page &Page :
       Now.Written.pagesIn(Seal.Region, Seal.Top, End))
    AreClear &= !((Page.Noted.Indexed | Page.Noted.Lent | Page.Noted.Sealed) &
                  Page.bytesIn(Seal.Top, End));
  if (!AreClear) {
    Seal.IsIntact = false;
    return M.giveUp("the nonces of a sealed stack are not cleared first");
  }
  Now.Written.extract(Seal.Region, Seal.Top, End);
}

bool mayCallSealRoutine(const Machine &M, const State &Now) {
  const std::optional<StackSlot> Top = M.stackPointer(Now);
  return Now.Seal->IsIntact && Top &&
         liesBelow(Now, boundOf(*Now.Seal, -1), pointAt(*Top)) &&
         liesBelow(Now, pointAt(*Top), boundOf(*Now.Seal, 0));
}

void checkGivenKey(Machine &M, const State &Now) {
  for (const Slice Half : ArrayRef(M.Convention.IntegerResults).take_front(2))
    if (!all_of(Now[Half], std::mem_fn(&Cell::isSecret)))
      M.giveUp("not every byte of its result is secret");
}

SealGuard::SealGuard(Machine &M, State &Now, const Effect &Does)
    : M(M), Now(Now) {
  if (!Now.Seal)
    return;
  // With the key, code could compute the pad that a store is about to get.
  for (const Operand *Read : {&Does.A, &Does.B, &Does.C})
    if (Read->Bytes.overlaps(M.Sealing.Key))
      M.giveUp("the seal key is read by code that is not proved to seal");
  if (Does.Does == Op::SystemCall || Does.Does == Op::Breakpoint)
    M.giveUp("code that is not analysed may read the seal key");
  WritesKey = Does.Dst.overlaps(M.Sealing.Key);
  if (Does.Dst.overlaps(M.Sealing.Counter))
    Counter = Now[M.Sealing.Counter];
}

/// Each store gives the counter new cells, so an old copy does not pass.
SealGuard::~SealGuard() {
  if (WritesKey ||
      (Counter.size() && !identical(Counter, Now[M.Sealing.Counter])))
    Now.Seal->IsIntact = false;
  if (WritesKey && all_of(Now[M.Sealing.Key], std::mem_fn(&Cell::isConstant)))
    Now.Seal.reset();
}

} // namespace onsoc::verifier
