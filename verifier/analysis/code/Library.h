//===- Library.h - What well-known functions do -----------------*- C++ -*-===//

#ifndef ONSOC_VERIFIER_ANALYSIS_CODE_LIBRARY_H
#define ONSOC_VERIFIER_ANALYSIS_CODE_LIBRARY_H

#include "llvm/ADT/StringRef.h"

namespace onsoc::verifier {

/// What an undefined function does to memory, known from its name alone. The
/// numbers say which arguments it takes.
enum class Model : uint8_t {
  Unknown,
  Copy,         ///< To, from, size.
  Fill,         ///< To, byte, size.
  FillReversed, ///< To, size, byte: Arm's run-time ABI.
  Clear,        ///< To, size.
  Compare,      ///< Left, right, size; branches on what it reads.
  Measure,      ///< A string; branches on what it reads.
  Xor,          ///< To, left, right, size: the kernel's `__crypto_xor`.
  /// Computes its result from its arguments, with branches.
  Divide,
  /// Neither reads nor keeps what a pointer leads to.
  Manage,
  /// The platform's two functions for an on-chip stack. They are taken at their
  /// word even where they are defined.
  Acquire,
  Release,
  NoReturn,
  ReturnsTwice,
  /// Keeps every register, but may save them: a tracing hook.
  Trace,
  /// Pops the link register that its caller pushed, and is otherwise a Trace.
  ArmTrace,
  /// The kernel's stand-in for a return.
  ReturnThunk,
};

Model modelOf(llvm::StringRef Name);

/// Whether it is one of the C library's ways to end a program that has failed.
bool reportsFailure(llvm::StringRef Name);

/// The register through which the kernel's stand-in for an indirect branch
/// goes, or nothing if Name is not one.
llvm::StringRef indirectThunkRegister(llvm::StringRef Name);

} // namespace onsoc::verifier

#endif // ONSOC_VERIFIER_ANALYSIS_CODE_LIBRARY_H
