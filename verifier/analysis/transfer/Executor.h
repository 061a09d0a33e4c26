//===- Executor.h - Runs one instruction ------------------------*- C++ -*-===//

#ifndef ONSOC_VERIFIER_ANALYSIS_TRANSFER_EXECUTOR_H
#define ONSOC_VERIFIER_ANALYSIS_TRANSFER_EXECUTOR_H

#include "verifier/analysis/transfer/Machine.h"

namespace onsoc::verifier {

/// Performs all of an instruction but its transfer of control.
class Executor {
public:
  Executor(Machine &M, State &Now) : M(M), Now(Now) {}

  /// Ignores the instruction's predicate.
  void run(const Block::Item &Item);
  /// For an instruction that changes only registers, under a secret predicate.
  void runSecretly(const Block::Item &Item, NodeId Secret);
  void checkInterrupts();

private:
  void checkTiming(const Effect &Does);
  void perform(const Effect &Does);
  void access(const Effect &Does);
  void noteSavedRegister(const Value &To, Slice Register);
  void afterWrite(Slice Written);
  void recogniseAddresses(const Effect &Does);

  Machine &M;
  State &Now;
};

} // namespace onsoc::verifier

#endif // ONSOC_VERIFIER_ANALYSIS_TRANSFER_EXECUTOR_H
