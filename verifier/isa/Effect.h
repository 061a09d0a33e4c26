//===- Effect.h - What an instruction does, on any target -------*- C++ -*-===//
//
// A lifter turns an instruction into a short list of effects, which happen in
// order. They act on memory and on one flat, little-endian register file, in
// which a register is a range of bytes and aliases simply overlap. A flag takes
// a byte, and holds 0 or 1. An effect reads its operands before it writes.
//
// A lifter may always say less (Mix in place of Add), but never something
// false: every byte that the instruction may write is written by an effect,
// from every byte that it may depend on.
//
// Lifters see linked code only: the loader applies an object's relocations.
//
//===----------------------------------------------------------------------===//

#ifndef ONSOC_VERIFIER_ISA_EFFECT_H
#define ONSOC_VERIFIER_ISA_EFFECT_H

#include "llvm/ADT/SmallVector.h"
#include "llvm/ADT/StringRef.h"
#include <cstdint>

namespace onsoc::verifier {

/// Some bytes of the register file.
struct Slice {
  uint16_t Offset = 0;
  uint16_t Size = 0;

  constexpr unsigned end() const { return Offset + Size; }
  constexpr bool empty() const { return Size == 0; }
  constexpr Slice part(unsigned At, unsigned Bytes) const {
    return {static_cast<uint16_t>(Offset + At), static_cast<uint16_t>(Bytes)};
  }
  constexpr bool overlaps(Slice Other) const {
    return Offset < Other.end() && Other.Offset < end();
  }
  constexpr bool operator==(Slice Other) const {
    return Offset == Other.Offset && Size == Other.Size;
  }
};

struct Operand {
  enum class Kind : uint8_t {
    None,
    Register,
    /// Cut or sign-extended to the size at which it is used.
    Constant,
    /// A constant computed from the program counter: a branch target, a return
    /// address, the result of `adrp`. An address of Thumb code has bit 0 set.
    Address,
  };

  Kind Is = Kind::None;
  Slice Bytes;
  int64_t Value = 0;

  constexpr Operand() = default;
  constexpr Operand(Slice Register) : Is(Kind::Register), Bytes(Register) {}
  static constexpr Operand constant(int64_t Value) {
    return {Kind::Constant, Value};
  }
  static constexpr Operand address(uint64_t Value) {
    return {Kind::Address, static_cast<int64_t>(Value)};
  }

  constexpr bool isRegister() const { return Is == Kind::Register; }
  constexpr explicit operator bool() const { return Is != Kind::None; }

private:
  constexpr Operand(Kind Is, int64_t Value) : Is(Is), Value(Value) {}
};

/// A test of the flags, named for what it means after `FlagsOfSub A, B`. Each
/// even value is followed by its opposite.
enum class Condition : uint8_t {
  Equal,
  NotEqual,
  Below, ///< x86 `b`, Arm `lo`.
  AboveOrEqual,
  BelowOrEqual,
  Above,
  Less,
  GreaterOrEqual,
  LessOrEqual,
  Greater,
  Negative,
  NotNegative,
  Overflow,
  NoOverflow,
  Always,
};

enum class Op : uint8_t {
  /// Dst = A, byte for byte. A register A is as large as Dst. With a Lane, A
  /// is one lane, and is repeated. Use this wherever bytes only move, and with
  /// a constant for zeroing idioms: it keeps pointers and numbers known.
  Copy,
  /// Dst = A, a smaller register, extended.
  ZeroExtend,
  SignExtend,

  /// Dst is some function of A, B and C, of any sizes; with none, it is some
  /// public value (`cpuid`, `rdtsc`). With a Lane, an operand as large as Dst
  /// affects only the same lane, and any other affects every lane.
  Mix,

  // Each of the next six is a Mix, of which the analysis may know more.

  /// Dst is the number of zero bits above the highest one in A, a register.
  CountLeadingZeros,
  /// Dst is the high half of the product of the registers A and B, which are
  /// signed if the constant C is 1. Division by a constant is done so.
  HighProduct,
  /// Dst is Arm's carry out of the four-byte A - B - !C, where C is a carry
  /// too.
  /// So are double words compared.
  CarryOfSub,
  /// Dst is the pointer A, signed under the modifier B and key number C.
  Sign,
  /// Undoes Sign. Dst is the pointer that was signed if that was a return
  /// address, and A came from it under an equal B and C.
  Authenticate,
  /// Dst is the byte of a status register that holds mode bits: those that are
  /// set in Displacement, which also tells a target's status registers apart.
  /// Lifting relies on these bits never changing. See WriteMode.
  ReadMode,

  /// Dst[i] = B[i] < size of A ? A[B[i]] : 0, in bytes (`tbl`).
  Permute,

  /// Dst = A op B, modulo the size of Dst, which is 1, 2, 4 or 8. Registers are
  /// as large as Dst. With a Lane of such a size Dst may be larger: each lane
  /// is computed alone, and a constant stands in every lane.
  Add,
  Sub,
  Mul,
  And,
  Or,
  Xor,
  /// The count B is a constant, or a register of at most 8 bytes that all lanes
  /// share. It is not masked: a large count shifts everything out.
  ShiftLeft,
  ShiftRight,
  ShiftRightSigned,
  RotateRight,

