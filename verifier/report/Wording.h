//===- Wording.h - What the formats of a report have in common --*- C++ -*-===//

#ifndef ONSOC_VERIFIER_REPORT_WORDING_H
#define ONSOC_VERIFIER_REPORT_WORDING_H

#include "verifier/report/Report.h"

namespace onsoc::verifier {

/// JSON can hold any character, but not bytes that are no character.
std::string asInJson(llvm::StringRef Text);
/// "1 step", "2 steps".
std::string counted(size_t Count, llvm::StringRef Noun);
/// The demangled name, and the label.
std::string titleOf(const FunctionReport &Report);
/// "a.c:7:3: 0x14 <f+0x4>". Names the binary, unless that is Home.
std::string placeOf(const Site &At, llvm::StringRef Home);
/// "3 functions: 1 proved, 2 leaking, 0 unknown", and what was left out.
std::string totalsOf(const RunReport &Run);
/// "store 102, residue 1, unknown 2".
std::string countsOf(const FunctionReport &Report);

/// Findings that differ only in their instruction.
using Group = llvm::SmallVector<const Finding *, 1>;

/// The findings of one rule, of which all or none are in the baseline.
struct RuleGroups {
  Rule Broken;
  bool IsKnown;
  size_t Count = 0;
  std::vector<Group> Groups = {};
};

/// Groups by source line, or by function if there are no lines; or, if Verbose,
/// not at all. What is new comes first.
std::vector<RuleGroups> group(llvm::ArrayRef<Finding> Findings, bool Verbose);

} // namespace onsoc::verifier

#endif // ONSOC_VERIFIER_REPORT_WORDING_H
