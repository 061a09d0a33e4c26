//===- Outside.h - Calls to code that is not analysed -----------*- C++ -*-===//

#ifndef ONSOC_VERIFIER_ANALYSIS_TRANSFER_OUTSIDE_H
#define ONSOC_VERIFIER_ANALYSIS_TRANSFER_OUTSIDE_H

#include "verifier/analysis/code/Library.h"
#include "verifier/analysis/transfer/Access.h"

namespace onsoc::verifier {

/// Stands in for a callee, the kernel or an exception.
class Outside {
public:
  Outside(Machine &M, State &Now) : M(M), Now(Now), Accesses(M, Now) {}

  /// Does all that the callee would, but for popping its return address. Callee
  /// is null if even its name is not known. Says whether it returns.
  bool call(const Import *Callee);
  void systemCall();
  /// Makes the state at a call into that in which the callee throws.
  void unwind();

private:
  void callDeclared(const Signature &Callee);
  void callKnown(Model Does, llvm::StringRef Name);
  void callUnknown(const llvm::Twine &Callee);

  /// The callee gets this word, and may keep it and write through it.
  void pass(Cells Word, const llvm::Twine &Callee, bool IsArgument = true);
  void lend(const Value &Pointer, const llvm::Twine &Callee);
  void storeState(const Parameter &Declared, Cells Pointer, NodeId Secret);
  void noteGiven(const Value &Pointer);
  /// The bytes of the stack that may be arguments of the call.
  StackRange stackArguments() const;
  /// All of the stack, if the callee may have a pointer into it.
  llvm::SmallVector<StackRange, 1> escapedStack() const;
  void lendStackArguments(const llvm::Twine &Callee);
  /// The callee may read and write whatever has escaped.
  void lendEscaped(const llvm::Twine &Callee);
  void escapeOutputs();
  /// Where stores are allowed, the callee may read what they left.
  void showStoredSecrets(bool IsOnStack, const llvm::Twine &Callee);
  /// The callee may read these bytes: as objects, or else as its arguments.
  void showStack(StackRange Bytes, const llvm::Twine &Callee, bool AreObjects);
  /// Overwrites the registers that a callee need not keep. A secret stays in
  /// them, or is put there if Leftover is one.
  void clobber(Taint Result, NodeId Leftover = 0);

  Machine &M;
  State &Now;
  Access Accesses;
  /// What has not escaped, but may come back as the result.
  RegionSet Returnable = 0;
  /// The objects on the stack that its arguments are likely to point to. A
  /// guess keeps all other slots, with their counters and lengths.
  llvm::SmallVector<StackRange, 2> Given;
};

} // namespace onsoc::verifier

#endif // ONSOC_VERIFIER_ANALYSIS_TRANSFER_OUTSIDE_H
