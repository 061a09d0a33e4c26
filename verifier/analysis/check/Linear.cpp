//===- Linear.cpp - Linear constraints on integers ------------------------===//

#include "verifier/analysis/check/Linear.h"
#include "llvm/ADT/DenseMapInfo.h"
#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace onsoc::verifier {

/// Dropping a constraint, as is done past this and on overflow, can only make a
/// system satisfiable.
static constexpr size_t MaxConstraints = 256;
/// A contradiction shows early, while a system with solutions may blow up.
static constexpr uint64_t MaxDerived = 4096;

Wide Linear::coefficientOf(VariableId Id) const {
  for (const auto &[Variable, Coefficient] : Terms)
    if (Variable == Id)
      return Coefficient;
  return 0;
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

static bool isPowerOfTwo(Wide Number) {
  return Number > 0 && !(Number & (Number - 1));
}

static unsigned exponentOf(Wide Power) {
  return uint64_t(Power) ? countr_zero(uint64_t(Power))
                         : 64 + countr_zero(uint64_t(Power >> 64));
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
  if (isPowerOfTwo(Divisor))
    return Dividend >> exponentOf(Divisor);
  return Dividend / Divisor - (Dividend % Divisor < 0);
}

static Wide greatestCommonDivisor(Wide A, Wide B) {
  A = magnitude(A);
  B = magnitude(B);
  // Most coefficients are powers of two, and division is slow.
  if (A && B && (isPowerOfTwo(A) || isPowerOfTwo(B)))
    return std::min(A & -A, B & -B);
  if (!A)
    return B;
  while (B)
    A = std::exchange(B, A % B);
  return A;
}

/// The hash of a negated sum is the negated hash.
static uint32_t hashOf(ArrayRef<Linear::Term> Terms) {
  uint32_t Hash = 0;
  for (const auto &[Id, Coefficient] : Terms) {
    const Wide Size = magnitude(Coefficient);
    const uint64_t Folded = uint64_t(Size) + 3 * uint64_t(Size >> 64);
    const uint32_t Own =
        DenseMapInfo<std::pair<uint64_t, VariableId>>::getHashValue(
            {Folded, Id});
    Hash += Coefficient < 0 ? -Own : Own;
  }
  return Hash;
}

static bool areOpposite(ArrayRef<Linear::Term> A, ArrayRef<Linear::Term> B) {
  return llvm::equal(A, B, [](const Linear::Term &X, const Linear::Term &Y) {
    return X.first == Y.first && X.second == -Y.second;
  });
}

namespace {

/// Its variables are numbered from 0.
class Eliminator {
public:
  Eliminator(size_t Variables, uint64_t &Work)
      : Work(Work), Bounds(2 * Variables) {}

  /// Each of these says whether it has found a contradiction.
  bool add(Linear &&Value, bool IsEquality = false);
  bool substituteEqualities();
  bool eliminateAll();

private:
  /// Indexes what is kept for each variable, and for its negative.
  static size_t sideOf(const Linear::Term &Each) {
    return 2 * Each.first + (Each.second < 0);
  }
  bool addInequality(Linear &&Value);
  bool followsFromBounds(const Linear &Value) const;
  SmallVector<Linear, 16> takeRowsWith(VariableId Id);
  VariableId cheapestVariable() const;

  uint64_t &Work;
  SmallVector<Linear, 8> Equalities;
  /// None is negative, and no two have the same terms.
  SmallVector<Linear, 64> Rows;
  SmallVector<uint32_t, 64> Hashes;
  /// The constant of each row that has one term.
  SmallVector<std::optional<Wide>, 64> Bounds;
};

} // namespace

/// Elimination mostly derives such rows, and would multiply them.
bool Eliminator::followsFromBounds(const Linear &Value) const {
  if (Value.Terms.size() == 1)
    return false;
  Wide Lowest = Value.Constant;
  for (const Linear::Term &Each : Value.Terms) {
    const std::optional<Wide> &Bound = Bounds[sideOf(Each)];
    Wide Part = 0;
    if (!Bound || productOverflows(magnitude(Each.second), *Bound, Part) ||
        __builtin_sub_overflow(Lowest, Part, &Lowest))
      return false;
  }
  return Lowest >= 0;
}

bool Eliminator::addInequality(Linear &&Value) {
  if (followsFromBounds(Value))
    return false;
  const uint32_t Hash = hashOf(Value.Terms);
  Linear *Same = nullptr;
  const Linear *Opposite = nullptr;
  // Most rows are new. With no early exit, this is vectorised.
  unsigned Alike = 0;
  for (const uint32_t Each : Hashes)
    Alike += Each == Hash || Each == -Hash;
  for (size_t I = 0; Alike; ++I) {
    if (Hashes[I] != Hash && Hashes[I] != -Hash)
      continue;
    --Alike;
    if (Rows[I].Terms == Value.Terms)
      Same = &Rows[I];
    else if (areOpposite(Rows[I].Terms, Value.Terms))
      Opposite = &Rows[I];
  }
  if (Opposite && Opposite->Constant < -Value.Constant)
    return true;
  if (Same ? Same->Constant <= Value.Constant : Rows.size() >= MaxConstraints)
    return false;
  if (Value.Terms.size() == 1)
    Bounds[sideOf(Value.Terms[0])] = Value.Constant;
  if (Opposite && Opposite->Constant == -Value.Constant)
    Equalities.push_back(Value);
  if (Same) {
    Same->Constant = Value.Constant;
  } else {
    Rows.push_back(std::move(Value));
    Hashes.push_back(Hash);
  }
  return false;
}

bool Eliminator::add(Linear &&Value, bool IsEquality) {
  ++Work;
  if (Value.isConstant())
    return IsEquality ? Value.Constant != 0 : Value.Constant < 0;
  Wide Divisor = 0;
  for (const Linear::Term &Each : Value.Terms)
    if (Divisor != 1)
      Divisor = greatestCommonDivisor(Divisor, Each.second);
  if (Divisor != 1) {
    if (IsEquality && Value.Constant % Divisor)
      return true;
    for (Linear::Term &Each : Value.Terms)
      Each.second = floorDivide(Each.second, Divisor);
    Value.Constant = floorDivide(Value.Constant, Divisor);
  }
  return (IsEquality && addInequality(-Value)) ||
         addInequality(std::move(Value));
}

SmallVector<Linear, 16> Eliminator::takeRowsWith(VariableId Id) {
  SmallVector<Linear, 16> Taken;
  for (size_t I = Rows.size(); I--;) {
    if (!Rows[I].coefficientOf(Id))
      continue;
    if (!followsFromBounds(Rows[I]))
      Taken.push_back(std::move(Rows[I]));
    Hashes[I] = Hashes.back();
    Hashes.pop_back();
    Rows[I] = std::move(Rows.back());
    Rows.pop_back();
  }
  return Taken;
}

/// An equality with a coefficient of 1 removes its variable exactly.
bool Eliminator::substituteEqualities() {
  while (!Equalities.empty()) {
    const Linear Zero = Equalities.pop_back_val();
    const auto *Unit = find_if(Zero.Terms, [](const Linear::Term &Each) {
      return magnitude(Each.second) == 1;
    });
    if (Unit == Zero.Terms.end())
      continue;
    // Each is also two of the rows, and will be found again.
    erase_if(Equalities, [&](const Linear &Each) {
      return Each.coefficientOf(Unit->first);
    });
    for (const Linear &Row : takeRowsWith(Unit->first))
      if (std::optional<Linear> New = Row.combine(
              1, Zero, -Row.coefficientOf(Unit->first) * Unit->second);
          New && add(std::move(*New)))
        return true;
  }
  return false;
}

/// Eliminating is exact for integers if all lower or all upper bounds have a
/// coefficient of 1. Of those, it picks the one that adds the fewest rows.
VariableId Eliminator::cheapestVariable() const {
  struct Uses {
    int64_t Count = 0;
    Wide Largest = 1;
  };
  SmallVector<Uses, 64> Sides(Bounds.size());
  for (const Linear &Row : Rows)
    for (const Linear::Term &Each : Row.Terms) {
      Uses &Of = Sides[sideOf(Each)];
      ++Of.Count;
      Of.Largest = std::max(Of.Largest, magnitude(Each.second));
    }
  auto Cost = [&](size_t Id) {
    const Uses &Lower = Sides[2 * Id], &Upper = Sides[2 * Id + 1];
    return std::tuple(!Lower.Count && !Upper.Count,
                      std::min(Lower.Largest, Upper.Largest),
                      Lower.Count * Upper.Count - Lower.Count - Upper.Count);
  };
  VariableId Best = 0;
  for (VariableId Id = 1; Id < Sides.size() / 2; ++Id)
    if (Cost(Id) < Cost(Best))
      Best = Id;
  return Best;
}

bool Eliminator::eliminateAll() {
  const uint64_t Deadline = Work + MaxDerived;
  while (!substituteEqualities()) {
    if (Rows.empty() || Work > Deadline)
      return false;
    const VariableId Next = cheapestVariable();
    SmallVector<Linear, 16> Taken = takeRowsWith(Next);
    // Short rows give the bounds that prune the others, and are the last to
    // drop.
    sort(Taken, [](const Linear &A, const Linear &B) {
      return A.Terms.size() != B.Terms.size() ? A.Terms.size() < B.Terms.size()
                                              : A < B;
    });
    for (const Linear &Low : Taken) {
      const Wide A = Low.coefficientOf(Next);
      if (A < 0)
        continue;
      for (const Linear &High : Taken) {
        const Wide B = -High.coefficientOf(Next);
        if (B < 0)
          continue;
        if (Work > Deadline)
          return false;
        const Wide Common = greatestCommonDivisor(A, B);
        if (std::optional<Linear> Sum = Low.combine(
                floorDivide(B, Common), High, floorDivide(A, Common));
            Sum && add(std::move(*Sum)))
          return true;
      }
    }
  }
  return true;
}

/// Numbers the variables from 0, in the same order. Says how many there are.
static size_t renumber(MutableArrayRef<Constraint> System) {
  SmallVector<VariableId, 64> Ids;
  for (const Constraint &Each : System)
    for (const VariableId Id : make_first_range(Each.Value.Terms))
      if (auto *Place = lower_bound(Ids, Id);
          Place == Ids.end() || *Place != Id)
        Ids.insert(Place, Id);
  for (Constraint &Each : System)
    for (VariableId &Id : make_first_range(Each.Value.Terms))
      Id = lower_bound(Ids, Id) - Ids.begin();
  return Ids.size();
}

bool isUnsatisfiable(std::vector<Constraint> System, uint64_t &Work) {
  Eliminator Rows(renumber(System), Work);
  for (Constraint &Each : System)
    if (Rows.add(std::move(Each.Value), Each.IsEquality))
      return true;
  return Rows.eliminateAll();
}

} // namespace onsoc::verifier
