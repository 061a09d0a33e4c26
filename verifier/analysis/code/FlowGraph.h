//===- FlowGraph.h - A function's blocks, in order --------------*- C++ -*-===//

#ifndef ONSOC_VERIFIER_ANALYSIS_CODE_FLOWGRAPH_H
#define ONSOC_VERIFIER_ANALYSIS_CODE_FLOWGRAPH_H

#include "verifier/analysis/code/Code.h"
#include <set>

namespace onsoc::verifier {

struct Block {
  struct Item {
    const Step *Does;
    /// Bit N says that effect N only sets flags that nothing reads.
    uint64_t DeadEffects = 0;
    bool IsMarked = false;
  };

  Position Start;
  /// Calls stay inside a block; jumps and returns end it.
  std::vector<Item> Items;
  /// Where execution goes if it runs off the end.
  std::optional<Position> Next;
  /// Where the kernel may have made it go in place of the first instruction.
  llvm::SmallVector<Position, 0> Detours;
  llvm::SmallVector<unsigned, 2> Successors;
  /// Whether it has a jump or call whose target is computed.
  bool Dispatches = false;
  /// If it is the head of a loop, the index after the loop's last block.
  unsigned LoopEnd = 0;
  /// If it is, the registers that it overwrites before anything can read them.
  llvm::SmallVector<Slice, 0> DeadOnEntry;
};

/// The jumps whose targets only the analysis can find.
using ComputedJumps = std::set<std::pair<Position, Position>>;

/// The code that can be reached from a start without returning, in Bourdoncle's
/// weak topological order: each loop's blocks are together, behind its head,
/// and only an edge to the head of a loop that it is in goes backwards.
class FlowGraph {
public:
  /// Beyond either of these the graph is left empty. Ordering visits a block
  /// once for each loop that it is in.
  static constexpr size_t MaxInstructions = 1'000'000, MaxVisits = 10'000'000;

  FlowGraph(const Links &Layout, StepCache &Steps, Isa &Target, uint64_t Start,
            ComputedJumps Jumps);

  unsigned indexOf(Position Start) const { return Indices.at(Start); }

  std::vector<Block> Blocks;
  const ComputedJumps Jumps;
  /// What it cost to build, in steps.
  uint64_t Work = 0;

private:
  std::map<Position, unsigned> Indices;
};

} // namespace onsoc::verifier

#endif // ONSOC_VERIFIER_ANALYSIS_CODE_FLOWGRAPH_H
