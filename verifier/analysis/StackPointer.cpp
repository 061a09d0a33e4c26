//===- StackPointer.cpp - Keeps the stack pointer exact -------------------===//

#include "verifier/analysis/StackPointer.h"

using namespace llvm;

namespace onsoc::verifier {

void StackPointer::beforeWrite(const State &Now, const Effect &Does) {
  Latest.emplace();
  if (Does.A.Bytes == Ctx.Convention.StackPointer && Does.B.isRegister())
    *Latest = {Does.Does, CellBuffer(Now[Does.B.Bytes]),
               CellBuffer(Now[Does.A.Bytes])};
}

bool StackPointer::undoAdjustment(State &Now) {
  if (Latest->Does != Op::Add)
    return false;
  const std::optional<StackSlot> From =
      asStackSlot(Ctx.Values.read(Latest->From, Now.Known));
  if (!From || From->Offset != 0)
    return false;
  const Adjustment &Opening = Openings[From->Region];
  if (Opening.Does != Op::Sub || !identical(Opening.Amount, Latest->Amount))
    return false;
  copy(Opening.From, Now.edit(Ctx.Convention.StackPointer).begin());
  return true;
}

/// How far above the highest that Start may be the first written byte lies.
int64_t StackPointer::ceilingOver(State &Now, const Form &Start) const {
  const Bounds Offsets = Start.Offset.asSigned();
  if (Offsets.High - Offsets.Low > INT32_MAX)
    return INT64_MAX;
  for (const Memory::Page &Page :
       Now.Written.pagesIn(countr_zero(Start.Plus), Offsets.High, INT64_MAX))
    for (auto [I, Byte] : enumerate(Page.Data->Bytes))
      if (const Wide Height = Page.Start + Wide(I) - Offsets.High;
          Height >= 0 && !Byte.isUntouched())
        return Height;
  return INT64_MAX;
}

void StackPointer::openArea(State &Now) {
  const Slice Register = Ctx.Convention.StackPointer;
  const Value Moved = Ctx.read(Now, Register);
  if (const NodeId Secret = Ctx.Values.inputsOf(Now[Register]).Secret)
    Ctx.report(Rule::Address, Now, Secret);
  if (!all_of(Moved.Forms, [](const Form &Each) {
        return has_single_bit(Each.Plus) && (Each.Plus & region::Stacks);
      }))
    Ctx.giveUp("the stack pointer is set to a value that is not known");
  if (Now.TopStack + 1 == region::FirstDeclared)
    Ctx.giveUp("the stack is realigned or extended too many times");
  else
    ++Now.TopStack;

  // Paths that have opened the same region may meet later.
  Regions::StackArea &Area = Ctx.Layout.area(Now.TopStack);
  const uint64_t Alignment = Moved.only() ? Moved.only()->AlignedTo : 1;
  Area.Alignment =
      Area.Alignment ? std::min(Area.Alignment, Alignment) : Alignment;
  Area.Ceiling = Moved.only() ? ceilingOver(Now, *Moved.only()) : INT64_MAX;
  Openings[Now.TopStack] = std::move(*Latest);

  Now.Written.discardBelow(Now.TopStack, INT64_MAX);
  const Form Start(Now.TopStack, Interval::exactly(0, Register.Size));
  Ctx.Values.learn(Now[Register], Start, Now.Known);
  Ctx.Values.define(Now.edit(Register), Start);
}

void StackPointer::settle(State &Now) {
  if (!Latest)
    return;
  std::optional<StackSlot> Top = Ctx.stackPointer(Now);
  if (!Top && undoAdjustment(Now))
    Top = Ctx.stackPointer(Now);
  if (Top)
    Now.TopStack = Top->Region;
  else
    openArea(Now);
  Latest.reset();
}

} // namespace onsoc::verifier
