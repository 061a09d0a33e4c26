//===- Terms.h - Machine words, as linear terms -----------------*- C++ -*-===//
//
// Each word has a term that equals it modulo its size. Whatever is not linear
// gets a variable of its own. A quotient by a power of two is a variable with a
// definition, and that makes shifts, masks, extensions and unsigned comparisons
// exact: the unsigned value of a 32-bit term x is x - 2^32 * floor(x / 2^32).
//
//===----------------------------------------------------------------------===//

#ifndef ONSOC_VERIFIER_ANALYSIS_CHECK_TERMS_H
#define ONSOC_VERIFIER_ANALYSIS_CHECK_TERMS_H

#include "verifier/analysis/check/Linear.h"
#include "verifier/analysis/domain/State.h"
#include <map>

namespace onsoc::verifier {

struct Variable {
  enum class Kind : uint8_t {
    Free,
    /// The floor of A / Divisor.
    Quotient,
    /// A on the first way into the join At, and B on the other.
    JoinPhi,
    /// At the head of the loop At.
    LoopPhi,
  };
  static constexpr Wide Unbounded = Wide(1) << 100;

  Kind Is = Kind::Free;
  /// The last node that it depends on.
  NodeId Age = 0;
  Wide Low = -Unbounded, High = Unbounded;
  Linear A = {}, B = {};
  Wide Divisor = 0;
  PointId At = 0;
  NodeId Node = 0;
};

class Terms {
public:
  /// Gives a variable's replacement, or nothing if it has none.
  using Substitution = llvm::function_ref<std::optional<Linear>(VariableId)>;

  explicit Terms(const Domain &Shared) : Shared(Shared) {}

  const Variable &operator[](VariableId Id) const { return Variables[Id]; }
  size_t size() const { return Variables.size(); }
  Linear add(Variable Fresh);

  Linear of(Cells Word);
  /// The value of a term of so many bytes, as an integer.
  Linear asUnsigned(const Linear &Term, unsigned Size);
  Linear asSigned(const Linear &Term, unsigned Size);
  Linear quotient(const Linear &Dividend, Wide Divisor);
  /// The term with the smallest coefficients that is equal modulo this size.
  static Linear reduce(Linear Term, unsigned Size);
  /// What a branch has shown; nothing if that is not linear.
  llvm::SmallVector<Constraint, 1> of(const Relation &Holds);
  /// What the range of a phi says of its term.
  llvm::SmallVector<Constraint> rangeOf(Cells Phi);

  /// Replaces the variables that depend on FirstNode or a later node. Fails if
  /// one has no replacement.
  std::optional<Linear> substitute(const Linear &Term, NodeId FirstNode,
                                   Substitution Replace);
  /// A term of a callee as one of its caller, if it depends on parameters
  /// alone.
  std::optional<Linear> inCaller(const Linear &Term, PointId Call);

private:
  Linear ofNode(NodeId Id);
  std::optional<Linear> ofDefinition(NodeId Id, const Definition &Made);
  std::optional<Linear> ofEffect(const Definition &Made, unsigned Size);
  std::optional<Linear> baseOf(const Form &Pointer);
  Linear freeIn(const Interval &Range, NodeId Id);
  Linear ofPart(Cell First, unsigned Size);
  /// The bits from Low up to High.
  Linear field(const Linear &Term, unsigned Low, unsigned High);
  std::pair<Wide, Wide> boundsOf(const Linear &Term) const;
  Value valueOf(NodeId Id) const;

  const Domain &Shared;
  std::deque<Variable> Variables;
  /// By node and, for one that is not a number, by its word.
  llvm::DenseMap<std::pair<NodeId, unsigned>, Linear> NodeTerms;
  std::map<std::pair<RegionSet, uint32_t>, Linear> Bases;
  std::map<std::pair<Linear, Wide>, Linear> Quotients;
};

} // namespace onsoc::verifier

#endif // ONSOC_VERIFIER_ANALYSIS_CHECK_TERMS_H
