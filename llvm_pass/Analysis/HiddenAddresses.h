//===- HiddenAddresses.h - Secrets' addresses in integers -------*- C++ -*-===//
//
// Whoever gets the address of a secret can read it, even if the address has
// been tagged, shifted or split. So whatever is computed from one hides it,
// with three exceptions: a comparison, the distance between two such addresses,
// and the low bits that tell an alignment.
//
//===----------------------------------------------------------------------===//

#ifndef ONSOC_LLVM_PASS_ANALYSIS_HIDDENADDRESSES_H
#define ONSOC_LLVM_PASS_ANALYSIS_HIDDENADDRESSES_H

#include "llvm_pass/Analysis/Secrecy.h"

namespace onsoc {

class HiddenAddresses {
public:
  HiddenAddresses(llvm::Function &F, const Secrecy &S);

  /// The annotated pointer whose address \p V is or hides; null if none.
  const llvm::Value *baseOf(const llvm::Value *V) const {
    return shapeOf(V).Base;
  }

private:
  struct Shape {
    /// From the most that is known to the least.
    enum Kind : uint8_t {
      None,
      /// A number plus the address, or minus it.
      Added,
      Subtracted,
      /// Its low bits depend only on the address's low bits.
      LowBitsKept,
      Scrambled,
    } Is = None;
    const llvm::Value *Base = nullptr;

    /// Returns whether anything changed.
    bool join(Shape Other);
    Shape atLeast(Kind Vaguer) const;
    Shape negated() const;
    Shape operator+(Shape Other) const;
  };

  Shape shapeOf(const llvm::Value *V) const;
  Shape evaluate(const llvm::Instruction &I) const;

  const Secrecy &S;
  /// For a local, the shape of the integers in it.
  llvm::DenseMap<const llvm::Value *, Shape> Values, Contents;
};

} // namespace onsoc

#endif // ONSOC_LLVM_PASS_ANALYSIS_HIDDENADDRESSES_H
