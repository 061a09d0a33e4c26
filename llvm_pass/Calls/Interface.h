//===- Interface.h - What a subroutine takes and returns --------*- C++ -*-===//

#ifndef ONSOC_LLVM_PASS_CALLS_INTERFACE_H
#define ONSOC_LLVM_PASS_CALLS_INTERFACE_H

#include "llvm_pass/Calls/Shape.h"

namespace onsoc {

/// How to make, with a subroutine, any call of one shape.
struct Recipe {
  /// Where the new value of a word, or the helper's result, comes from.
  struct Outcome {
    /// The word's slot; none for the result.
    std::optional<unsigned> Destination;
    /// One of these three is set.
    llvm::Constant *Fixed = nullptr;
    std::optional<unsigned> FromSlot, FromResult;
  };

  llvm::Function *Subroutine = nullptr;
  /// The slot for each argument.
  llvm::SmallVector<unsigned> Arguments;
  llvm::SmallVector<Outcome, 0> Outcomes;
};

/// A function that takes every slot of \p Form, makes \p Call on buffers of its
/// own, and returns every word and then the result. Returns the call in it.
llvm::CallInst &draftSubroutine(llvm::CallBase &Call, const Shape &Form);

/// Replaces \p Draft, once it is reshaped, by a subroutine that takes only what
/// it uses and returns only what it computes.
Recipe trimDraft(llvm::Function &Draft, const Shape &Form);

void replaceCall(llvm::CallBase &Call, const Shape &Form, const Recipe &How);

/// Drops the results that no caller uses, and then the arguments that are not
/// needed. Returns the function that replaces \p Subroutine, or that itself.
llvm::Function &dropUnusedValues(llvm::Function &Subroutine);

} // namespace onsoc

#endif // ONSOC_LLVM_PASS_CALLS_INTERFACE_H
