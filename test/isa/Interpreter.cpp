//===- Interpreter.cpp - What effects promise about one run ---------------===//

#include "test/isa/Interpreter.h"
#include "llvm/ADT/APInt.h"
#include "llvm/Support/ErrorHandling.h"
#include "llvm/Support/MathExtras.h"

using namespace llvm;

namespace onsoc::isatest {

Word State::read(Slice Register) const {
  Word Read;
  for (unsigned I = 0; I < Register.Size; ++I) {
    Byte Part = Bytes[Register.Offset + I];
    Read.Value |= I < 8 ? uint64_t{Part.Value} << 8 * I : 0;
    Read.dependOn({0, Part.Known, Part.Flipped});
  }
  return Read;
}

static Byte byteOf(Word Whole, unsigned I) {
  auto Value = static_cast<int64_t>(Whole.Value) >> std::min(8 * I, 63U);
  return {static_cast<uint8_t>(Value), Whole.Known, Whole.Flipped};
}

void State::write(Slice Register, Word Value) {
  for (unsigned I = 0; I < Register.Size; ++I)
    Bytes[Register.Offset + I] = byteOf(Value, I);
}

namespace {

uint64_t evaluate(Op Does, uint64_t A, uint64_t B, unsigned Bits) {
  switch (Does) {
  case Op::Add:
    return A + B;
  case Op::Sub:
    return A - B;
  case Op::Mul:
    return A * B;
  case Op::And:
    return A & B;
  case Op::Or:
    return A | B;
  case Op::Xor:
    return A ^ B;
  case Op::ShiftLeft:
    return B < Bits ? A << B : 0;
  case Op::ShiftRight:
    return B < Bits ? A >> B : 0;
  case Op::ShiftRightSigned:
    return SignExtend64(A, Bits) >> std::min<uint64_t>(B, Bits - 1);
  case Op::RotateRight:
    return B % Bits ? A >> B % Bits | A << (Bits - B % Bits) : A;
  default:
    llvm_unreachable("not arithmetic");
  }
}

class Interpreter {
public:
  Interpreter(const Abi &Target, Prediction &Out)
      : Target(Target), Out(Out), S(Out.After) {}

  Word holds(Condition Cond) const;
  void apply(const Effect &E);

private:
  /// Size bytes of a register from At on, or a constant cut to that size.
  Word value(Operand Input, unsigned Size, unsigned At = 0) const {
    if (Input.isRegister())
      return S.read(Input.Bytes.part(At, Size));
    return {Input.Value & maskTrailingOnes<uint64_t>(8 * std::min(Size, 8U))};
  }
  Word whole(Operand Input) const {
    return value(Input, Input.isRegister() ? Input.Bytes.Size : 8);
  }
  Byte byte(Operand Input, unsigned I) const {
    return Input.isRegister() ? S.Bytes[Input.Bytes.Offset + I]
                              : byteOf(whole(Input), I);
  }

  Byte result(const Effect &E, unsigned I);
  Word laneResult(const Effect &E, unsigned At, unsigned Lane) const;
  Word flags(const Effect &E) const;
  Byte &memory(Operand Base, uint64_t Offset);
  void writeMemory(const Effect &E);
  void jump(const Effect &E);

