//===- FileCode.h - What all analyses of a program share --------*- C++ -*-===//

#ifndef ONSOC_VERIFIER_ANALYSIS_CODE_FILECODE_H
#define ONSOC_VERIFIER_ANALYSIS_CODE_FILECODE_H

#include "verifier/analysis/code/FlowGraph.h"
#include <mutex>

namespace onsoc::verifier {

/// Says which addresses a pointer may be, or nothing if that is not known.
class TargetFinder {
public:
  virtual ~TargetFinder() = default;

  /// Apart from null.
  virtual std::optional<Targets> returnedBy(uint64_t Start, Isa &Target) = 0;
  /// By the code that names the variable. Null is 0.
  virtual std::optional<Targets> storedIn(uint64_t Variable, Isa &Target) = 0;
};

/// Decodes each instruction once, and builds each flow graph once, for any
/// number of threads. Each brings its own lifter.
class FileCode : public Links {
public:
  explicit FileCode(const Program &Subject) : Links(Subject), Steps(*this) {}

  const Step &decode(Position At, Isa &Target) {
    const std::lock_guard Guard(Lock);
    return Steps.decode(At, Target);
  }
  const Step &step(uint32_t Index) {
    const std::lock_guard Guard(Lock);
    return Steps[Index];
  }
  const FlowGraph &graph(uint64_t Start, const ComputedJumps &Jumps,
                         Isa &Target) {
    const std::lock_guard Guard(Lock);
    return Graphs
        .try_emplace({Start, Jumps}, *this, Steps, Target, Start, Jumps)
        .first->second;
  }

private:
  std::mutex Lock;
  StepCache Steps;
  std::map<std::pair<uint64_t, ComputedJumps>, FlowGraph> Graphs;
};

} // namespace onsoc::verifier

#endif // ONSOC_VERIFIER_ANALYSIS_CODE_FILECODE_H
