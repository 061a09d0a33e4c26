//===- EffectBuilder.h - Writing down effects -------------------*- C++ -*-===//
//
// What every lifter emits its effects through. The idioms that all targets
// share (`x ^ x`, `x & 0`, comparing a register with itself) are known here.
//
// An operand that does not fit the request rejects the instruction, so a form
// that a rule's author did not foresee is unsupported rather than mislifted.
//
//===----------------------------------------------------------------------===//

#ifndef ONSOC_VERIFIER_ISA_EFFECTBUILDER_H
#define ONSOC_VERIFIER_ISA_EFFECTBUILDER_H

#include "verifier/isa/Isa.h"
#include "llvm/ADT/STLFunctionalExtras.h"

namespace onsoc::verifier {

constexpr Operand constant(int64_t Value) { return Operand::constant(Value); }

/// The bytes of the register file from the start of First to the end of Last.
constexpr Slice span(Slice First, Slice Last) {
  return First.part(0, Last.end() - First.Offset);
}

constexpr bool sameRegister(Operand A, Operand B) {
  return A.isRegister() && B.isRegister() && A.Bytes == B.Bytes;
}

/// Where a memory access goes.
struct Location {
  Operand Base;
  int64_t Displacement = 0;

  Location operator+(int64_t Bytes) const {
    return {Base, static_cast<int64_t>(static_cast<uint64_t>(Displacement) +
                                       static_cast<uint64_t>(Bytes))};
  }
};

/// Bits of a status register that change what other instructions do.
struct ModeBits {
  /// They all lie in this byte of the register.
  unsigned Byte;
  uint8_t Mask;
  /// Whether the ABI has them clear, so that writing zeros changes nothing.
  bool AreClear;
};

class EffectBuilder {
public:
  EffectBuilder(const Abi &Target, Instruction &Result)
      : Target(Target), Result(Result) {}

  /// Makes the instruction unsupported, whatever is emitted before or after.
  void reject() { Rejected = true; }
  /// Rejects the instruction unless Holds, which it returns.
  bool require(bool Holds) {
    Rejected |= !Holds;
    return Holds;
  }
  /// Sets the instruction's status. Call it once, last.
  void finish();

  void predicate(Condition Cond) { Result.Predicate = Cond; }
  void markAtomic() { Result.IsAtomic = true; }

  Slice temporary(unsigned Size);
  /// Lane number Index of Whole, which must have one.
  Slice lane(Slice Whole, unsigned Lane, uint64_t Index);
  Slice low(Slice Whole, unsigned Size) { return lane(Whole, Size, 0); }
  /// Value if it is a register, and otherwise a temporary that holds it.
  Slice inRegister(Operand Value, unsigned Size);
  /// Source, or a copy of it if writing to Dst would change it.
  Slice apartFrom(Slice Dst, Slice Source);

  void copy(Slice Dst, Operand Value);
  void zero(Slice Dst) { copy(Dst, constant(0)); }
  /// Zeroes all of Whole but its first Kept bytes.
  void zeroAbove(Slice Whole, unsigned Kept);
  void repeat(Slice Dst, Operand Value, unsigned Lane);
  /// Extends Source to the size of Dst, or cuts it.
  void resize(Slice Dst, Slice Source, bool Signed = false);
  Slice resized(Slice Source, unsigned Size, bool Signed = false);
  /// Sets each lane of Dst, all at once, to the bytes that Pick gives for its
  /// number. An empty slice stands for zero.
  void shuffle(Slice Dst, unsigned Lane,
               llvm::function_ref<Slice(unsigned)> Pick);
  /// Reverses the order of the lanes within each group of Group bytes.
  void reverse(Slice Dst, Slice Source, unsigned Lane, unsigned Group);
  void permute(Slice Dst, Slice Table, Slice Indices);

  /// Every byte of Dst depends on every byte of Inputs.
  void mix(Slice Dst, llvm::ArrayRef<Operand> Inputs);
  Slice mixed(unsigned Size, llvm::ArrayRef<Operand> Inputs);
  /// Each lane of Dst depends on that lane of Inputs, and on all of Shared.
  void mixLanes(Slice Dst, unsigned Lane, llvm::ArrayRef<Operand> Inputs,
                llvm::ArrayRef<Operand> Shared = {});
  /// Each byte of Dst keeps its value, or gets one that depends on Inputs.
  /// This is how sticky and undefined flags are written.
  void mayChange(Slice Dst, llvm::ArrayRef<Operand> Inputs) {
    mixLanes(Dst, 1, {Dst}, Inputs);
  }

  void primitive(Primitive Computes, Slice Dst, Operand A = {}, Operand B = {});
  void countLeadingZeros(Slice Dst, Slice Source);
  Slice highProduct(Slice A, Slice B, bool Signed);
  void flagsOfSubWithCarry(Operand A, Operand B, Slice Carry, Slice Flags);
  /// Emits Op::Sign or Op::Authenticate.
  void signature(Op Does, Slice Dst, Slice Pointer, Operand Modifier,
                 unsigned Key);
  /// Follows the effects that read a status register into Image.
  void readMode(Slice Image, ModeBits Bits);
  /// Accompanies the effects that write Image to a status register.
  void writeMode(Slice Image, ModeBits Bits);

  /// Emits an operation from Op::Add to Op::RotateRight.
  void compute(Op Does, Slice Dst, Operand A, Operand B, unsigned Lane = 0);
  Slice computed(Op Does, unsigned Size, Operand A, Operand B,
                 unsigned Lane = 0);

  void extractBits(Slice Dst, Operand Source, unsigned Lowest, unsigned Width,
                   bool Signed);
  void insertBits(Slice Dst, Operand Source, unsigned Lowest, unsigned Width);

  /// Sets the first Count of the flags N, Z, V and C as Op::Add or Op::Sub do.
  void flagsOf(Op Does, Operand A, Operand B, unsigned Count = 4);
  void signAndZeroOf(Slice Value) { flagsOf(Op::Sub, Value, constant(0), 2); }
  Slice test(Condition Cond);
  void select(Slice Dst, Slice Choice, Operand IfSet, Operand IfZero);

  void load(Slice Dst, Location From, Operand Mask = {});
  Slice loaded(unsigned Size, Location From, Operand Mask = {});
  void store(Location To, Slice Value, Operand Mask = {});

  /// Emits an effect that has no destination.
  void perform(Op Does, Operand A = {}, Operand B = {}, Operand C = {});
  /// Jumps if Value is zero (Condition::Equal) or is not, or by the flags.
  void jumpIf(Condition Cond, Slice Value, Operand To);

private:
  Effect &emit(Op Does, Slice Dst, Operand A = {}, Operand B = {},
               Operand C = {});
  /// Folds Inputs until no more than Limit registers are left.
  llvm::SmallVector<Operand, 4> condense(llvm::ArrayRef<Operand> Inputs,
                                         unsigned Limit);
  bool foldIdiom(Op Does, Slice Dst, Operand A, Operand B);

  const Abi &Target;
  Instruction &Result;
  unsigned TemporariesUsed = 0;
  bool Rejected = false;
};

} // namespace onsoc::verifier

#endif // ONSOC_VERIFIER_ISA_EFFECTBUILDER_H
