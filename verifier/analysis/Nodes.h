//===- Nodes.h - The values that cells are bytes of -------------*- C++ -*-===//
//
// Nodes never change, and all paths share them. What one path has learnt of a
// node from a branch is a fact, which belongs to that path's state.
//
//===----------------------------------------------------------------------===//

#ifndef ONSOC_VERIFIER_ANALYSIS_NODES_H
#define ONSOC_VERIFIER_ANALYSIS_NODES_H

#include "verifier/analysis/Cell.h"
#include "verifier/analysis/Value.h"
#include <deque>
#include <unordered_map>
#include <vector>

namespace onsoc::verifier {

class Regions;

/// The word of this size that starts with this cell has this value.
struct Fact {
  Cell First;
  uint32_t Size, ValueIndex;
};
/// The oldest first.
using Facts = std::vector<Fact>;

struct Node {
  enum class Kind : uint8_t {
    Computed,
    /// Where a secret enters. Detail is the index of its description.
    Source,
    /// Made where paths meet. Detail says which meeting.
    Joined,
    /// Four flags. Detail is the index of a Comparison.
    Flags,
  };

  Kind Is = Kind::Computed;
  /// 0 if its bytes are not one number, and all that is known is provenance.
  uint8_t Size = 0;
  /// Its low RootSize bytes are Detail more than the word that starts at Root.
  uint8_t RootSize = 0;
  bool HasFacts = false;
  Cell Root;
  int32_t Detail = 0;
  /// 0 for any number, with no provenance.
  uint32_t ValueIndex = 0;

  // How a secret came about.
  uint32_t StepIndex = 0, Depth = 0;
  NodeId Parent = 0, Source = 0;
};

/// The operands from which flags were set.
struct Comparison {
  Cell A[8], B[8];
  uint8_t Size;
  bool IsAddition;
};

/// Collects, from an effect's operands, what its result inherits.
struct Inputs {
  /// The secret that is nearest to its source; 0 if there is none.
  NodeId Secret = 0;
  RegionSet Provenance = 0;
};

class Nodes {
public:
  explicit Nodes(const Regions &Layout);

  /// Makes every cell that has a node meaningless.
  void clear();
  const Node &operator[](NodeId Id) const { return Table[Id]; }
  size_t size() const { return Table.size(); }

  /// The value of up to 8 cells.
  Value read(Cells Word, const Facts &Known) const;
  /// The whole pointer, if these are its low bytes.
  std::optional<Value> pointerBehind(Cells Low, const Facts &Known) const;
  /// Records that Word is Narrower on this path.
  void learn(Cells Word, const Value &Narrower, Facts &Known);
  /// Keeps in Into what also holds in Other, or else, if Widen, what holds
  /// unchanged. Returns whether anything was lost.
  bool joinFacts(Facts &Into, const Facts &Other, bool Widen);

  /// Adds Bytes to what a result inherits, and returns whether any is secret.
  bool gather(Cells Bytes, Inputs &Into) const;
  Inputs inputsOf(Cells Bytes) const {
    Inputs Result;
    gather(Bytes, Result);
    return Result;
  }
  RegionSet provenanceOf(Cell Byte) const {
    return Provenances[Table[Byte.node()].ValueIndex];
  }
  /// Whether it is a byte of a known region's address, plus some offset.
  bool isOfPointer(Cell Byte) const;

  /// Makes Into a new word. Bit N of SecretBytes says whether byte N is secret.
  void define(MutableCells Into, const Value &Is, unsigned SecretBytes = 0,
              NodeId Cause = 0);
  /// Notes that the word just defined is Delta more than Base.
  void relate(Cells Defined, Cells Base, int64_t Delta);
  /// Makes Into new bytes, all secret if any input is.
  void defineOpaque(MutableCells Into, Inputs From);
  /// A node of up to 64 such bytes, for a caller that places them itself.
  NodeId createOpaque(Inputs From);
  /// Makes Into a secret that comes from no other.
  void defineSource(MutableCells Into, unsigned Description);
  NodeId createFlags(const Comparison &Of);
  const Comparison *comparisonOf(Cell Flag) const;
  void markJoined(NodeId Id, int32_t Meeting);

  /// The instruction to which new nodes are put down.
  uint32_t CurrentStep = 0;

private:
  struct ValueHash {
    size_t operator()(const Value &Key) const;
  };

  NodeId create(NodeId Cause);
  uint32_t intern(Value Is);
  Value view(Cell First, unsigned Size, const Facts &Known) const;

  const Regions &Layout;
  std::vector<Node> Table;
  std::deque<Comparison> Comparisons;
  std::unordered_map<Value, uint32_t, ValueHash> ValueIndices;
  /// Both by value index.
  std::vector<const Value *> Values;
  std::vector<RegionSet> Provenances;
};

} // namespace onsoc::verifier

#endif // ONSOC_VERIFIER_ANALYSIS_NODES_H
