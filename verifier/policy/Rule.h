//===- Rule.h - The rules that a function can break -------------*- C++ -*-===//

#ifndef ONSOC_VERIFIER_POLICY_RULE_H
#define ONSOC_VERIFIER_POLICY_RULE_H

#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"
#include <string>
#include <vector>

namespace onsoc::verifier {

/// The most serious first, which is the order of a report.
enum class Rule : uint8_t {
  Store,
  Address,
  Branch,
  /// Only under `--rule=timing`.
  Timing,
  Interrupts,
  Call,
  Scratch,
  Residue,
  /// A `store` that is undone. It is told apart only where it is waived.
  WipedStore,
};

inline constexpr Rule AllRules[] = {
    Rule::Store,   Rule::Address,    Rule::Branch,
    Rule::Timing,  Rule::Interrupts, Rule::Call,
    Rule::Scratch, Rule::Residue,    Rule::WipedStore};

llvm::StringRef nameOf(Rule Broken);
/// What it means to break the rule, as a clause.
llvm::StringRef meaningOf(Rule Broken);

/// Why that matters and what to do, in a few sentences.
llvm::StringRef adviceOn(Rule Broken);

struct Waiver {
  Rule Waives;
  /// Empty for every function.
  std::string Function;
  /// The option or the line that it came from.
  std::string Origin = "--allow";
};

/// Parses `RULE[:FUNCTION],...`.
llvm::Expected<std::vector<Waiver>> parseWaivers(llvm::StringRef Text);

} // namespace onsoc::verifier

#endif // ONSOC_VERIFIER_POLICY_RULE_H
