//===- Require.h - Functions that must be confined --------------*- C++ -*-===//

#ifndef ONSOC_LLVM_PASS_PREPARE_REQUIRE_H
#define ONSOC_LLVM_PASS_PREPARE_REQUIRE_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"

namespace llvm {
class Function;
class Module;
} // namespace llvm

namespace onsoc {

/// The ledger is a file in which the plugin tells the driver what it has done.
/// Each line starts with one of these.
inline constexpr llvm::StringLiteral ConfinedEntry = "confined ",
                                     WaiverEntry = "waives ";

/// Enters the waivers of \p F in the ledger, for the proof of a linked file.
void recordWaivers(const llvm::Function &F);

/// Implements -fonsoc-require. If the command compiles other files as well, the
/// names in \p Confined are left for the driver to judge.
void checkRequired(llvm::Module &M, llvm::ArrayRef<llvm::Function *> Confined);

} // namespace onsoc

#endif // ONSOC_LLVM_PASS_PREPARE_REQUIRE_H
