//===- Outcome.h - What the analysis of one function has found --*- C++ -*-===//

#ifndef ONSOC_VERIFIER_ANALYSIS_CHECK_OUTCOME_H
#define ONSOC_VERIFIER_ANALYSIS_CHECK_OUTCOME_H

#include "verifier/analysis/code/Program.h"
#include <set>

namespace onsoc::verifier {

struct Violation {
  Rule Broken;
  Position At;
  std::vector<Slice> Registers;
  /// Where the secret came from, in words.
  std::string Origin;
  /// Instructions that it went through, the earliest first. Omitted more lie
  /// between the first and the second.
  std::vector<Position> Path;
  unsigned Omitted = 0;
  /// The calls that led here, the innermost first.
  std::vector<Position> Callers;
};

/// Something that stands in the way of a proof.
struct Gap {
  Position At;
  std::string Reason;
};

/// A gap that matters only to a proof. The findings are as they would be if the
/// Guess, if there is one, were true.
struct Doubt : Gap {
  std::string Guess;
};

struct Snapshot {
  /// What may be secret before the instruction.
  std::vector<Slice> Secrets;
  /// The different states in which it was checked, as text.
  std::vector<std::string> States;
};

struct SeenCalls {
  /// The starts of the routine that asks for a seal key, and of its callee.
  struct KeyCall {
    uint64_t Opener, Source;
  };

  /// The instructions that call or jump to code in the file.
  std::set<uint64_t> Calls;
  std::map<Position, KeyCall> KeyCalls;
};

struct Outcome {
  bool hasProblems() const {
    return breaksARule() || !Gaps.empty() || !Doubts.empty();
  }
  bool breaksARule() const { return Violations.size() > WipedStores; }

  std::vector<Violation> Violations;
  /// How many of those are `wiped-store`.
  size_t WipedStores = 0;
  bool StoresInUndeclared = false;
  std::vector<Gap> Gaps;
  std::vector<Doubt> Doubts;
  std::set<std::string> Assumptions;
  SeenCalls CallSites;
  /// Each instruction that was reached.
  std::map<Position, Snapshot> Listing;
};

} // namespace onsoc::verifier

#endif // ONSOC_VERIFIER_ANALYSIS_CHECK_OUTCOME_H
