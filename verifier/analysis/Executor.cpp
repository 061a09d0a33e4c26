//===- Executor.cpp - Runs one instruction --------------------------------===//

#include "verifier/analysis/Executor.h"
#include "verifier/analysis/Join.h"

using namespace llvm;

namespace onsoc::verifier {

void Executor::noteSavedRegister(const State &Now, const Address &To,
                                 Slice Register) {
  Frame &Own = Ctx.Frames.back();
  const Form *Slot = To.Is.only();
  if (Own.Unsaved.empty() || !Slot || !(Slot->Plus & region::Stacks) ||
      !Slot->isExactlyIn(countr_zero(Slot->Plus)))
    return;
  erase_if(Own.Unsaved, [&](const auto &Kept) {
    const auto &[Bytes, OnEntry] = Kept;
    if (Bytes.Offset < Register.Offset || Bytes.end() > Register.end() ||
        Now[Bytes] != Cells(OnEntry))
      return false;
    Own.Saved.push_back(
        {RegionId(countr_zero(Slot->Plus)),
         Slot->Offset.signedFirst() + Bytes.Offset - Register.Offset,
         Bytes.Size});
    return true;
  });
}

void Executor::access(State &Now, const Effect &Does) {
  auto Word = [&](const Operand &From) {
    CellBuffer Bytes(From.isRegister() ? From.Bytes.Size
                                       : Ctx.Convention.PointerSize);
    Ctx.fetch(Now, From, Bytes);
    return Bytes;
  };
  const Address At = Accesses.addressIn(Now, Word(Does.A), Does.Displacement);
  if (Does.Does == Op::CopyMemory) {
    Accesses.copy(Now, At, Accesses.addressIn(Now, Word(Does.B)), Word(Does.C));
    return;
  }
  if (Does.Does == Op::FillMemory) {
    Accesses.fill(Now, At, Word(Does.B), Word(Does.C));
    return;
  }

  if (Does.C)
    if (const NodeId Secret = Ctx.Values.inputsOf(Word(Does.C)).Secret)
      Ctx.report(Rule::Branch, Now, Secret);
  if (Does.Does == Op::Store) {
    noteSavedRegister(Now, At, Does.B.Bytes);
    Accesses.store(Now, At, Now[Does.B.Bytes], bool(Does.C));
    return;
  }
  CellBuffer Loaded(Does.Dst.Size);
  Accesses.load(Now, At, Loaded, bool(Does.C));
  copy(Loaded, Now.edit(Does.Dst).begin());
}

void Executor::afterWrite(State &Now, Slice Written) {
  if (Written.overlaps(Ctx.Convention.Flags))
    Now.PossibleFlags = UINT16_MAX;
  MovedStack |= Written.overlaps(Ctx.Convention.StackPointer);
  if (Written.overlaps(Ctx.DebugRegisters))
    for (const Register &Each : Ctx.Convention.Registers)
      if (Each.Is == Register::Class::Debug && Each.Bytes.overlaps(Written))
        Ctx.introduce(Now.edit(Each.Bytes), "a debug register");
}

void Executor::perform(State &Now, const Effect &Does) {
  if (Does.Does <= Op::Select)
    Computes.perform(Now, Does);
  else if (Does.Does <= Op::FillMemory)
    access(Now, Does);
  else if (Does.Does == Op::SystemCall)
    Edges.systemCall(Now);
  else if (Does.Does <= Op::UnmaskInterrupts)
    Now.InterruptsMayBeOn = Does.Does == Op::UnmaskInterrupts;
  afterWrite(Now, Does.Dst);
}

/// Realigning the stack, or allocating on it, moves the stack pointer by an
/// amount that is not known. What lies there becomes a region of its own.
void Executor::settleStackPointer(State &Now) {
  if (const std::optional<StackSlot> Top = Ctx.stackPointer(Now)) {
    Now.TopStack = Top->Region;
    return;
  }
  const Slice Register = Ctx.Convention.StackPointer;
  const Value Moved = Ctx.read(Now, Register);
  if (const NodeId Secret = Ctx.Values.inputsOf(Now[Register]).Secret)
    Ctx.report(Rule::Address, Now, Secret);
  if (!all_of(Moved.Forms, [](const Form &Each) {
        return has_single_bit(Each.Plus) && (Each.Plus & region::Stacks);
      }))
    Ctx.giveUp("the stack pointer is set to a value that is not known");
  else
    Ctx.assume("stack that is realigned or allocated at run time does not "
               "overlap the variables that were there before");
  if (Now.TopStack + 1 == region::FirstDeclared)
    Ctx.giveUp("the stack is realigned or extended too many times");
  else
    ++Now.TopStack;

  // Rounding down to a multiple of N leaves N possible offsets.
  const uint64_t Count = Moved.Forms[0].Offset.span() + 1;
  const uint64_t Alignment =
      Moved.only() && isPowerOf2_64(Count) &&
              any_of(Ctx.current()->Lifted.Effects,
                     [](const Effect &Each) {
                       return Each.Does != Op::Sub && Each.Does != Op::Add;
                     })
          ? Count
          : 1;
  uint64_t &Known = Ctx.Layout.alignmentOf(Now.TopStack);
  Known = Known ? std::min(Known, Alignment) : Alignment;

  Now.Written.discardBelow(Now.TopStack, INT64_MAX);
  const Form Start(Now.TopStack, Interval::exactly(0, Register.Size));
  Ctx.Values.learn(Now[Register], Start, Now.Known);
  Ctx.Values.define(Now.edit(Register), Start);
}

void Executor::checkInterrupts(State &Now) {
  if (!Ctx.Options.Kernel)
    return;
  // Report where each exposure begins, and not every instruction within it.
  if (!Now.InterruptsMayBeOn)
    Now.Exposed = false;
  else if (Now.Exposed)
    Now.Exposed = !Ctx.secretRegisters(Now).empty();
  else
    Now.Exposed = Ctx.reportSecretRegisters(Rule::Interrupts, Now);
}

void Executor::run(State &Now, const Block::Item &Item) {
  for (auto [Index, Does] : enumerate(Item.Does->Lifted.Effects))
    if (Index >= 64 || !(Item.DeadEffects >> Index & 1))
      perform(Now, Does);
  if (std::exchange(MovedStack, false))
    settleStackPointer(Now);
  checkInterrupts(Now);
}

void Executor::runSecretly(State &Now, const Block::Item &Item, NodeId Secret) {
  const std::vector<Cell> Before = Now.Registers;
  run(Now, Item);
  const std::vector<Cell> After = Now.Registers;
  for (const Effect &Does : Item.Does->Lifted.Effects) {
    const MutableCells Written = Now.edit(Does.Dst);
    std::copy_n(&After[Does.Dst.Offset], Written.size(), Written.begin());
    Joiner(Ctx).chooseSecretly(
        Written, Cells(Before).slice(Does.Dst.Offset, Written.size()),
        Now.Known, Secret);
    afterWrite(Now, Does.Dst);
  }
  if (std::exchange(MovedStack, false))
    settleStackPointer(Now);
  checkInterrupts(Now);
}

} // namespace onsoc::verifier
