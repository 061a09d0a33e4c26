//===- StackPointer.cpp - Keeps the stack pointer exact -------------------===//

#include "verifier/analysis/transfer/StackPointer.h"
#include "verifier/analysis/transfer/Arithmetic.h"
#include "verifier/analysis/transfer/Overflow.h"

using namespace llvm;

namespace onsoc::verifier {

/// Some code realigns with `sub %r11, %rsp`, and undoes that with `add`.
static bool undoAdjustment(Machine &M, State &Now, Cells Before, Cells Amount) {
  const std::optional<StackSlot> From =
      asStackSlot(M.Values.read(Before, Now.Known));
  if (!From || From->Offset != 0 || !Now.hasArea(From->Region))
    return false;
  const StackArea &Area = Now.area(From->Region);
  if (!Area.Amount.size() || !identical(Area.Amount, Amount))
    return false;
  copy(Cells(Area.Before), Now.edit(M.Convention.StackPointer).begin());
  return true;
}

static void closeAreasBelow(Machine &M, State &Now, RegionId Top) {
  for (; Now.hasArea(Top + 1); Now.Areas.pop_back()) {
    leaveArea(M, Now);
    Now.Written.extract(region::Stack + Now.Areas.size() - 1, INT64_MIN,
                        INT64_MAX);
  }
}

/// How far above Origin the first byte that has been written lies.
static int64_t ceilingOver(const State &Now, RegionId Area, int64_t Origin) {
  int64_t Ceiling = INT32_MAX;
  if (Area != region::Stack)
    Ceiling = Now.Areas[Area - region::Stack].Ceiling - Origin;
  for (const Memory::Page &Page : Now.Written.pagesIn(Area, Origin, INT64_MAX))
    for (auto [I, Byte] : enumerate(Page.Data->Bytes))
      if (const int64_t Height = Page.Start + I - Origin;
          Height >= 0 && !Byte.isUntouched())
        return std::min(Height, Ceiling);
  return Ceiling;
}

/// The area that starts at Moved, below the last.
static StackArea areaAt(Machine &M, const State &Now, const Value &Moved,
                        Cells Before, Cells Amount) {
  const RegionId Above = region::Stack + Now.Areas.size() - 1;
  const std::optional<StackSlot> Old =
      asStackSlot(M.Values.read(Before, Now.Known));
  if (!all_of(Moved.Forms, [](const Form &Each) {
        return has_single_bit(Each.Plus) && (Each.Plus & region::Stacks) &&
               !Each.Minus;
      }))
    M.giveUp("the stack pointer is set to a value that is not known");

  StackArea Area;
  Area.Ceiling = 0;
  Area.Origin = INT32_MAX;
  if (const Form *Only = Moved.only(); Only && Only->Plus == setOf(Above)) {
    Area.Alignment = Only->AlignedTo;
    // By memory safety, an allocation is not so large that it wraps around.
    const Bounds Offsets = Only->Offset.asSigned();
    if (Offsets.High - Offsets.Low <= INT32_MAX) {
      Area.Origin = std::clamp<Wide>(Offsets.High, INT32_MIN, INT32_MAX);
      Area.LowestOrigin = std::clamp<Wide>(Offsets.Low, INT32_MIN, INT32_MAX);
    } else if (Old && Old->Region == Above) {
      Area.Origin = Old->Offset;
    }
    Area.Ceiling = ceilingOver(Now, Above, Area.Origin);
  }
  if (!Amount.empty()) {
    Area.Before = Before;
    Area.Amount = Amount;
  }
  return Area;
}

static void openArea(Machine &M, State &Now, Cells Before, Cells Amount) {
  const Slice Register = M.Convention.StackPointer;
  const Value Moved = M.read(Now, Register);
  if (const NodeId Secret = M.Values.taintOf(Now[Register]).Secret)
    M.record(event::SecretAddress{Secret, event::Clearance::Dram}, Now);
  const std::optional<StackArea> OnChip = onChipAreaAt(M, Now, Moved);
  const StackArea Area =
      OnChip ? *OnChip : areaAt(M, Now, Moved, Before, Amount);
  const RegionId Above = region::Stack + Now.Areas.size() - 1;
  if (Above + 1 == region::FirstDeclared) {
    M.giveUp("the stack is realigned or extended too many times");
    closeAreasBelow(M, Now, Above - 1);
  }
  Now.Areas.push_back(Area);

  const Form Start(region::Stack + Now.Areas.size() - 1,
                   Interval::exactly(0, Register.Size));
  if (!OnChip)
    M.Values.learn(Now[Register], Start, Now.Known);
  M.Values.define(Now.edit(Register), Start);
}

void settleStackPointer(Machine &M, State &Now, Op Does, Cells Before,
                        Cells Amount) {
  std::optional<StackSlot> Top = M.stackPointer(Now);
  if (!Top && Does == Op::Add && undoAdjustment(M, Now, Before, Amount))
    Top = M.stackPointer(Now);
  if (Top && Top->Offset % M.Convention.StackGranule)
    M.giveUp("the stack pointer is not aligned");
  if (Top && Now.hasArea(Top->Region))
    closeAreasBelow(M, Now, Top->Region);
  else
    openArea(M, Now, Before, Does == Op::Sub ? Amount : Cells());
}

void popStack(Machine &M, State &Now, unsigned Size) {
  const Slice Register = M.Convention.StackPointer;
  Arithmetic(M, Now).perform(
      {Op::Add, Register, Register, Operand::constant(Size), {}});
}

/// Public data in a dead frame is no different from any other.
static Taint taintOf(const Machine &M, const Memory &Bytes) {
  Taint Found;
  for (const Memory::Page &Page : Bytes.Pages)
    M.Values.gather(Page.Data->Bytes, Found);
  Found.Provenance &= region::Tracked;
  return Found;
}

/// Whether a callee may be given the address of a byte below Top.
static bool pointsBelow(const Machine &M, const State &Now, StackSlot Top) {
  auto IsBelow = [&](const Form &Each) {
    return Each.Plus == setOf(Top.Region) && Each.Anchor < Top.Offset;
  };
  auto HasPointer = [&, Size = M.Shared.WordSize](Cells Bytes) {
    for (size_t Length = 0; !Bytes.empty(); Bytes = Bytes.drop_front(Length)) {
      const bool IsOfStack =
          (M.Values.provenanceOf(Bytes[0]) & setOf(Top.Region)) &&
          M.Values.isOfPointer(Bytes[0]);
      Length = IsOfStack ? runLength(Bytes) : groupLength(Bytes);
      // A piece of an address may be put together with the others again.
      if (IsOfStack &&
          (Length != Size ||
           any_of(M.Values.read(Bytes.take_front(Size), Now.Known).Forms,
                  IsBelow)))
        return true;
    }
    return false;
  };
  auto IsInAPage = [&](const Memory &Part) {
    return any_of(Part.Pages, [&](const Memory::Page &Page) {
      return HasPointer(Page.Data->Bytes);
    });
  };
  const Cells Registers = Now[Slice().part(0, M.Shared.RegisterBytes)];
  const Slice Own = M.Convention.StackPointer;
  return HasPointer(Registers.take_front(Own.Offset)) ||
         HasPointer(Registers.drop_front(Own.end())) ||
         IsInAPage(Now.Written) || IsInAPage(Now.PublicOutput);
}

RedZone::RedZone(Machine &M, State &Now) : M(M), Top(M.stackPointer(Now)) {
  if (!Top)
    return;
  Hidden = Now.Written.extract(Top->Region, INT64_MIN, Top->Offset);
  StackArea &Area = Now.area(Top->Region);
  // What a function pops before a tail call is not meant for the callee.
  const bool IsTailCall = Top->key() == M.Frames.back().Top.key();
  const Taint Left = taintOf(M, Hidden);
  Stale = std::exchange(Area.Stale, IsTailCall ? Taint() : Left);
  StaleEnd = std::exchange(Area.StaleEnd, Area.Stale ? Top->Offset : INT64_MIN);
  Now.LeftBelow |= Stale | Left;
  // The stack may have grown over what an earlier callee left.
  const StackSlot End{Top->Region, std::max(StaleEnd, Top->Offset)};
  if ((Stale || Left) && pointsBelow(M, Now, End)) {
    Area.Stale = Stale | Left;
    Area.StaleEnd = End.Offset;
  }
}

void RedZone::release(Machine &M, State &Now) {
  const std::optional<StackSlot> Top = M.stackPointer(Now);
  if (!Top)
    return;
  StackArea &Area = Now.area(Top->Region);
  Area.Stale |=
      taintOf(M, Now.Written.extract(Top->Region, INT64_MIN, Top->Offset));
  Area.StaleEnd = std::max(Area.StaleEnd, Top->Offset);
}

void RedZone::restore(State &Returned) const {
  release(M, Returned);
  if (!Top || !Returned.hasArea(Top->Region))
    return;
  StackArea &Area = Returned.area(Top->Region);
  for (const Memory::Page &Page : Hidden.Pages) {
    Memory::PageCells Either;
    Returned.Written.read(Page.Region, Page.Start, Either);
    Taint Mixed = Area.Stale | Returned.publicContents();
    if (Page.Noted.Sealed || Page.Noted.Clear)
      Mixed |= {M.SealKey, 0};
    M.Values.gather(Page.Data->Bytes, Mixed);
    const NodeId Id = M.Values.createOpaque(Mixed);
    for (auto [I, Byte, Old] : enumerate(Either, Page.Data->Bytes))
      if (!Old.isUntouched() && Byte.isUntouched())
        Byte = Cell(Id, I, Mixed.Secret);
    Returned.Written.replace(Page.Region, Page.Start, Either);
  }
  Area.Stale |= Stale;
  Area.StaleEnd = std::max(Area.StaleEnd, StaleEnd);
}

} // namespace onsoc::verifier
