//===- Nodes.h - The values that cells are bytes of -------------*- C++ -*-===//
//
// Nodes never change, and all paths share them. What one path has learnt of a
// node from a branch is a fact, which belongs to that path's state.
//
//===----------------------------------------------------------------------===//

#ifndef ONSOC_VERIFIER_ANALYSIS_DOMAIN_NODES_H
#define ONSOC_VERIFIER_ANALYSIS_DOMAIN_NODES_H

#include "verifier/analysis/domain/Cell.h"
#include "verifier/analysis/domain/Value.h"
#include "llvm/ADT/DenseMap.h"
#include <deque>
#include <vector>

namespace onsoc::verifier {

/// The word of this size that starts with this cell has this value.
struct Fact {
  Cell First;
  uint32_t Size, ValueIndex;
};
/// The oldest first.
using Facts = std::vector<Fact>;

/// Names the head of one loop, or the entry of one summary. 0 is any other
/// join.
using JoinId = int32_t;

struct Node {
  enum class Kind : uint8_t {
    Computed,
    /// Where a secret enters. Detail is the index of its description.
    Source,
    /// Made by a join. Detail is its JoinId.
    Phi,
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

/// What a result inherits from its operands, when its value is not followed.
struct Taint {
  explicit operator bool() const { return Secret || Provenance; }
  Taint &operator|=(Taint Other) {
    Secret = Secret ? Secret : Other.Secret;
    Provenance |= Other.Provenance;
    return *this;
  }
  Taint operator|(Taint Other) const { return Taint(*this) |= Other; }
  bool covers(Taint Other) const {
    return (Secret || !Other.Secret) && !(Other.Provenance & ~Provenance);
  }

  /// A secret that it depends on; 0 if there is none.
  NodeId Secret = 0;
  RegionSet Provenance = 0;
};

class Nodes {
public:
  explicit Nodes(const AddressSpace &Addresses);

  const Node &operator[](NodeId Id) const { return Table[Id]; }
  /// The id that the next node gets.
  NodeId size() const { return Table.size(); }

  /// The value of up to 8 cells.
  Value read(Cells Word, const Facts &Known) const;
  /// The whole pointer, if these are its low bytes.
  std::optional<Value> pointerBehind(Cells Low, const Facts &Known) const;
  /// Two words of one size with the same shape read as the same number on every
  /// path. Constants, pointers and patchworks have none.
  std::optional<uint64_t> shapeOf(Cells Word) const;
  /// Records that Word is Narrower on this path.
  void learn(Cells Word, const Value &Narrower, Facts &Known);
  /// Keeps in Into what also holds in Other, or else, if Widen, what holds
  /// unchanged. Returns whether anything was lost.
  bool joinFacts(Facts &Into, const Facts &Other, bool Widen);

  /// Adds Bytes to what a result inherits. Of several secrets it keeps the one
  /// that is nearest to its source.
  void gather(Cells Bytes, Taint &Into) const;
  Taint taintOf(Cells Bytes) const {
    Taint Result;
    gather(Bytes, Result);
    return Result;
  }
  RegionSet provenanceOf(Cell Byte) const {
    return Provenances[Table[Byte.node()].ValueIndex];
  }
  /// Whether it is a byte of a known region's address, plus some offset.
  bool isOfPointer(Cell Byte) const;

  /// Whether it is wholly secret, and nothing else is known of it.
  bool isAnySecret(Cells Word) const {
    return Word[0].isSecret() && groupLength(Word) == Word.size() &&
           !Table[Word[0].node()].ValueIndex;
  }

  /// Makes Into a new word. Bit N of SecretBytes says whether byte N is secret.
  void define(MutableCells Into, const Value &Is, unsigned SecretBytes = 0,
              NodeId Cause = 0);
  /// Makes Into a new word, as define() made Model with some secret bytes.
  void defineLike(MutableCells Into, Cells Model, NodeId Cause);
  /// Notes that the word just defined is Delta more than Base.
  void relate(Cells Defined, Cells Base, int64_t Delta);
  /// Makes Into new bytes, all secret if From is.
  void defineOpaque(MutableCells Into, Taint From);
  /// A node of up to 64 such bytes, for a caller that places them itself.
  NodeId createOpaque(Taint From);
  /// Makes Into a secret that comes from no other.
  void defineSource(MutableCells Into, unsigned Description);
  /// A node with the same value, which is not known to equal the original.
  NodeId clone(NodeId Original);
  void markPhi(NodeId Id, JoinId Join);
  bool isPhiOf(Cell Byte, JoinId Join) const {
    const Node &Own = Table[Byte.node()];
    return Own.Is == Node::Kind::Phi && Own.Detail == Join;
  }

  /// The instruction to which new nodes are put down.
  uint32_t CurrentStep = 0;

private:
  /// Compares values by what they are, and not by where.
  struct ValueInfo : llvm::DenseMapInfo<const Value *> {
    static unsigned getHashValue(const Value *Key);
    static bool isEqual(const Value *A, const Value *B);
  };

  NodeId create(NodeId Cause);
  uint32_t intern(Value Is);
  Value view(Cell First, unsigned Size, const Facts &Known) const;

  const AddressSpace &Addresses;
  /// Unlike std::vector, it can grow in place.
  llvm::SmallVector<Node, 0> Table;
  std::deque<Value> Interned;
  llvm::DenseMap<const Value *, uint32_t, ValueInfo> ValueIndices;
  /// Both by value index.
  std::vector<const Value *> Values;
  std::vector<RegionSet> Provenances;
};

} // namespace onsoc::verifier

#endif // ONSOC_VERIFIER_ANALYSIS_DOMAIN_NODES_H
