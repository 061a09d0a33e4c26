//===- WipeCalls.h - The calls that wipes are made of -----------*- C++ -*-===//

#ifndef ONSOC_LLVM_PASS_IR_WIPECALLS_H
#define ONSOC_LLVM_PASS_IR_WIPECALLS_H

#include "llvm/IR/IntrinsicInst.h"
#include <optional>

namespace onsoc {

/// The callee, also if it is read from a variable that holds nothing else. A
/// volatile pointer to memset is the portable wipe that is not optimised out.
llvm::Function *knownCallee(const llvm::CallInst &Call);

/// A call that fills what its first argument leads to.
struct WipeCall {
  /// Null for zero.
  llvm::Value *Byte;
  llvm::Value *Size;

  /// Knows by name the functions whose code is in another library.
  static std::optional<WipeCall> of(const llvm::CallInst &Call);
};

bool isEmptyAssembly(const llvm::CallInst &Call);

/// Whether the callee, as it is defined here, does nothing. It may be weak.
bool callsEmptyFunction(const llvm::CallInst &Call);

/// An empty weak function that is shown what has just been filled is there to
/// keep that fill from being optimised out. Null for any other call.
llvm::MemSetInst *fillBehindBarrier(llvm::CallInst &Call);

} // namespace onsoc

#endif // ONSOC_LLVM_PASS_IR_WIPECALLS_H
