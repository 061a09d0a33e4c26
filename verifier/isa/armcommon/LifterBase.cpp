//===- LifterBase.cpp - What both Arm lifters share -----------------------===//

#include "verifier/isa/armcommon/LifterBase.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringSwitch.h"

using namespace llvm;

namespace onsoc::verifier {

std::optional<Op> parseShift(StringRef Name) {
  return StringSwitch<std::optional<Op>>(Name)
      .Case("lsl", Op::ShiftLeft)
      .Case("lsr", Op::ShiftRight)
      .Case("asr", Op::ShiftRightSigned)
      .Case("ror", Op::RotateRight)
      .Default(std::nullopt);
}

const Term &ArmLifterBase::term(unsigned I) {
  static const Term Missing;
  return require(I < count()) ? Terms[I] : Missing;
}

int64_t ArmLifterBase::immediate(unsigned I) {
  require(term(I).isInteger());
  return term(I).Value;
}

unsigned ArmLifterBase::listLength(unsigned I) const {
  unsigned End = I;
  while (End < count() && Terms[End].Within == Term::Group::List)
    ++End;
  return End - I;
}

Slice ArmLifterBase::inverted(Operand Value, unsigned Size) {
  return computed(Op::Xor, Size, Value, constant(-1), std::min(Size, 8U));
}

void ArmLifterBase::computeWithCarry(Op Does, Slice Dst, Operand A, Operand B,
                                     Slice Carry, Slice Flags) {
  Slice CarryIn = resized(Carry, Dst.Size);
  if (Does == Op::Sub)
    compute(Op::Xor, CarryIn, CarryIn, constant(1));
  if (!Flags.empty()) {
    if (Does == Op::Sub && sameRegister(A, B))
      mix(Flags, {CarryIn});
    else if (Does == Op::Sub && Dst.Size == 4)
      flagsOfSubWithCarry(A, B, Carry, Flags);
    else
      mix(Flags, {A, B, CarryIn});
  }
  compute(Does, Dst, A, B);
  compute(Does, Dst, Dst, CarryIn);
}

void ArmLifterBase::mixElements(Slice Dst, unsigned Lane,
                                ArrayRef<Operand> Inputs,
                                ArrayRef<Operand> Shared) {
  if (!require(Lane != 0 && Lane <= Dst.Size))
    return;
  if (all_of(Inputs, [&](Operand In) { return In.Bytes.Size == Dst.Size; }))
    return mixLanes(Dst, Lane, Inputs, Shared);

  unsigned Count = Dst.Size / Lane;
  Operand Common = Shared.empty() ? Operand() : mixed(1, Shared);
  Slice Result = temporary(Dst.Size);
  for (unsigned I = 0; I < Count; ++I) {
    SmallVector<Operand, 4> Elements = {Common};
    for (Operand In : Inputs)
      Elements.push_back(lane(In.Bytes, In.Bytes.Size / Count, I));
    mix(lane(Result, Lane, I), Elements);
  }
  copy(Dst, Result);
}

void ArmLifterBase::mixPairs(Slice Dst, unsigned Lane, Slice First,
                             Slice Second, Operand Shared) {
  Slice Even = temporary(Dst.Size), Odd = temporary(Dst.Size);
  interleave(Interleaving::Unzip, 0, Even, Lane, First, Second);
  interleave(Interleaving::Unzip, 1, Odd, Lane, First, Second);
  mixLanes(Dst, Lane, {Even, Odd}, {Shared});
}

void ArmLifterBase::resizeElements(Slice Dst, unsigned Lane, Slice Source,
                                   bool Signed) {
  if (!require(Lane != 0 && Lane <= Dst.Size))
    return;
  unsigned Count = Dst.Size / Lane;
  Source = apartFrom(Dst, Source);
  for (unsigned I = 0; I < Count; ++I)
    resize(lane(Dst, Lane, I), lane(Source, Source.Size / Count, I), Signed);
}

void ArmLifterBase::extractVector(Slice Dst, Slice First, Slice Second,
                                  unsigned Start) {
  shuffle(Dst, 1, [&](unsigned I) {
    return Start + I < Dst.Size ? lane(First, 1, Start + I)
                                : lane(Second, 1, Start + I - Dst.Size);
  });
}

void ArmLifterBase::interleave(Interleaving How, unsigned Half, Slice Dst,
                               unsigned Lane, Slice First, Slice Second) {
  shuffle(Dst, Lane, [&](unsigned I) {
    unsigned Count = Dst.Size / Lane;
    if (How == Interleaving::Unzip)
      return lane(2 * I < Count ? First : Second, Lane, (2 * I + Half) % Count);
    return lane(I % 2 ? Second : First, Lane,
                How == Interleaving::Zip ? (Half * Count + I) / 2
                                         : (I & ~1U) + Half);
  });
}

void ArmLifterBase::lookUp(Slice Dst, ArrayRef<Slice> Table, Slice Indices,
                           bool Keeps) {
  if (!require(!Table.empty()))
    return;
  unsigned Each = Table.front().Size;
  Slice Joined = Table.front();
  if (Table.size() > 1) {
    Joined = temporary(Each * Table.size());
    shuffle(Joined, Each, [&](unsigned I) { return Table[I]; });
  }
  if (!Keeps)
    return permute(Dst, Joined, Indices);
  Slice Found = temporary(Dst.Size);
  permute(Found, Joined, Indices);
  mixLanes(Dst, 1, {Dst, Found, Indices});
}

void ArmLifterBase::loadStructures(ArrayRef<Slice> Registers, unsigned Fields,
                                   unsigned Lane, Location From) {
  if (!require(Lane && !Registers.empty() && Registers.size() % Fields == 0))
    return;
  unsigned Size = Registers.front().Size, PerField = Registers.size() / Fields;
  if (Fields == 1 || Size == Lane) {
    for (auto [I, Register] : enumerate(Registers))
      load(Register, From + I * Size);
    return;
  }
  Slice Block = loaded(Size * Registers.size(), From);
  for (auto [I, Register] : enumerate(Registers)) {
    unsigned Field = I / PerField, First = I % PerField * (Size / Lane);
    shuffle(Register, Lane, [&](unsigned Element) {
      return lane(Block, Lane, (First + Element) * Fields + Field);
    });
  }
}

void ArmLifterBase::storeStructures(Location To, ArrayRef<Slice> Registers,
                                    unsigned Fields, unsigned Lane) {
  if (!require(Lane && !Registers.empty() && Registers.size() % Fields == 0))
    return;
  unsigned Size = Registers.front().Size, PerField = Registers.size() / Fields;
  if (!require(Size >= Lane))
    return;
  if (Fields == 1 || Size == Lane) {
    for (auto [I, Register] : enumerate(Registers))
      store(To + I * Size, Register);
    return;
  }
  Slice Block = temporary(Size * Registers.size());
  shuffle(Block, Lane, [&](unsigned I) {
    unsigned Structure = I / Fields, PerRegister = Size / Lane;
    return lane(Registers[I % Fields * PerField + Structure / PerRegister],
                Lane, Structure % PerRegister);
  });
  store(To, Block);
}

} // namespace onsoc::verifier
