//===- Linear.cpp - Linear constraints on integers ------------------------===//

#include "verifier/analysis/check/Linear.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/STLExtras.h"
#include <map>

using namespace llvm;

namespace onsoc::verifier {

/// Dropping a constraint, as is done past this and on overflow, can only make a
/// system satisfiable.
static constexpr size_t MaxConstraints = 256;
/// A contradiction shows early, while a system with solutions may blow up.
static constexpr uint64_t MaxDerived = 4096;

static Wide coefficientIn(ArrayRef<Linear::Term> Terms, VariableId Id) {
  for (const auto &[Variable, Coefficient] : Terms)
    if (Variable == Id)
      return Coefficient;
  return 0;
}

Wide Linear::coefficientOf(VariableId Id) const {
  return coefficientIn(Terms, Id);
}

static Wide magnitude(Wide Number) { return Number < 0 ? -Number : Number; }

/// Wide multiplication and division are slow, and most numbers are narrow.
static bool isNarrow(Wide Number) { return Number == int64_t(Number); }

static bool productOverflows(Wide A, Wide B, Wide &Product) {
  if (!isNarrow(A) || !isNarrow(B))
    return __builtin_mul_overflow(A, B, &Product);
  Product = Wide(int64_t(A)) * int64_t(B);
  return false;
}

static Wide quotient(Wide Dividend, Wide Divisor) {
  return isNarrow(Dividend) && isNarrow(Divisor) && Divisor > 0
             ? int64_t(Dividend) / int64_t(Divisor)
             : Dividend / Divisor;
}

std::optional<Linear> Linear::combine(Wide Own, const Linear &Other,
                                      Wide Theirs) const {
  bool Overflows = false;
  auto Sum = [&](Wide A, Wide B) {
    Wide Result = 0;
    Overflows |= productOverflows(A, Own, A);
    Overflows |= productOverflows(B, Theirs, B);
    Overflows |= __builtin_add_overflow(A, B, &Result);
    // The margin lets any result be negated.
    Overflows |= Result >> 126 != 0 && Result >> 126 != -1;
    return Result;
  };
  Linear Result(Sum(Constant, Other.Constant));
  ArrayRef<Term> Left = Terms, Right = Other.Terms;
  while (!Left.empty() || !Right.empty()) {
    const VariableId Next =
        std::min(Left.empty() ? UINT32_MAX : Left[0].first,
                 Right.empty() ? UINT32_MAX : Right[0].first);
    auto Take = [&](ArrayRef<Term> &From) {
      return !From.empty() && From[0].first == Next
                 ? From.consume_front().second
                 : 0;
    };
    const Wide A = Take(Left);
    if (const Wide Coefficient = Sum(A, Take(Right)))
      Result.Terms.emplace_back(Next, Coefficient);
  }
  return Overflows ? std::nullopt : std::optional(std::move(Result));
}

Wide floorDivide(Wide Dividend, Wide Divisor) {
  return Dividend / Divisor - (Dividend % Divisor < 0);
}

static Wide greatestCommonDivisor(Wide A, Wide B) {
  A = magnitude(A);
  B = magnitude(B);
  // Most coefficients are powers of two, and division is slow.
  if (A && B && !(A & (A - 1)))
    return std::min(A, B & -B);
  while (B)
    A = std::exchange(B, A % B);
  return A;
}

namespace {

class Eliminator {
public:
  explicit Eliminator(uint64_t &Work) : Work(Work) {}

  /// Each of these says whether it has found a contradiction.
  bool add(Constraint Next);
  bool substituteEqualities();
  bool eliminateAll();

private:
  bool addInequality(Linear Value);
  std::optional<Wide> lowestOf(const Linear &Value) const;
  VariableId cheapestVariable() const;

