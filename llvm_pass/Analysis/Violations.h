//===- Violations.h - Breaches of the rules ---------------------*- C++ -*-===//
//
// Finds what no choice of registers could mend. It exists to give good errors:
// the verifier still refuses a leak that it misses. Only where the address of a
// secret goes is for this check alone.
//
//===----------------------------------------------------------------------===//

#ifndef ONSOC_LLVM_PASS_ANALYSIS_VIOLATIONS_H
#define ONSOC_LLVM_PASS_ANALYSIS_VIOLATIONS_H

#include "llvm_pass/Analysis/Secrecy.h"
#include "llvm_pass/Options.h"

namespace onsoc {

struct Violation {
  enum Cause {
    Stored,
    /// A local that holds secrets could not be split into registers.
    LeftInMemory,
    /// The address of a secret escapes to a place that is not annotated.
    AddressStored,
    /// Memory that is not declared state goes to a parameter that is.
    PassedAsState,
    Addressed,
    Branched,
    Passed,
    PassedByAddress,
    LiveAcrossCall,
    LiveInHandler,
    Returned,
    AddressReturned,
  } What;
  llvm::Instruction *At;
  /// Where the secret came from, as in Facts.
  const llvm::Value *Origin;
  /// The address, for Stored, PassedAsState and Addressed; the local, for
  /// LeftInMemory.
  const llvm::Value *Place = nullptr;

  Rule rule() const;
};

llvm::SmallVector<Violation> findViolations(llvm::Function &F,
                                            const Secrecy &S);

} // namespace onsoc

#endif // ONSOC_LLVM_PASS_ANALYSIS_VIOLATIONS_H
