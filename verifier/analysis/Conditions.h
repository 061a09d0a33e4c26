//===- Conditions.h - Which way a branch can go -----------------*- C++ -*-===//

#ifndef ONSOC_VERIFIER_ANALYSIS_CONDITIONS_H
#define ONSOC_VERIFIER_ANALYSIS_CONDITIONS_H

#include "verifier/analysis/State.h"
#include "verifier/isa/Isa.h"

namespace onsoc::verifier {

class Context;

/// The ways that a test can come out, and what is then known.
struct Choice {
  bool isOpen() const { return IfTrue && IfFalse; }

  std::optional<PathKnowledge> IfTrue, IfFalse;
  /// A secret that it depends on. Then nothing is learnt from it.
  NodeId Secret = 0;
  /// The ends of the ranges compared, where a loop's counter may stop.
  llvm::SmallVector<uint64_t, 4> Limits;
  /// Whether both sides have few values, so that a loop on it ends soon.
  bool IsNarrow = false;
};

/// The flags, as in PathKnowledge, if both operands are constants.
std::optional<unsigned> constantFlags(const Comparison &Of,
                                      const Abi &Convention);

class Conditions {
public:
  explicit Conditions(Context &Ctx) : Ctx(Ctx) {}

  Choice test(const State &Now, Condition Cond);
  Choice testNotZero(const State &Now, Cells Word);

private:
  const Comparison *comparisonBehind(Cells Flags, unsigned Used) const;
  void compare(const State &Now, Cells A, Cells B, Condition Cond,
               Choice &Outcomes);

  Context &Ctx;
};

} // namespace onsoc::verifier

#endif // ONSOC_VERIFIER_ANALYSIS_CONDITIONS_H
