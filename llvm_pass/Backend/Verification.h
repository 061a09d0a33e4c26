//===- Verification.h - Running onsoc-verify --------------------*- C++ -*-===//
//
// The verifier is another program, and learns of the code only what is in the
// object file.
//
//===----------------------------------------------------------------------===//

#ifndef ONSOC_LLVM_PASS_BACKEND_VERIFICATION_H
#define ONSOC_LLVM_PASS_BACKEND_VERIFICATION_H

#include "llvm_pass/Backend/Attempt.h"
#include "llvm/Support/Error.h"

namespace onsoc {

/// The first reason why a function is not proved.
struct Objection {
  std::string Symbol;
  /// The rule that is broken; empty if the verdict is "unknown".
  std::string Rule;
  /// The instruction, or what was not understood.
  std::string Detail;
  /// "FILE:LINE:COLUMN", if the object has line tables.
  std::string Source;
  /// Where the secret of a finding came from, in the verifier's words.
  std::string Origin = {};
  /// As Source: the steps by which it came, and the calls that led there.
  llvm::SmallVector<std::string, 0> Path = {}, Callers = {};
};

/// Fails if the verifier cannot be run, or does not report on every job that
/// has records and is not refused.
llvm::Expected<llvm::SmallVector<Objection>> verify(llvm::StringRef Object,
                                                    llvm::ArrayRef<Job> Jobs);

} // namespace onsoc

#endif // ONSOC_LLVM_PASS_BACKEND_VERIFICATION_H
