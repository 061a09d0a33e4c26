//===- Arithmetic.h - Effects on registers alone ----------------*- C++ -*-===//

#ifndef ONSOC_VERIFIER_ANALYSIS_ARITHMETIC_H
#define ONSOC_VERIFIER_ANALYSIS_ARITHMETIC_H

#include "verifier/analysis/State.h"

namespace onsoc::verifier {

class Context;

class Arithmetic {
public:
  explicit Arithmetic(Context &Ctx) : Ctx(Ctx) {}

  /// Performs any effect from Copy to Select.
  void perform(State &Now, const Effect &Does);
  /// Adds two words, either of which may be a plain number that is an address.
  Value add(const Value &A, const Value &B) const;

private:
  void copy(const State &Now, const Effect &Does, MutableCells Into);
  void signExtend(const State &Now, Cells From, MutableCells Into);
  void mix(const State &Now, const Effect &Does, MutableCells Into);
  void permute(Cells Table, Cells Indices, MutableCells Into);
  void setFlags(const State &Now, const Effect &Does, MutableCells Into);
  void test(const State &Now, Condition Cond, MutableCells Into);
  void select(const State &Now, const Effect &Does, MutableCells Into);

  void computeLanes(const State &Now, const Effect &Does, MutableCells Into);
  void computeWord(const State &Now, Op Does, Cells A, Cells B,
                   MutableCells Into);
  bool moveBytes(Op Does, Cells A, Cells B, MutableCells Into) const;
  Value computeNarrow(const State &Now, Op Does, Cells A, Cells B) const;
  Value computeValue(Op Does, const Value &A, const Value &B) const;

  Context &Ctx;
  /// The latest result of a Test, so that a Select can learn from it.
  Cell LastTest;
  Condition LastCondition = Condition::Always;
  std::array<Cell, 4> LastFlags;
};

} // namespace onsoc::verifier

#endif // ONSOC_VERIFIER_ANALYSIS_ARITHMETIC_H