  uint64_t &Work;
  std::vector<Linear> Equalities;
  /// The least constant with which each sum of terms is not negative.
  std::map<SmallVector<Linear::Term, 3>, Wide> Inequalities;
  /// Those with one term, by its variable and whether that is negated.
  SmallDenseMap<std::pair<VariableId, unsigned>, Wide, 64> Bounds;
};

} // namespace

/// The least that a sum can be, if each variable is within its own bounds.
std::optional<Wide> Eliminator::lowestOf(const Linear &Value) const {
  Wide Lowest = Value.Constant;
  for (const auto &[Id, Coefficient] : Value.Terms) {
    const auto Bound = Bounds.find({Id, Coefficient < 0});
    Wide Part = 0;
    if (Bound == Bounds.end() ||
        productOverflows(magnitude(Coefficient), Bound->second, Part) ||
        __builtin_sub_overflow(Lowest, Part, &Lowest))
      return std::nullopt;
  }
  return Lowest;
}

bool Eliminator::addInequality(Linear Value) {
  // Elimination mostly derives rows that the bounds imply, and would multiply
  // them.
  if (Value.Terms.size() > 1 && lowestOf(Value) >= 0)
    return false;
  auto Opposite = Inequalities.find((-Value).Terms);
  if (Opposite != Inequalities.end() && Opposite->second < -Value.Constant)
    return true;
  if (Inequalities.size() >= MaxConstraints && !Inequalities.count(Value.Terms))
    return false;
  auto [Known, IsNew] = Inequalities.try_emplace(Value.Terms, Value.Constant);
  if (!IsNew && Known->second <= Value.Constant)
    return false;
  Known->second = Value.Constant;
  if (Value.Terms.size() == 1)
    Bounds[{Value.Terms[0].first, Value.Terms[0].second < 0}] = Value.Constant;
  if (Opposite != Inequalities.end() && Opposite->second == -Value.Constant)
    Equalities.push_back(std::move(Value));
  return false;
}

bool Eliminator::add(Constraint Next) {
  ++Work;
  Linear &Value = Next.Value;
  if (Value.isConstant())
    return Next.IsEquality ? Value.Constant != 0 : Value.Constant < 0;
  Wide Divisor = 0;
  for (const Linear::Term &Each : Value.Terms)
    Divisor = greatestCommonDivisor(Divisor, Each.second);
  if (Divisor != 1) {
    if (Next.IsEquality && Value.Constant % Divisor)
      return true;
    for (Linear::Term &Each : Value.Terms)
      Each.second = quotient(Each.second, Divisor);
    Value.Constant = floorDivide(Value.Constant, Divisor);
  }
  return (Next.IsEquality && addInequality(-Value)) ||
         addInequality(std::move(Value));
}

static Linear
asLinear(const std::pair<const SmallVector<Linear::Term, 3>, Wide> &Row) {
  Linear Value(Row.second);
  Value.Terms = Row.first;
  return Value;
}

/// An equality with a coefficient of 1 removes its variable exactly.
bool Eliminator::substituteEqualities() {
  while (!Equalities.empty()) {
    const Linear Zero = std::move(Equalities.back());
    Equalities.pop_back();
    const auto *Unit = find_if(Zero.Terms, [](const Linear::Term &Each) {
      return magnitude(Each.second) == 1;
    });
    if (Unit == Zero.Terms.end())
      continue;
    // Those that wait are among the inequalities, and will be found again.
    Equalities.clear();
    for (const auto &Row : std::exchange(Inequalities, {})) {
      std::optional<Linear> New = asLinear(Row);
      if (const Wide Coefficient = New->coefficientOf(Unit->first))
        New = New->combine(1, Zero, -Coefficient * Unit->second);
      if (New && add({std::move(*New)}))
        return true;
    }
  }
  return false;
}

/// Eliminating is exact for integers if all lower or all upper bounds have a
/// coefficient of 1. Of those, it picks the one that adds the fewest rows.
VariableId Eliminator::cheapestVariable() const {
  struct Uses {
    int64_t Count[2] = {};
    Wide Largest[2] = {};
  };
  std::map<VariableId, Uses> All;
  for (const auto &Row : Inequalities)
    for (const auto &[Variable, Coefficient] : Row.first) {
      Uses &Of = All[Variable];
      ++Of.Count[Coefficient < 0];
      Of.Largest[Coefficient < 0] =
          std::max(Of.Largest[Coefficient < 0], magnitude(Coefficient));
    }
  auto Cost = [](const Uses &Of) {
    return std::pair(std::max<Wide>(std::min(Of.Largest[0], Of.Largest[1]), 1),
                     Of.Count[0] * Of.Count[1] - Of.Count[0] - Of.Count[1]);
  };
  return min_element(All,
                     [&](const auto &A, const auto &B) {
                       return Cost(A.second) < Cost(B.second);
                     })
      ->first;
}

bool Eliminator::eliminateAll() {
  const uint64_t Deadline = Work + MaxDerived;
  while (!substituteEqualities()) {
    if (Inequalities.empty() || Work > Deadline)
      return false;
    const VariableId Next = cheapestVariable();
    SmallVector<Linear> Lower, Upper;
    for (auto Row = Inequalities.begin(); Row != Inequalities.end();) {
      const Wide Coefficient = coefficientIn(Row->first, Next);
      if (Coefficient)
        (Coefficient > 0 ? Lower : Upper).push_back(asLinear(*Row));
      Row = Coefficient ? Inequalities.erase(Row) : std::next(Row);
    }
    for (const Linear &Low : Lower)
      for (const Linear &High : Upper) {
        if (Work > Deadline)
          return false;
        const Wide A = Low.coefficientOf(Next), B = -High.coefficientOf(Next);
        const Wide Common = greatestCommonDivisor(A, B);
        if (std::optional<Linear> Sum =
                Low.combine(quotient(B, Common), High, quotient(A, Common));
            Sum && add({std::move(*Sum)}))
          return true;
      }
  }
  return true;
}

bool isUnsatisfiable(std::vector<Constraint> System, uint64_t &Work) {
  Eliminator Rows(Work);
  for (Constraint &Each : System)
    if (Rows.add(std::move(Each)))
      return true;
  return Rows.eliminateAll();
}

} // namespace onsoc::verifier
