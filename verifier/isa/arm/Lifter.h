//===- Lifter.h - One A32 or Thumb instruction being lifted -----*- C++ -*-===//
//
// The two encodings share their assembly language, and so their rules. By the
// time that a rule runs, the mnemonic has lost its condition, its `s` and its
// data types.
//
//===----------------------------------------------------------------------===//

#ifndef ONSOC_VERIFIER_ISA_ARM_LIFTER_H
#define ONSOC_VERIFIER_ISA_ARM_LIFTER_H

#include "verifier/isa/arm/Registers.h"
#include "verifier/isa/armcommon/LifterBase.h"

namespace onsoc::verifier::arm {

class Lifter : public ArmLifterBase {
public:
  using ArmLifterBase::ArmLifterBase;

  bool Thumb = false;
  uint64_t NextAddress = 0;
  /// The mnemonic ended in `s`.
  bool SetsFlags = false;
  /// What followed the mnemonic's first dot: `i32`, `f64.s32`.
  llvm::StringRef Types;

  void resolveTerms();
  bool isPc(unsigned I) { return term(I).Name == "pc"; }
  /// What reading the program counter gives.
  uint64_t pc() const { return Address + (Thumb ? 4 : 8); }

  /// A general register, but not the program counter.
  Slice general(unsigned I);
  /// An immediate, or any general register, shifted as the term says.
  Operand read(unsigned I);
  /// Shifts or rotates Value, by an immediate or the low byte of a register.
  void shift(Op Does, Slice Dst, Operand Value, Operand Count);

  /// Where to compute a new value for a general register, before commit().
  Slice destination(unsigned I);
  /// If term I is the program counter, jumps to Value.
  void commit(unsigned I, Slice Value, Op Transfer = Op::Jump);

  /// The size in bytes of the first data type, or 0.
  unsigned typeSize() const;
  /// A vector or floating-point register, or with an index one element of it.
  Slice vector(unsigned I);
};

/// Rules that two tables use.
void multiplyLong(Lifter &L, bool IsSigned);
void multiplyLongAndAdd(Lifter &L);

using Table = llvm::ArrayRef<Family<Lifter>>;

/// Those whose mnemonics may take an `s`.
Table dataFamilies();
Table integerFamilies();
Table memoryFamilies();
Table controlFamilies();
Table vectorFamilies();
/// The system instructions of the A profile, and those of the M profile.
Table systemFamilies();
Table cortexMFamilies();

} // namespace onsoc::verifier::arm

#endif // ONSOC_VERIFIER_ISA_ARM_LIFTER_H
