//===- PublicMembers.h - Reads that run over a secret field -----*- C++ -*-===//
//
// A struct's public members stay public, and the verifier knows nothing of the
// struct. So a read that starts in such a member and runs over a secret one, as
// `memcpy(to, &s->first, sizeof *s)` does, has to be refused here.
//
// Clang marks each access to an annotated field in the IR. The public members
// get an annotation that gives the layout, and a pass bounds what is read
// through each mark.
//
//===----------------------------------------------------------------------===//

#ifndef ONSOC_CLANG_ATTRS_PUBLICMEMBERS_H
#define ONSOC_CLANG_ATTRS_PUBLICMEMBERS_H

#include "llvm_pass/IR/Signature.h"
#include "llvm/IR/PassManager.h"

namespace clang {
class Decl;
} // namespace clang

namespace onsoc {

/// A public member of a struct that has secret ones. Offsets are the struct's.
struct PublicMember {
  std::string encode() const;
  static std::optional<PublicMember> decode(llvm::StringRef Text);

  llvm::StringRef Name;
  int64_t Begin = 0, End = 0, StructSize = 0;
  /// If so, an index that cannot be bounded is assumed to stay in the member.
  bool HasArray = false;
  ByteRanges Secrets;
};

/// Annotates the public members that the code in \p D names.
void annotatePublicMembers(clang::Decl &D);

/// Refuses the reads, and removes the marks.
struct CheckOverrunsPass : llvm::PassInfoMixin<CheckOverrunsPass> {
  llvm::PreservedAnalyses run(llvm::Module &M,
                              llvm::ModuleAnalysisManager &MAM);
  static bool isRequired() { return true; }
};

} // namespace onsoc

#endif // ONSOC_CLANG_ATTRS_PUBLICMEMBERS_H
