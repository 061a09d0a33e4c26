//===- References.h - Who can reach a function ------------------*- C++ -*-===//

#ifndef ONSOC_VERIFIER_ANALYSIS_REFERENCES_H
#define ONSOC_VERIFIER_ANALYSIS_REFERENCES_H

#include "verifier/analysis/code/Program.h"
#include <set>

namespace onsoc::verifier {

struct FunctionUse {
  /// An instruction, a word of data, or the function itself if it is exported.
  uint64_t From;
  /// Whether it is a direct call or jump, and not just the address.
  bool IsCall;
};

/// For each of Functions (with the Thumb bit), all in a linked file that
/// mentions it, apart from tables that only describe code.
std::multimap<uint64_t, FunctionUse>
findUses(const LoadedFile &Linked, Isa &Target,
         const std::set<uint64_t> &Functions);

} // namespace onsoc::verifier

#endif // ONSOC_VERIFIER_ANALYSIS_REFERENCES_H
