//===- PassRegistry.h - The IR passes, by name ------------------*- C++ -*-===//

#ifndef ONSOC_LLVM_PASS_PASSREGISTRY_H
#define ONSOC_LLVM_PASS_PASSREGISTRY_H

namespace llvm {
class PassBuilder;
} // namespace llvm

namespace onsoc {

/// Lets each pass run alone, as in `opt -passes=onsoc-prepare`.
void registerPassNames(llvm::PassBuilder &Builder);

} // namespace onsoc

#endif // ONSOC_LLVM_PASS_PASSREGISTRY_H
