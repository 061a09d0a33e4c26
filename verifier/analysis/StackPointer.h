//===- StackPointer.h - Keeps the stack pointer exact -----------*- C++ -*-===//
//
// Realigning the stack, or allocating on it, moves the stack pointer by an
// amount that is not known. What lies there becomes a region of its own, in
// which offsets are exact again.
//
//===----------------------------------------------------------------------===//

#ifndef ONSOC_VERIFIER_ANALYSIS_STACKPOINTER_H
#define ONSOC_VERIFIER_ANALYSIS_STACKPOINTER_H

#include "verifier/analysis/Context.h"

namespace onsoc::verifier {

class StackPointer {
public:
  explicit StackPointer(Context &Ctx) : Ctx(Ctx) {}

  void beforeWrite(const State &Now, const Effect &Does);
  /// At the end of each instruction.
  void settle(State &Now);

private:
  /// Some code realigns with `sub %r11, %rsp`, and undoes that with `add`.
  struct Adjustment {
    Op Does = Op::Mix;
    CellBuffer Amount, From;
  };

  bool undoAdjustment(State &Now);
  void openArea(State &Now);
  int64_t ceilingOver(State &Now, const Form &Start) const;

  Context &Ctx;
  std::optional<Adjustment> Latest;
  /// What opened each of region::Stacks.
  std::map<RegionId, Adjustment> Openings;
};

} // namespace onsoc::verifier

#endif // ONSOC_VERIFIER_ANALYSIS_STACKPOINTER_H
