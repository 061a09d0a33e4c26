//===- History.h - The solved program, in SSA form --------------*- C++ -*-===//
//
// A state says what may hold now. The history says how it came about: which
// operation made each public node, and which branches, joins, loops and stores
// to outputs lie on the paths to each state. Ranges cannot relate two numbers,
// but the history lets a later check do so.
//
//===----------------------------------------------------------------------===//

#ifndef ONSOC_VERIFIER_ANALYSIS_DOMAIN_HISTORY_H
#define ONSOC_VERIFIER_ANALYSIS_DOMAIN_HISTORY_H

#include "verifier/analysis/domain/Cell.h"
#include "verifier/analysis/domain/Value.h"
#include "llvm/ADT/DenseMap.h"
#include <array>
#include <deque>

namespace onsoc::verifier {

/// A few cells, by value.
class Word {
public:
  static constexpr unsigned MaxSize = 8;

  Word() = default;
  Word(Cells From) : Size(From.size()) {
    assert(From.size() <= Bytes.size() && "that is more than a word");
    llvm::copy(From, Bytes.begin());
  }
  static Word constant(int64_t Number, unsigned Size) {
    Word Result;
    Result.Size = Size;
    spell(Number, MutableCells(Result.Bytes).take_front(Size));
    return Result;
  }

  operator Cells() const { return Cells(Bytes).take_front(Size); }
  unsigned size() const { return Size; }

private:
  std::array<Cell, MaxSize> Bytes;
  uint8_t Size = 0;
};

/// A point on a path. Each has a higher id than those before it.
using PointId = uint32_t;

/// How a node was made.
struct Definition {
  enum class Kind : uint8_t {
    /// By the effect Does, from A and B. Detail is its constant: the condition
    /// of a Test, the key of a Sign, the displacement of a Load, and for an Or
    /// whether it is also a sum.
    Effect,
    /// It is A on the first way into the join or loop At, and B on the other.
    Phi,
    /// It is what A is in the callee of the call At.
    Result,
  };

  Kind Is;
  Op Does = Op::Copy;
  Word A, B = {};
  int64_t Detail = 0;
  PointId At = 0;
};

/// The flags of A - B, or of A + B, satisfy Cond.
struct Relation {
  Word A, B;
  bool IsAddition;
  Condition Cond;
};

/// Names an output: an argument's region, a variable, or a mark.
using OutputId = uint64_t;

struct OutputStore {
  OutputId Output;
  /// It starts at Base + Displacement. With no Base, it may be anywhere.
  Word Base;
  int64_t Displacement = 0;
  /// How many bytes it writes, if Bytes does not say.
  Word Count = {};
  llvm::SmallVector<Cell, 16> Bytes = {};
  NodeId Secret = 0;
  /// It is no store, but code that is not analysed gets the output.
  bool IsLoan = false;
};

/// The paths of a function that was analysed once for many calls.
struct SummarisedPaths {
  /// Its points are those from Start up to End.
  PointId Start, End = 0;
  /// Those of them that are stores or calls.
  std::vector<PointId> Writes = {};
  /// Then its results and stores hold only for one level of the recursion.
  bool IsRecursive = false;
};

struct SummarisedCall {
  const SummarisedPaths *Callee;
  /// What each of the callee's parameter nodes stands for.
  llvm::DenseMap<NodeId, Word> Arguments = llvm::DenseMap<NodeId, Word>();
};

struct Point {
  enum class Kind : uint8_t {
    Start,
    Branch,
    /// Of Previous and Other.
    Join,
    /// Entered from Previous, and again from Other, if it has one.
    Loop,
    Store,
    /// A pointer is marked as an output, which so far holds nothing.
    Mark,
    Call,
  };

  Kind Is;
  PointId Previous = 0, Other = 0;
  /// The nodes from this one on were made after it.
  NodeId FirstNode = 0;
  /// Its index among the points of its kind. For a mark, its Form::Output.
  uint32_t Detail = 0;
};

class History {
public:
  History() { add({Point::Kind::Start}); }

  const Point &operator[](PointId Id) const { return Points[Id]; }
  size_t size() const { return Points.size(); }
  const Definition *definitionOf(NodeId Id) const {
    return Id < DefinitionIndices.size() && DefinitionIndices[Id]
               ? &Definitions[DefinitionIndices[Id] - 1]
               : nullptr;
  }
  /// The definition of the node that Bytes start, if this effect made it.
  const Definition *madeBy(Op Does, Cells Bytes) const;
  const Relation &relationAt(PointId Id) const {
    return Relations[Points[Id].Detail];
  }
  const OutputStore &storeAt(PointId Id) const {
    return Stores[Points[Id].Detail];
  }
  const SummarisedCall &callAt(PointId Id) const {
    return Calls[Points[Id].Detail];
  }
  /// The first cell and the size of each word that changes from round to round.
  llvm::ArrayRef<Word> phisAt(PointId Loop) const {
    return LoopPhis[Points[Loop].Detail];
  }

  void define(NodeId Id, const Definition &Made);
  PointId branch(PointId Previous, const Relation &Holds);
  PointId join(PointId Previous, PointId Other);
  PointId store(PointId Previous, OutputStore Stored);
  PointId mark(PointId Previous, uint32_t Output);
  PointId call(PointId Previous, SummarisedCall Called);
  PointId openLoop(PointId Previous, NodeId FirstNode);
  void closeLoop(PointId Loop, PointId BackEdge) {
    Points[Loop].Other = BackEdge;
  }
  void addLoopPhi(PointId Loop, Cells Phi, Cells OnEntry, Cells OnBackEdge);
  SummarisedPaths &openSummary(NodeId FirstNode);

private:
  PointId add(Point Next) {
    Points.push_back(Next);
    return Points.size() - 1;
  }
  template <typename Element>
  PointId add(Point::Kind Is, PointId Previous, std::deque<Element> &Details,
              Element Detail);

  std::vector<Point> Points;
  /// By node, counting from 1.
  std::vector<uint32_t> DefinitionIndices;
  std::deque<Definition> Definitions;
  std::deque<Relation> Relations;
  std::deque<OutputStore> Stores;
  std::deque<SummarisedCall> Calls;
  std::deque<std::vector<Word>> LoopPhis;
  std::deque<SummarisedPaths> Summaries;
};

} // namespace onsoc::verifier

#endif // ONSOC_VERIFIER_ANALYSIS_DOMAIN_HISTORY_H
