//===- Vector.h - The common shape of x86 vector instructions ---*- C++ -*-===//
//
// One rule serves an instruction's MMX, SSE, AVX and AVX-512 forms. It computes
// Out from In; loading, masking, storing and clearing the upper bytes are done
// for it.
//
//===----------------------------------------------------------------------===//

#ifndef ONSOC_VERIFIER_ISA_X86_VECTOR_H
#define ONSOC_VERIFIER_ISA_X86_VECTOR_H

#include "verifier/isa/x86/Lifter.h"

namespace onsoc::verifier::x86 {

enum VectorTrait : uint16_t {
  /// Even the two-operand form does not read its destination.
  Unary = 1 << 0,
  /// Every form reads its destination, as its first input.
  Accumulates = 1 << 1,
  /// The SSE form also reads xmm0.
  ReadsXmm0 = 1 << 2,
  /// Obeys MXCSR's modes, and may set its exception bits.
  Float = 1 << 3,
  /// Given one register twice, the result is all zeros, or all ones.
  SelfIsZero = 1 << 4,
  SelfIsOnes = 1 << 5,
  /// A scalar whose first input gives only the upper elements.
  FirstIsUpper = 1 << 6,
  /// The write mask picks between the inputs, never the old destination.
  MaskSelects = 1 << 7,
  /// Works on the upper half of each 16 bytes.
  High = 1 << 8,
  Leftwards = 1 << 9,
  /// Loads all of a memory operand, whatever the write mask: its exception
  /// class
  /// in Intel's manual is E4NF.
  LoadsAll = 1 << 10,
};

class VectorOperation {
public:
  explicit VectorOperation(Lifter &L);
  /// Writes Out to the destination. Called after the rule.
  void commit();

  Lifter &L;
  Slice Out;
  llvm::SmallVector<Operand, 4> In;
  std::optional<unsigned> Immediate;

  Slice in(unsigned I) { return L.require(I < In.size()) ? In[I].Bytes : Out; }
  Slice last() { return in(In.size() - 1); }
  unsigned immediate() {
    L.require(Immediate.has_value());
    return Immediate.value_or(0);
  }
  /// Makes Out the value of Source, extended with zeros.
  void forward(Slice Source);
  /// For a Float instruction, notes that Inputs may raise exceptions, and
  /// returns the modes, on which the result then depends.
  Operand floatModes(llvm::ArrayRef<Operand> Inputs);
};

using VectorTable = llvm::ArrayRef<Family<VectorOperation>>;

VectorTable arithmeticFamilies();
VectorTable shuffleFamilies();

} // namespace onsoc::verifier::x86

#endif // ONSOC_VERIFIER_ISA_X86_VECTOR_H
