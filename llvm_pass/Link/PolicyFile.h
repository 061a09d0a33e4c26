//===- PolicyFile.h - Reading the file of -fonsoc-policy --------*- C++ -*-===//
//
// onsoc-cc reads it too, and links none of the plugin.
//
//===----------------------------------------------------------------------===//

#ifndef ONSOC_LLVM_PASS_LINK_POLICYFILE_H
#define ONSOC_LLVM_PASS_LINK_POLICYFILE_H

#include "verifier/policy/Entry.h"

namespace onsoc {

using PolicyEntry = verifier::Entry;

/// An object's .comment section has this and then the name, for each entry
/// whose function it defines. The link can so tell which matched nothing.
inline constexpr llvm::StringLiteral MatchedComment = "onsoc policy: ";

/// Splits FILE:NAME, which tells apart the static functions of different files.
/// The file is empty for a name alone.
std::pair<llvm::StringRef, llvm::StringRef> splitName(llvm::StringRef Name);

/// Fails on what only the verifier can use, such as an address for a name.
llvm::Expected<std::vector<PolicyEntry>> readPolicy(llvm::StringRef Path);

} // namespace onsoc

#endif // ONSOC_LLVM_PASS_LINK_POLICYFILE_H
