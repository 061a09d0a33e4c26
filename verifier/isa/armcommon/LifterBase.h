//===- LifterBase.h - What both Arm lifters share ---------------*- C++ -*-===//

#ifndef ONSOC_VERIFIER_ISA_ARMCOMMON_LIFTERBASE_H
#define ONSOC_VERIFIER_ISA_ARMCOMMON_LIFTERBASE_H

#include "verifier/isa/EffectBuilder.h"
#include "verifier/isa/Family.h"
#include "verifier/isa/armcommon/Syntax.h"

namespace onsoc::verifier {

class ArmLifterBase : public EffectBuilder {
public:
  using EffectBuilder::EffectBuilder;

  llvm::StringRef Mnemonic;
  Parameters Row;
  llvm::SmallVector<Term, 6> Terms;
  uint64_t Address = 0;

  unsigned count() const { return Terms.size(); }
  const Term &term(unsigned I);
  int64_t immediate(unsigned I);
  /// How many terms from I on are members of a register list.
  unsigned listLength(unsigned I) const;

  /// Applies the rule for Mnemonic, if Index has one. Returns Index's own copy
  /// of the mnemonic.
  template <typename Lifter>
  static llvm::StringRef apply(const FamilyIndex<Lifter> &Index, Lifter &L) {
    const auto *Found = Index.find(L.Mnemonic);
    if (!L.require(Found))
      return {};
    L.Row = Found->second->With;
    Found->second->Rule(L);
    return Found->getKey();
  }

  // Integers.

  Slice inverted(Operand Value, unsigned Size);
  /// Dst = A + B + Carry, or A - B - !Carry. Flags may be empty.
  void computeWithCarry(Op Does, Slice Dst, Operand A, Operand B, Slice Carry,
                        Slice Flags);

  // Vectors.

  /// Cuts each of Inputs into as many elements as Dst has lanes. A lane depends
  /// on those elements, and on all of Shared.
  void mixElements(Slice Dst, unsigned Lane, llvm::ArrayRef<Operand> Inputs,
                   llvm::ArrayRef<Operand> Shared);
  /// Each lane of Dst depends on two neighbours in Second:First, and on Shared.
  void mixPairs(Slice Dst, unsigned Lane, Slice First, Slice Second,
                Operand Shared);
  /// Extends or cuts each element of Source to a lane of Dst.
  void resizeElements(Slice Dst, unsigned Lane, Slice Source, bool Signed);
  /// Dst is the bytes of Second:First from Start on.
  void extractVector(Slice Dst, Slice First, Slice Second, unsigned Start);

  enum class Interleaving : uint8_t { Zip, Unzip, Transpose };
  /// Dst is one half (0 or 1) of the result of interleaving First and Second.
  void interleave(Interleaving How, unsigned Half, Slice Dst, unsigned Lane,
                  Slice First, Slice Second);
  /// An index beyond the table gives zero, or if Keeps leaves its byte alone.
  void lookUp(Slice Dst, llvm::ArrayRef<Slice> Table, Slice Indices,
              bool Keeps);

  /// Moves structures of Fields elements between memory and Registers, in
  /// which each field has the same number of registers.
  void loadStructures(llvm::ArrayRef<Slice> Registers, unsigned Fields,
                      unsigned Lane, Location From);
  void storeStructures(Location To, llvm::ArrayRef<Slice> Registers,
                       unsigned Fields, unsigned Lane);
};

/// The operation that a modifier such as `lsl` names.
std::optional<Op> parseShift(llvm::StringRef Name);

} // namespace onsoc::verifier

#endif // ONSOC_VERIFIER_ISA_ARMCOMMON_LIFTERBASE_H
