//===- StackPointer.h - Keeps the stack pointer exact -----------*- C++ -*-===//
//
// Realigning the stack, or allocating on it, moves the stack pointer by an
// amount that is not known. What lies there becomes an area of its own, in
// which offsets are exact again.
//
//===----------------------------------------------------------------------===//

#ifndef ONSOC_VERIFIER_ANALYSIS_TRANSFER_STACKPOINTER_H
#define ONSOC_VERIFIER_ANALYSIS_TRANSFER_STACKPOINTER_H

#include "verifier/analysis/transfer/Machine.h"

namespace onsoc::verifier {

/// Call after an instruction has written the stack pointer. Before and Amount
/// are the operands, if it did so by Does with a register.
void settleStackPointer(Machine &M, State &Now, Op Does, Cells Before,
                        Cells Amount);
void popStack(Machine &M, State &Now, unsigned Size);

/// Hides the bytes below the stack pointer during a call. The callee may
/// overwrite them, but need not, and nothing clears what it leaves there.
class RedZone {
public:
  RedZone(Machine &M, State &Now);
  void restore(State &Returned) const;
  /// Forgets the bytes below the stack pointer, but for their taint.
  static void release(Machine &M, State &Now);

private:
  Machine &M;
  std::optional<StackSlot> Top;
  Memory Hidden;
  Taint Stale;
  int64_t StaleEnd = INT64_MIN;
};

} // namespace onsoc::verifier

#endif // ONSOC_VERIFIER_ANALYSIS_TRANSFER_STACKPOINTER_H
