//===- Abandoned.h - Functions that are too large to confine ----*- C++ -*-===//
//
// Such a function is emptied as soon as that is known, and refused with the
// others in the back end, so that one run reports them all.
//
//===----------------------------------------------------------------------===//

#ifndef ONSOC_LLVM_PASS_IR_ABANDONED_H
#define ONSOC_LLVM_PASS_IR_ABANDONED_H

#include "llvm/ADT/Twine.h"

namespace llvm {
class Function;
} // namespace llvm

namespace onsoc {

/// Leaves \p F a body that cannot be linked.
void abandon(llvm::Function &F, const llvm::Twine &Error);
/// The error to report; empty if \p F has not been abandoned.
llvm::StringRef whyAbandoned(const llvm::Function &F);

} // namespace onsoc

#endif // ONSOC_LLVM_PASS_IR_ABANDONED_H
