//===- Executor.cpp - Runs one instruction --------------------------------===//

#include "verifier/analysis/transfer/Executor.h"
#include "verifier/analysis/domain/Join.h"
#include "verifier/analysis/transfer/Arithmetic.h"
#include "verifier/analysis/transfer/Modes.h"
#include "verifier/analysis/transfer/Outside.h"
#include "verifier/analysis/transfer/StackPointer.h"

using namespace llvm;

namespace onsoc::verifier {

using Receiver = event::Handover::Receiver;

void Executor::noteSavedRegister(const Value &To, Slice Register) {
  const std::optional<StackSlot> Slot = asStackSlot(To);
  if (!Slot)
    return;
  for (const auto &[Bytes, OnEntry] : M.Frames.back().Kept)
    if (!Bytes.empty() && Bytes.Offset >= Register.Offset &&
        Bytes.end() <= Register.end() && Now[Bytes] == Cells(OnEntry))
      noteSaved(Now,
                {Slot->Region, Slot->Offset + Bytes.Offset - Register.Offset},
                Bytes.Size);
}

void Executor::access(const Effect &Does) {
  auto WordOf = [&](const Operand &From) {
    return M.operand(Now, From,
                     From.isRegister() ? From.Bytes.Size
                                       : M.Convention.PointerSize);
  };
  Access Accesses(M, Now);
  const Address At = Accesses.addressIn(WordOf(Does.A), Does.Displacement);
  if (Does.Does == Op::CopyMemory) {
    Accesses.copy(At, Accesses.addressIn(WordOf(Does.B)), WordOf(Does.C));
    return;
  }
  if (Does.Does == Op::FillMemory) {
    Accesses.fill(At, WordOf(Does.B), WordOf(Does.C));
    return;
  }

  if (Does.C) {
    const Taint Mask = M.Values.taintOf(WordOf(Does.C));
    Now.Exposed.show(Mask.Provenance, Exposure::AllBits);
    if (Mask.Secret)
      M.record(event::SecretChoice{Mask.Secret}, Now);
  }
  if (Does.Does == Op::Store) {
    Accesses.store(At, Now[Does.B.Bytes], bool(Does.C));
    if (!Does.C)
      noteSavedRegister(At.Is, Does.B.Bytes);
    return;
  }
  CellBuffer Loaded(Does.Dst.Size);
  Accesses.load(At, Loaded, &Does, bool(Does.C));
  copy(Loaded, Now.edit(Does.Dst).begin());
}

void Executor::afterWrite(Slice Written) {
  if (Written.overlaps(M.Convention.Flags))
    Now.PossibleFlags = UINT16_MAX;
  if (Written.overlaps(M.DebugRegisters))
    for (const Register &Each : M.Convention.Registers)
      if (Each.Is == Register::Class::Debug && Each.Bytes.overlaps(Written))
        M.introduce(Now.edit(Each.Bytes), "a debug register");
}

/// An absolute address is a plain number, until it is used as an address. One
/// that leads to secrets or to code must not get away unnoticed before that,
/// and neither must one that the linker has yet to choose.
void Executor::recogniseAddresses(const Effect &Does) {
  const unsigned Size = M.Convention.PointerSize;
  const uint64_t Symbol = Does.Does == Op::Load ? 0 : M.current()->Names;
  for (unsigned At = alignDown(Does.Dst.Offset, Size); At < Does.Dst.end();
       At += Size) {
    const MutableCells Word = Now.edit(Slice().part(At, Size));
    const uint64_t Number =
        Word[0].isConstant() ? constantIn(Word).value_or(0) : 0;
    if (!Number)
      continue;
    if (M.Subject.isAbsoluteAddress(Number)) {
      if (Symbol || Now.mustFollow(setOf(region::Image)) ||
          M.Subject.isCode(Number) ||
          (M.Layout.globalKindsAt(Number) & MayReadSecrets))
        M.Values.define(Word, M.Layout.imagePointer(Number, Symbol));
    } else if (Symbol && platformOf(M.Subject.arch()).HasThumbBit &&
               Does.Dst.Offset != At) {
      // `movt` completes a distance from the program counter.
      Form Distance(region::Distance, Interval::exactly(Number, Size));
      Distance.Unit = M.Subject.unitOf(Symbol);
      M.Values.define(Word, Distance);
    }
  }
}

/// Old status bits, and the lanes that it only keeps, decide nothing.
void Executor::checkTiming(const Effect &Does) {
  if (Does.Does != Op::Mix)
    return;
  for (const Operand &Read : {Does.A, Does.B, Does.C})
    if (const NodeId Secret = M.Values.taintOf(Now[Read.Bytes]).Secret;
        Secret && none_of(M.Convention.Registers, [&](const Register &Each) {
          return Each.Is == Register::Class::Flag &&
                 Each.Bytes.overlaps(Read.Bytes);
        }))
      M.record(event::VariableTime{Secret}, Now);
}

void Executor::perform(const Effect &Does) {
  if (!M.HasSeenSecret || !M.Unused.empty())
    for (const Operand *Read : {&Does.A, &Does.B, &Does.C})
      M.noteUse(Now[Read->Bytes]);
  const SealGuard Guard(M, Now, Does);
  if (M.Options.ChecksTiming && M.current()->TakesVariableTime)
    checkTiming(Does);
  if (Does.Does == Op::Sign || Does.Does == Op::Authenticate)
    sign(M, Now, Does);
  else if (Does.Does <= Op::Select)
    Arithmetic(M, Now).perform(Does);
  else if (Does.Does <= Op::FillMemory)
    access(Does);
  else if (Does.Does == Op::SystemCall)
    Outside(M, Now).systemCall();
  else if (Does.Does == Op::Breakpoint)
    M.handOver(Receiver::Callee, Now);
  else if (Does.Does == Op::WriteMode)
    writeMode(M, Now, Does);
  else if (Does.Does <= Op::UnmaskInterrupts)
    Now.InterruptsMayBeOn = Does.Does == Op::UnmaskInterrupts;
  afterWrite(Does.Dst);
  if (M.Subject.HasAbsoluteAddresses && !(Does.Dst == M.Convention.Flags))
    recogniseAddresses(Does);
}

void Executor::checkInterrupts() {
  if (!M.Options.Kernel)
    return;
  // Record where each window opens, and not every instruction within it.
  if (!Now.InterruptsMayBeOn)
    Now.IsInterruptible = false;
  else if (Now.IsInterruptible)
    Now.IsInterruptible = M.hasSecretRegister(Now);
  else
    Now.IsInterruptible = M.handOver(Receiver::Interrupt, Now);
}

void Executor::run(const Block::Item &Item) {
  const Slice StackPointer = M.Convention.StackPointer;
  const uint64_t Dead = M.Options.WatchesRegisters ? 0 : Item.DeadEffects;
  const Effect *MovesStack = nullptr;
  Word Before, Amount;
  for (auto [Index, Does] : enumerate(Item.Does->Lifted.Effects)) {
    if (Index < 64 && (Dead >> Index & 1))
      continue;
    if (Does.Dst.overlaps(StackPointer)) {
      MovesStack = &Does;
      Before = Now[StackPointer];
      Amount = Does.A.Bytes == StackPointer ? Now[Does.B.Bytes] : Cells();
    }
    perform(Does);
  }
  if (MovesStack)
    settleStackPointer(M, Now, MovesStack->Does, Before, Amount);
  checkInterrupts();
}

void Executor::runSecretly(const Block::Item &Item, NodeId Secret) {
  const std::vector<Cell> Before = Now.Registers;
  run(Item);
  const std::vector<Cell> After = Now.Registers;
  for (const Effect &Does : Item.Does->Lifted.Effects) {
    const MutableCells Written = Now.edit(Does.Dst);
    std::copy_n(&After[Does.Dst.Offset], Written.size(), Written.begin());
    selectSecretly(M.Shared, Written,
                   Cells(Before).slice(Does.Dst.Offset, Written.size()),
                   Now.Known, Secret);
    afterWrite(Does.Dst);
  }
  checkInterrupts();
}

} // namespace onsoc::verifier
