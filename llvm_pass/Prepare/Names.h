//===- Names.h - Keeping the source's names for errors ----------*- C++ -*-===//

#ifndef ONSOC_LLVM_PASS_PREPARE_NAMES_H
#define ONSOC_LLVM_PASS_PREPARE_NAMES_H

#include "llvm/IR/Function.h"
#include "llvm/IR/ValueHandle.h"

namespace onsoc {

/// Gives the locals and the accesses to fields the metadata of Variable.h,
/// while the IR still has the front end's names.
void nameVariables(llvm::Function &F);

/// Carries the names of variables over the passes that run while it lives: to
/// the values that were loaded and stored, and to whatever replaces those.
class NameKeeper {
public:
  explicit NameKeeper(llvm::Function &F);
  NameKeeper(const NameKeeper &) = delete;
  ~NameKeeper();

private:
  const unsigned Kind;
  /// A value that is in several variables is named for the last.
  std::vector<std::pair<llvm::WeakTrackingVH, llvm::MDNode *>> Names;
};

} // namespace onsoc

#endif // ONSOC_LLVM_PASS_PREPARE_NAMES_H
