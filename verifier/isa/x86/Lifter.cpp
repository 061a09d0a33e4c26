//===- Lifter.cpp - One x86-64 instruction being lifted -------------------===//

#include "verifier/isa/x86/Lifter.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/MathExtras.h"

using namespace llvm;

namespace onsoc::verifier::x86 {

const Argument &Lifter::argument(unsigned I) {
  static const Argument Missing;
  return require(I < count()) ? Arguments[I] : Missing;
}

int64_t Lifter::immediate(unsigned I) {
  require(argument(I).isImmediate());
  return argument(I).Value;
}

Operand Lifter::read(unsigned I) {
  const Argument &Source = argument(I);
  if (Source.isImmediate())
    return constant(Source.Size ? SignExtend64(Source.Value, 8 * Source.Size)
                                : Source.Value);
  return readRegister(I);
}

Slice Lifter::readRegister(unsigned I, bool Masked) {
  const Argument &Source = argument(I);
  if (!Source.isMemory()) {
    require(Source.isRegister());
    return Source.Bytes;
  }
  Slice Value =
      loaded(Source.Size, location(I), Masked ? Encoded.Mask : Operand());
  if (!Encoded.BroadcastTo)
    return Value;
  Slice Repeated = temporary(Encoded.BroadcastTo);
  repeat(Repeated, Value, Value.Size);
  return Repeated;
}

Slice Lifter::destination(unsigned I) {
  const Argument &Target = argument(I);
  require(Target.isRegister() || Target.isMemory());
  return Target.isMemory() ? temporary(Target.Size) : Target.Bytes;
}

void Lifter::commit(unsigned I, Slice Value) {
  const Argument &Target = argument(I);
  require(Value.Size == Target.Size);
  if (Target.isMemory())
    store(location(I), Value, Encoded.Mask);
  else if (require(Target.isRegister()))
    writeRegister(Target.Bytes, Value);
}

void Lifter::write(unsigned I, Operand Value) {
  if (argument(I).isRegister())
    writeRegister(argument(I).Bytes, Value);
  else
    commit(I, inRegister(Value, size(I)));
}

void Lifter::writeRegister(Slice Register, Operand Value) {
  if (Register.Size == 4 && Register.overlaps(General.all())) {
    Slice Whole = {Register.Offset, General.Size};
    if (!Value.isRegister())
      copy(Whole, constant(static_cast<uint32_t>(Value.Value)));
    else if (require(Value.Bytes.Size == 4))
      resize(Whole, Value.Bytes);
    return;
  }
  copy(Register, Value);
  if (Encoded.Extended && Register.overlaps(Vectors.all()))
    zeroAbove({Register.Offset, Vectors.Size}, Register.Size);
}

Location Lifter::location(unsigned I) {
  if (!Located || Located->first != I) {
    const Argument &Memory = argument(I);
    require(Memory.isMemory() && !Memory.Index.overlaps(Vectors.all()));
    Located = {I, locate(Memory, Memory.Index)};
  }
  return Located->second;
}

Location Lifter::locate(const Argument &Memory, Slice Index) {
  if (Memory.RipRelative && Memory.Segment.empty() && !Encoded.ShortAddresses)
    return {Operand::address(NextAddress + Memory.Value)};

  unsigned Size = Encoded.ShortAddresses ? 4 : 8;
  Location At = {{}, Memory.Value};
  Slice Sum;
  auto Accumulate = [&](Op Does, Operand Term) {
    if (!At.Base) {
      At.Base = Term;
      return;
    }
    if (Sum.empty())
      Sum = temporary(8);
    compute(Does, low(Sum, Size), At.Base, Term);
    At.Base = low(Sum, Size);
  };

  if (!Index.empty()) {
    Accumulate(Op::Add, Index);
    if (Memory.Scale > 1)
      Accumulate(Op::ShiftLeft, constant(Log2_32(Memory.Scale)));
  }
  if (Memory.RipRelative)
    At = {Operand::address(NextAddress + Memory.Value)};
  if (!Memory.Bytes.empty())
    Accumulate(Op::Add, Memory.Bytes);
  if (Encoded.ShortAddresses) {
    Accumulate(Op::Add, constant(std::exchange(At.Displacement, 0)));
    At.Base = resized(inRegister(At.Base, 4), 8);
    Size = 8;
  }
  if (!Memory.Segment.empty())
    Accumulate(Op::Add, Memory.Segment);
  return At.Base ? At : Location{constant(At.Displacement)};
}

std::optional<Condition> Lifter::condition(StringRef Stem) {
  return StringSwitch<std::optional<Condition>>(Mnemonic.substr(Stem.size()))
      .Case("e", Condition::Equal)
      .Case("ne", Condition::NotEqual)
      .Case("b", Condition::Below)
      .Case("ae", Condition::AboveOrEqual)
      .Case("be", Condition::BelowOrEqual)
      .Case("a", Condition::Above)
      .Case("l", Condition::Less)
      .Case("ge", Condition::GreaterOrEqual)
      .Case("le", Condition::LessOrEqual)
      .Case("g", Condition::Greater)
      .Case("s", Condition::Negative)
      .Case("ns", Condition::NotNegative)
      .Case("o", Condition::Overflow)
      .Case("no", Condition::NoOverflow)
      .Default(std::nullopt);
}

Slice Lifter::conditionHolds(StringRef Stem) {
  if (std::optional<Condition> Cond = condition(Stem))
    return test(*Cond);
  return Mnemonic.ends_with("np") ? computed(Op::Xor, 1, PF, constant(1)) : PF;
}

void Lifter::push(Slice Value) {
  require(!Encoded.hasWordOperands() && Value.Size == 8);
  Value = apartFrom(Rsp, Value);
  compute(Op::Sub, Rsp, Rsp, constant(8));
  store({Rsp}, Value);
}

void Lifter::pop(Slice Dst) {
  require(!Encoded.hasWordOperands() && Dst.Size == 8);
  load(Dst, {Rsp});
  if (!Dst.overlaps(Rsp))
    compute(Op::Add, Rsp, Rsp, constant(8));
}

} // namespace onsoc::verifier::x86
