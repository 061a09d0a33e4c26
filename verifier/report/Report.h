//===- Report.h - What is said of each function -----------------*- C++ -*-===//

#ifndef ONSOC_VERIFIER_REPORT_REPORT_H
#define ONSOC_VERIFIER_REPORT_REPORT_H

#include "verifier/loader/SourceLines.h"
#include "verifier/policy/Rule.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/raw_ostream.h"

namespace onsoc::verifier {

/// An instruction, as a reader would look for it.
struct Site {
  /// The binary that holds it.
  llvm::StringRef File;
  /// As llvm-objdump prints it.
  uint64_t Address = 0;
  std::string Section;
  /// The symbol that holds it, if one does.
  std::string Function;
  uint64_t Offset = 0;
  std::string Instruction;
  SourceLine Source;
};
/// Many findings lead through the same instructions.
using SiteRef = std::shared_ptr<const Site>;

struct Finding {
  Rule Broken;
  SiteRef At;
  std::vector<std::string> Registers;
  /// These are as in Violation.
  std::string Origin;
  std::vector<SiteRef> Path;
  unsigned Omitted = 0;
  std::vector<SiteRef> Callers;
  /// Whether the baseline has it.
  bool IsKnown = false;
};

struct Unknown {
  SiteRef At;
  std::string Reason;
  bool IsKnown = false;
};

struct ListingLine {
  SiteRef At;
  std::vector<std::string> Secrets;
  std::vector<Rule> Breaks;
  /// With `--dump-state`: each state that it was checked in, a fact to a line.
  std::vector<std::string> States;
};

enum class Verdict : uint8_t { Proved, Unknown, Leaks };

struct FunctionReport {
  Verdict verdict() const {
    if (!Findings.empty())
      return Verdict::Leaks;
    return Unknowns.empty() ? Verdict::Proved : Verdict::Unknown;
  }
  /// The verdict without what the baseline has.
  Verdict news() const {
    auto IsKnown = [](const auto &Each) { return Each.IsKnown; };
    if (!llvm::all_of(Findings, IsKnown))
      return Verdict::Leaks;
    return llvm::all_of(Unknowns, IsKnown) ? Verdict::Proved : Verdict::Unknown;
  }

  std::string Name, Label, File;
  /// Each is in order of rule, and then of address.
  std::vector<Finding> Findings, Waived;
  std::vector<Unknown> Unknowns;
  std::vector<std::string> Assumptions;
  /// The waivers that the file records, and `--allow` does not repeat.
  std::vector<Rule> UnusedWaivers;
  std::vector<ListingLine> Listing;
};

struct RunReport {
  std::vector<FunctionReport> Functions;
  /// The objects and archives that had nothing to check.
  std::vector<std::string> Unchecked;
  /// The optional entries that no file has.
  std::vector<std::string> Absent;
  bool HasBaseline = false;
};

inline llvm::StringRef nameOf(Verdict Is) {
  return Is == Verdict::Proved    ? "proved"
         : Is == Verdict::Unknown ? "unknown"
                                  : "leaks";
}

/// Unless Verbose, similar findings are folded into one.
void writeText(llvm::raw_ostream &Out, const RunReport &Run, bool Verbose);
void writeHtml(llvm::raw_ostream &Out, const RunReport &Run, bool Verbose);
void writeJson(llvm::raw_ostream &Out, const RunReport &Run);
void writeSarif(llvm::raw_ostream &Out, const RunReport &Run);

} // namespace onsoc::verifier

#endif // ONSOC_VERIFIER_REPORT_REPORT_H
