//===- Syntax.h - The operands of Arm assembly ------------------*- C++ -*-===//
//
// Both Arm lifters read their operands from Capstone's text. Its structured
// operands lose facts that the text has: the count of `lsrs r0, r1, #32` and of
// `shll`, and whether `vld2` fills every lane.
//
//===----------------------------------------------------------------------===//

#ifndef ONSOC_VERIFIER_ISA_ARMCOMMON_SYNTAX_H
#define ONSOC_VERIFIER_ISA_ARMCOMMON_SYNTAX_H

#include "verifier/isa/Effect.h"
#include <optional>

namespace onsoc::verifier {

/// One of the things that commas separate. The members of a register list and
/// the parts of an address are terms too.
struct Term {
  enum class Kind : uint8_t { None, Name, Integer, Float };
  enum class Group : uint8_t { None, List, Address };

  Kind Is = Kind::None;
  Group Within = Group::None;
  /// A register, a condition or an option.
  llvm::StringRef Name;
  int64_t Value = 0;

  /// The `4s` of `v0.4s`.
  llvm::StringRef Arrangement;
  /// The `1` of `d0[1]`.
  std::optional<unsigned> Index;
  /// `d0[]`.
  bool AllLanes = false;
  /// `-r0`.
  bool Negated = false;
  /// `r0!`, and the base of `[r0, #4]!`.
  bool WriteBack = false;

  /// A shift or an extension that follows the term, such as `lsl` or `sxtw`.
  llvm::StringRef Modifier;
  unsigned Amount = 0;
  llvm::StringRef AmountRegister;

  /// Set by the target: what Name stands for, and the size of its elements.
  Slice Bytes;
  unsigned Lane = 0;

  bool isName() const { return Is == Kind::Name; }
  bool isInteger() const { return Is == Kind::Integer; }
};

/// Fails on any syntax that it does not know.
bool parseTerms(llvm::StringRef Text, llvm::SmallVectorImpl<Term> &Terms);

std::optional<Condition> parseCondition(llvm::StringRef Name);

} // namespace onsoc::verifier

#endif // ONSOC_VERIFIER_ISA_ARMCOMMON_SYNTAX_H