  const Abi &Target;
  Prediction &Out;
  State &S;
  Byte Outside;
};

Word Interpreter::holds(Condition Cond) const {
  if (Cond == Condition::Always)
    return {1};
  auto Flag = [&](unsigned I) { return S.read(Target.Flags.part(I, 1)); };
  auto Either = [](Word A, Word B) {
    return Word{A.Value | B.Value}.dependOn(A).dependOn(B);
  };
  Word N = Flag(0), Z = Flag(1), V = Flag(2), Below = Flag(3);
  Below.Value ^= !Target.CarryIsBorrow;
  Word Less = Word{N.Value ^ V.Value}.dependOn(N).dependOn(V);
  const Word Tests[] = {Z, Below, Either(Below, Z), Less, Either(Less, Z),
                        N, V};
  Word Holds = Tests[static_cast<unsigned>(Cond) / 2];
  Holds.Value ^= static_cast<unsigned>(Cond) % 2;
  return Holds;
}

Word Interpreter::flags(const Effect &E) const {
  unsigned Size = std::max(E.A.Bytes.Size, E.B.Bytes.Size), Top = 8 * Size - 1;
  Word A = value(E.A, Size), B = value(E.B, Size);
  bool Subtracts = E.Does == Op::FlagsOfSub;
  uint64_t R = (Subtracts ? A.Value - B.Value : A.Value + B.Value) &
               maskTrailingOnes<uint64_t>(8 * Size);
  uint64_t Addend = Subtracts ? ~B.Value : B.Value;
  uint64_t N = R >> Top, Z = R == 0;
  uint64_t V = ((A.Value ^ R) & (Addend ^ R)) >> Top & 1;
  uint64_t C =
      Subtracts ? (A.Value < B.Value) == Target.CarryIsBorrow : R < A.Value;
  return Word{N | Z << 8 | V << 16 | C << 24}.dependOn(A).dependOn(B);
}

Word Interpreter::laneResult(const Effect &E, unsigned At,
                             unsigned Lane) const {
  if (E.Does == Op::CountLeadingZeros) {
    const Word Counted = whole(E.A);
    return Word{8 * E.A.Bytes.Size - uint64_t(llvm::bit_width(Counted.Value))}
        .dependOn(Counted);
  }
  if (E.Does == Op::CarryOfSub) {
    const Word A = value(E.A, 4), B = value(E.B, 4), Carry = whole(E.C);
    return Word{A.Value + Carry.Value > B.Value}
        .dependOn(A)
        .dependOn(B)
        .dependOn(Carry);
  }
  if (E.Does == Op::HighProduct) {
    const Word A = whole(E.A), B = whole(E.B);
    const unsigned Bits = 8 * E.Dst.Size;
    auto High = E.C.Value ? llvm::APIntOps::mulhs : llvm::APIntOps::mulhu;
    return Word{High({Bits, A.Value}, {Bits, B.Value}).getZExtValue()}
        .dependOn(A)
        .dependOn(B);
  }
  if (E.Does >= Op::Mix && E.Does <= Op::ReadMode) {
    Word Mixed = {0, /*Known=*/false};
    for (Operand Input : {E.A, E.B, E.C})
      Mixed.dependOn(Input.Bytes.Size == E.Dst.Size ? value(Input, Lane, At)
                                                    : whole(Input));
    return Mixed;
  }
  Word A = value(E.A, Lane, At);
  Word B = E.Does >= Op::ShiftLeft ? whole(E.B) : value(E.B, Lane, At);
  return Word{evaluate(E.Does, A.Value, B.Value, 8 * Lane)}
      .dependOn(A)
      .dependOn(B);
}

Byte &Interpreter::memory(Operand Base, uint64_t Offset) {
  Word Address = value(Base, Target.PointerSize);
  uint64_t At = (Address.Value + Offset) &
                maskTrailingOnes<uint64_t>(8 * Target.PointerSize);
  Out.FirstAddress = Out.FirstAddress.value_or(At);
  Out.Diverges |= Address.Flipped;
  if (Address.Known && At - S.WindowAddress < WindowSize)
    return S.window()[At - S.WindowAddress];
  Out.StaysInWindow = false;
  return Outside;
}

/// Makes Part unknown, and dependent on Cause.
Byte blurred(Byte Part, Word Cause) {
  return {0, false, Part.Flipped || Cause.Flipped};
}

/// Byte I of an effect's destination.
Byte Interpreter::result(const Effect &E, unsigned I) {
  unsigned Lane = E.Lane ? E.Lane : E.Dst.Size, Given = E.A.Bytes.Size;
  auto Chosen = [](Byte Part, Word Choice) {
    return Byte{Part.Value, Part.Known && Choice.Known,
                Part.Flipped || Choice.Flipped};
  };
  switch (E.Does) {
  case Op::Copy:
    return byte(E.A, I % Lane);
  case Op::ZeroExtend:
    return I < Given ? byte(E.A, I) : Byte();
  case Op::SignExtend: {
    Byte Part = byte(E.A, std::min(I, Given - 1));
    if (I >= Given)
      Part.Value = Part.Value & 0x80 ? 0xff : 0;
    return Part;
  }
  case Op::Permute: {
    Word Index = value(E.B, 1, I);
    // An index that is not known could pick any byte of the table.
    if (!Index.Known)
      Index.dependOn(whole(E.A));
    return Chosen(Index.Value < Given ? byte(E.A, Index.Value) : Byte(), Index);
  }
  case Op::FlagsOfSub:
  case Op::FlagsOfAdd:
    return byteOf(flags(E), E.Dst.Offset - Target.Flags.Offset + I);
  case Op::Test:
    return byteOf(holds(E.Cond), 0);
  case Op::Select: {
    Word Choice = whole(E.C);
    if (!Choice.Known)
      Choice.Flipped |= byte(E.A, I).Flipped || byte(E.B, I).Flipped;
    return Chosen(byte(Choice.Value ? E.A : E.B, I), Choice);
  }
  case Op::Load: {
    Byte Loaded = memory(E.A, E.Displacement + I);
    return E.C ? blurred(Loaded, whole(E.C)) : Loaded;
  }
  default:
    return byteOf(laneResult(E, I - I % Lane, Lane), I % Lane);
  }
}

void Interpreter::writeMemory(const Effect &E) {
  if (E.Does == Op::Store) {
    for (unsigned I = 0; I < E.B.Bytes.Size; ++I) {
      Byte &Place = memory(E.A, E.Displacement + I), Stored = byte(E.B, I);
      Stored.Flipped |= E.C && Place.Flipped;
      Place = E.C ? blurred(Stored, whole(E.C)) : Stored;
    }
    return;
  }
  Word Count = whole(E.C);
  Out.Diverges |= Count.Flipped;
  Out.StaysInWindow &= Count.Known;
  for (uint64_t I = 0; I < Count.Value && Out.StaysInWindow; ++I) {
    Byte Stored = E.Does == Op::CopyMemory ? memory(E.B, I)
                                           : byte(E.B, I % E.B.Bytes.Size);
    memory(E.A, I) = Stored;
  }
}

void Interpreter::jump(const Effect &E) {
  const bool ByFlags = E.B.Bytes == Target.Flags;
  Word Taken = ByFlags ? holds(E.Cond) : E.B ? whole(E.B) : Word{1};
  if ((Taken.Value != 0) == (ByFlags || E.Cond != Condition::Equal))
    S.Pc = value(E.A, Target.PointerSize);
  S.Pc.dependOn(Taken);
}

void Interpreter::apply(const Effect &E) {
  if (E.Does >= Op::Jump)
    return jump(E);
  if (E.Does >= Op::Store && E.Does <= Op::FillMemory)
    return writeMemory(E);
  if (E.Does == Op::Load && E.Dst.empty())
    memory(E.A, E.Displacement);
  SmallVector<Byte, 64> Results;
  for (unsigned I = 0; I < E.Dst.Size; ++I)
    Results.push_back(result(E, I));
  std::copy(Results.begin(), Results.end(), S.Bytes.begin() + E.Dst.Offset);
}

} // namespace

Prediction predict(const Abi &Target, const Instruction &Lifted, State Before) {
  Prediction Out;
  Out.After = std::move(Before);
  Out.After.Pc.Value += Lifted.Size;
  // Reading a temporary before writing it must spoil the prediction.
  Out.After.write(Target.Temporaries, {0xa5a5a5a5a5a5a5a5});

  Interpreter Run(Target, Out);
  Word Runs = Run.holds(Lifted.Predicate);
  Out.Diverges = Runs.Flipped;
  if (Runs.Value)
    for (const Effect &E : Lifted.Effects)
      Run.apply(E);
  return Out;
}

} // namespace onsoc::isatest
