//===- Linear.h - Linear constraints on integers ----------------*- C++ -*-===//

#ifndef ONSOC_VERIFIER_ANALYSIS_CHECK_LINEAR_H
#define ONSOC_VERIFIER_ANALYSIS_CHECK_LINEAR_H

#include "verifier/analysis/domain/Interval.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/SmallVector.h"
#include <vector>

namespace onsoc::verifier {

using VariableId = uint32_t;

/// A constant plus multiples of variables, all of them unbounded integers.
struct Linear {
  using Term = std::pair<VariableId, Wide>;

  Linear(Wide Constant = 0) : Constant(Constant) {}
  static Linear variable(VariableId Id) {
    Linear Result;
    Result.Terms.emplace_back(Id, 1);
    return Result;
  }

  bool isConstant() const { return Terms.empty(); }
  Wide coefficientOf(VariableId Id) const;
  /// The sum of this times Own and Other times Theirs, unless it overflows.
  std::optional<Linear> combine(Wide Own, const Linear &Other,
                                Wide Theirs) const;

  // For operands that are far from overflowing.
  Linear operator+(const Linear &Other) const {
    return combine(1, Other, 1).value();
  }
  Linear operator-(const Linear &Other) const {
    return combine(1, Other, -1).value();
  }
  Linear operator*(Wide Factor) const { return combine(Factor, {}, 0).value(); }
  Linear operator-() const {
    Linear Result = *this;
    Result.Constant = -Constant;
    for (Term &Each : Result.Terms)
      Each.second = -Each.second;
    return Result;
  }

  bool operator==(const Linear &Other) const {
    return Constant == Other.Constant && Terms == Other.Terms;
  }
  bool operator<(const Linear &Other) const {
    return std::tie(Terms, Constant) < std::tie(Other.Terms, Other.Constant);
  }

  /// In order of their variables. No coefficient is 0.
  llvm::SmallVector<Term, 3> Terms;
  Wide Constant;
};

Wide floorDivide(Wide Dividend, Wide Divisor);

/// Says that Value is 0, or else that it is not negative.
struct Constraint {
  Linear Value;
  bool IsEquality = false;
};

inline Constraint atMost(const Linear &A, const Linear &B) { return {B - A}; }
inline Constraint below(const Linear &A, const Linear &B) {
  return {B - A - 1};
}
inline Constraint equal(const Linear &A, const Linear &B) {
  return {A - B, true};
}

/// True only if no integers satisfy them all. It eliminates variables as
/// Fourier and Motzkin do, and rounds each bound as Pugh's Omega test does.
/// Work grows by one for each constraint that it derives.
bool isUnsatisfiable(std::vector<Constraint> System, uint64_t &Work);

} // namespace onsoc::verifier

#endif // ONSOC_VERIFIER_ANALYSIS_CHECK_LINEAR_H