  /// Dst, all or part of Abi::Flags, is set as by A - B or A + B. One of them
  /// is a register, which gives the size. Emit it before A is overwritten. The
  /// N and Z of any other result R are those of `FlagsOfSub R, 0`.
  FlagsOfSub,
  FlagsOfAdd,
  /// Dst, one byte, is 1 if the flags satisfy Cond, and otherwise 0.
  Test,
  /// Dst = C is not zero ? A : B, without a branch. C has at most 8 bytes.
  Select,

  /// Dst = the memory at A + Displacement. If there is a C, it is a mask that
  /// decides which bytes are accessed; the others may be left zero. A gather is
  /// one load for each lane. A prefetch is a load with an empty Dst.
  Load,
  /// The memory at A + Displacement = B, a register. C is a mask, as for Load.
  Store,
  /// Copies C bytes from the address B upwards to the address A.
  CopyMemory,
  /// Fills C bytes from the address A upwards with repeats of the register B.
  FillMemory,

  /// Interrupts are off from here.
  MaskInterrupts,
  /// Interrupts may be on from here (`sti`, `popf`, `msr daif`).
  UnmaskInterrupts,
  /// Other code runs, sees every register, and comes back (`syscall`, `svc`).
  SystemCall,
  /// A debugger or a signal handler sees every register, and may then resume at
  /// the next instruction (`int3`, `bkpt`).
  Breakpoint,
  /// The byte A goes to a status register. The analysis must give up unless its
  /// mode bits, as Displacement gives them, are those of a ReadMode with the
  /// same Displacement, or equal those of the constant B, if there is one.
  WriteMode,

  // An instruction has at most one of the following, as its last effect.

  /// Goes to A. If there is a B, only when B is zero (Cond is Equal) or is not
  /// (NotEqual), as `cbz` does; or, if B is Abi::Flags, when they satisfy Cond.
  /// For `jcc`, see Instruction::Predicate.
  Jump,
  /// Goes to A. Earlier effects have pushed or linked the return address.
  Call,
  /// Goes to A, which earlier effects have popped (`ret`, `bx lr`, `pop {pc}`).
  Return,
  /// Execution does not go on (`ud2`, `udf`, the `brk` of a compiler).
  Trap,
};

/// What a Mix computes, where the proof of a sealed stack needs to know. Those
/// of AES act on each 16 bytes.
enum class Primitive : uint8_t {
  None,
  /// MixColumns(ShiftRows(SubBytes(A))) ^ B, and the same without MixColumns.
  AesRound,
  AesLastRound,
  /// ShiftRows(SubBytes(A ^ B)).
  AesSubstitute,
  AesMixColumns,
  /// Bytes from the CPU's generator, if it succeeds.
  Random,
  /// The flags, which say whether it did.
  CarryIfDrawn,
  ZeroUnlessDrawn,
  /// The status of a store-exclusive.
  ZeroIfStored,
};

struct Effect {
  Op Does;
  Slice Dst;
  Operand A, B, C;
  /// In bytes; 0 if Dst is not divided.
  uint8_t Lane = 0;
  Condition Cond = Condition::Always;
  int64_t Displacement = 0;
  Primitive Computes = Primitive::None;
};

/// What decoding depends on, apart from the bytes. Bit 0 is set in Thumb code;
/// the lifter may keep more (the IT state) in the others, which are zero at the
/// target of a branch.
using DecodeMode = uint16_t;

struct Instruction {
  enum class Status : uint8_t {
    Lifted,
    /// Decoded, so that Size is right, but its effects are not known.
    Unsupported,
    Undecodable,
  };

  /// Whether it divides or takes a square root, as opposed to estimating one.
  bool takesVariableTime() const {
    return Mnemonic.contains("div") || Mnemonic.starts_with("fprem") ||
           Mnemonic.starts_with("rem") ||
           (Mnemonic.contains("sqrt") && !Mnemonic.contains("rsqrt"));
  }

  Status Is = Status::Undecodable;
  uint8_t Size = 0;
  /// The mode of the instruction that follows in memory.
  DecodeMode NextMode = 0;
  /// The effects happen only if the flags satisfy this beforehand: `jcc`,
  /// `b.cond`, and predicated A32 and Thumb instructions.
  Condition Predicate = Condition::Always;
  /// No other write falls between such a load and the next such store: `lock
  /// xadd`, or `ldxr` and a `stxr` that succeeds. A lifter need not say so.
  bool IsAtomic = false;
  /// Which of Isa::mnemonics() it is; empty if none.
  llvm::StringRef Mnemonic;
  llvm::SmallVector<Effect, 4> Effects;
};

} // namespace onsoc::verifier

#endif // ONSOC_VERIFIER_ISA_EFFECT_H
