//===- Executor.cpp - Runs one instruction --------------------------------===//

#include "verifier/analysis/Executor.h"
#include "verifier/analysis/Join.h"

using namespace llvm;

namespace onsoc::verifier {

void Executor::noteSavedRegister(const State &Now, const Address &To,
                                 Slice Register) {
  Frame &Own = Ctx.Frames.back();
  const std::optional<StackSlot> Slot = asStackSlot(To.Is);
  if (!Slot)
    return;
  erase_if(Own.Unsaved, [&](const auto &Kept) {
    const auto &[Bytes, OnEntry] = Kept;
    if (Bytes.Offset < Register.Offset || Bytes.end() > Register.end() ||
        Now[Bytes] != Cells(OnEntry))
      return false;
    Own.Saved.push_back({Slot->Region,
                         Slot->Offset + Bytes.Offset - Register.Offset,
                         Bytes.Size});
    return true;
  });
}

void Executor::noteReload(const State &Now, const Address &From,
                          MutableCells Loaded) {
  const unsigned WordSize = Ctx.Convention.PointerSize;
  const std::optional<StackSlot> Slot = asStackSlot(From.Is);
  if (!Slot ||
      !(Ctx.Values.inputsOf(Loaded).Provenance & Ctx.Layout.secretBuffers()))
    return;
  const std::pair First(Slot->Region, Slot->Offset);
  if (none_of(Ctx.current()->Lifted.Effects, [&](const Effect &Each) {
        return Each.Dst.overlaps(Ctx.Convention.StackPointer);
      })) {
    for (size_t At = 0; At < Loaded.size(); At += WordSize)
      Ctx.ReloadedSlots.emplace(First.first, First.second + At);
  } else if (Ctx.ExposedSlots.count(First) && Loaded.size() == WordSize &&
             !anySecret(Loaded)) {
    // Popping is also how a caller drops its arguments, so it counts only once
    // this very copy is followed.
    Ctx.Values.define(Loaded, Ctx.Values.read(Loaded, Now.Known));
    Popped[Loaded.front().node()] = First;
  }
}

void Executor::access(State &Now, const Effect &Does) {
  auto Word = [&](const Operand &From) {
    CellBuffer Bytes(From.isRegister() ? From.Bytes.Size
                                       : Ctx.Convention.PointerSize);
    Ctx.fetch(Now, From, Bytes);
    return Bytes;
  };
  const Address At = Accesses.addressIn(Now, Word(Does.A), Does.Displacement);
  if (!Popped.empty())
    if (auto Found = Popped.find(Word(Does.A).front().node());
        Found != Popped.end())
      Ctx.ReloadedSlots.insert(Found->second);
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
  noteReload(Now, At, Loaded);
  copy(Loaded, Now.edit(Does.Dst).begin());
}

void Executor::afterWrite(State &Now, Slice Written) {
  if (Written.overlaps(Ctx.Convention.Flags))
    Now.PossibleFlags = UINT16_MAX;

  if (Written.overlaps(Ctx.DebugRegisters))
    for (const Register &Each : Ctx.Convention.Registers)
      if (Each.Is == Register::Class::Debug && Each.Bytes.overlaps(Written))
        Ctx.introduce(Now.edit(Each.Bytes), "a debug register");
}

/// An absolute address is a plain number, until it is used as an address. One
/// that leads to secrets or to code must not get away unnoticed before that.
void Executor::recogniseAddresses(State &Now, Slice Written) {
  const unsigned Size = Ctx.Convention.PointerSize;
  for (unsigned At = alignDown(Written.Offset, Size); At < Written.end();
       At += Size) {
    const MutableCells Word = Now.edit(Slice().part(At, Size));
    const uint64_t Number =
        Word[0].isConstant() ? constantIn(Word).value_or(0) : 0;
    if (Number && Ctx.File.isAbsoluteAddress(Number) &&
        (Ctx.File.isCode(Number) ||
         (Ctx.Layout.globalKindsAt(Number) & MayReadSecrets)))
      Ctx.Values.define(Word, Ctx.Layout.imagePointer(Number));
  }
}

CellBuffer Executor::operand(const State &Now, const Operand &From,
                             unsigned Size) {
  CellBuffer Bytes(Size);
  Ctx.fetch(Now, From, Bytes);
  return Bytes;
}

void Executor::sign(State &Now, const Effect &Does) {
  const CellBuffer Pointer = operand(Now, Does.A, Does.Dst.Size),
                   Modifier = operand(Now, Does.B, Does.Dst.Size);
  const MutableCells Result = Now.edit(Does.Dst);
  auto SlotOf = [&](Cells Word) {
    return anySecret(Word) ? std::nullopt
                           : asStackSlot(Ctx.Values.read(Word, Now.Known));
  };
  if (auto Found = Signed.find(Pointer.front().node());
      Does.Does == Op::Authenticate && Found != Signed.end() &&
      runLength(Pointer) == Pointer.size() &&
      Found->second.Key == Does.C.Value) {
    const auto Old = SlotOf(Found->second.Modifier), New = SlotOf(Modifier);
    if (identical(Found->second.Modifier, Modifier) ||
        (Old && New && Old->Region == New->Region &&
         Old->Offset == New->Offset)) {
      copy(Found->second.Pointer, Result.begin());
      return;
    }
  }

  Inputs From = Ctx.Values.inputsOf(Pointer);
  From.Secret =
      From.Secret ? From.Secret : Ctx.Values.inputsOf(Modifier).Secret;
  Ctx.Values.defineOpaque(Result, From);
  Frame &Own = Ctx.Frames.back();
  if (Does.Does != Op::Sign || From.Secret || Own.ReturnAddress.isNumber() ||
      !(Ctx.Values.read(Pointer, Now.Known) == Own.ReturnAddress))
    return;
  Signed[Result.front().node()] = {Pointer, Modifier, Does.C.Value};
  for (auto &[Bytes, OnEntry] : Own.Unsaved)
    if (Bytes == Does.Dst)
      OnEntry.assign(Result.begin(), Result.end());
}

void Executor::compute(State &Now, const Effect &Does) {
  if (Does.Does == Op::Sign || Does.Does == Op::Authenticate)
    return sign(Now, Does);
  const bool MayKeepMode =
      !ModeBytes.empty() && Does.Does >= Op::And && Does.Does <= Op::Xor;
  CellBuffer A, B;
  if (MayKeepMode && !Does.Lane) {
    A = operand(Now, Does.A, Does.Dst.Size);
    B = operand(Now, Does.B, Does.Dst.Size);
  }
  Computes.perform(Now, Does);
  auto Note = [&](Cell Byte, uint8_t Mask) {
    if (Byte.hasNode())
      ModeBytes[{Byte.node(), Byte.index()}] = Mask;
  };
  if (Does.Does == Op::ReadMode)
    Note(Now[Does.Dst].front(), Does.Displacement);
  for (unsigned I = 0; I < A.size(); ++I) {
    if (A[I].isConstant())
      std::swap(A[I], B[I]);
    auto Found = ModeBytes.find({A[I].node(), A[I].index()});
    if (Found != ModeBytes.end() && B[I].isConstant() &&
        !((Does.Does == Op::And ? ~B[I].byte() : B[I].byte()) & Found->second))
      Note(Now[Does.Dst][I], Found->second);
  }
}

void Executor::writeMode(const State &Now, const Effect &Does) {
  const Cell Byte = Now[Does.A.Bytes].front();
  auto Found = ModeBytes.find({Byte.node(), Byte.index()});
  if (Byte.isConstant()
          ? !Does.B || (Byte.byte() ^ Does.B.Value) & Does.Displacement
          : Found == ModeBytes.end() || Found->second != Does.Displacement)
    Ctx.giveUp("the processor's mode may change");
}

void Executor::perform(State &Now, const Effect &Does) {
  if (Does.Dst.overlaps(Ctx.Convention.StackPointer))
    Stack.beforeWrite(Now, Does);
  if (Does.Does <= Op::Select)
    compute(Now, Does);
  else if (Does.Does <= Op::FillMemory)
    access(Now, Does);
  else if (Does.Does == Op::SystemCall)
    Edges.systemCall(Now);
  else if (Does.Does == Op::Breakpoint)
    Ctx.reportSecretRegisters(Rule::Call, Now);
  else if (Does.Does == Op::WriteMode)
    writeMode(Now, Does);
  else if (Does.Does <= Op::UnmaskInterrupts)
    Now.InterruptsMayBeOn = Does.Does == Op::UnmaskInterrupts;
  afterWrite(Now, Does.Dst);
  if (Ctx.File.Is != Image::Type::Relocatable)
    recogniseAddresses(Now, Does.Dst);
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
  Stack.settle(Now);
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
  checkInterrupts(Now);
}

} // namespace onsoc::verifier
