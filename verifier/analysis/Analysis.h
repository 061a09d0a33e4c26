//===- Analysis.h - Checks one function -------------------------*- C++ -*-===//
//
// An abstract interpretation of the lifted code, over all paths and lengths.
//
// - What it knows (State.h): for each byte of the registers and the stack,
//   whether it is secret, and which range or which pointer it is part of.
// - How that changes: one rule for each effect. Arithmetic.h computes in
//   registers, Conditions.h decides and learns from branches, and Access.h
//   loads and stores. A result's byte is secret if any byte that it depends on
//   is.
// - In what order (Explorer.h): callees in their caller's context, and loops
//   widened until nothing changes. If that gives no proof, it starts again and
//   first follows each loop round by round while that is cheap.
// - What it checks: `store`, `address` and `scratch` at each access, `branch`
//   at each choice, `call` and `residue` where control leaves (Boundary.h), and
//   `interrupts` after each instruction.
//
// It goes on past a finding. What it cannot follow ends that path with a gap.
//
//===----------------------------------------------------------------------===//

#ifndef ONSOC_VERIFIER_ANALYSIS_ANALYSIS_H
#define ONSOC_VERIFIER_ANALYSIS_ANALYSIS_H

#include "verifier/loader/Image.h"
#include "verifier/policy/Annotations.h"
#include "llvm/ADT/SetVector.h"
#include <set>

namespace onsoc::verifier {

/// An instruction, and how to decode it.
struct Position {
  uint64_t Address = 0;
  DecodeMode Mode = 0;

  auto key() const { return std::pair(Address, Mode); }
  bool operator<(const Position &Other) const { return key() < Other.key(); }
};

/// A file, with all that has been declared of it.
struct Program {
  std::unique_ptr<Image> File;
  Annotations Notes;
  /// From `--resolve`: what a word holds, and where an import leads.
  std::map<uint64_t, uint64_t> ResolvedSlots;
  std::map<const Import *, uint64_t> ResolvedImports;
};

struct AnalysisOptions {
  static constexpr uint64_t DefaultEffort = 10'000'000;

  bool Kernel = false;
  /// Whether to fill Outcome::Listing.
  bool Listing = false;
  /// How many instructions may be interpreted.
  uint64_t Effort = DefaultEffort;
};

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

/// Something that could not be analysed.
struct Gap {
  Position At;
  std::string Reason;
};

struct Outcome {
  bool hasProblems() const { return !Violations.empty() || !Gaps.empty(); }

  std::vector<Violation> Violations;
  std::vector<Gap> Gaps;
  std::set<std::string> Assumptions;
  /// The instructions that were seen to call or jump to a declared function.
  std::set<uint64_t> CallSites;
  /// Each instruction that was reached, and what may be secret before it.
  std::map<Position, std::vector<Slice>> Listing;
  uint64_t Steps = 0;
};

/// Start has the Thumb bit.
Outcome analyse(const Program &Subject, Isa &Target, uint64_t Start,
                const Signature &Declared, const AnalysisOptions &Options);

} // namespace onsoc::verifier

#endif // ONSOC_VERIFIER_ANALYSIS_ANALYSIS_H
