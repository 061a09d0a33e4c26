//===- Merge.h - What onsoc does inside lld ---------------------*- C++ -*-===//
//
// lld lets no plugin take over code generation. So onsoc-cc links twice. The
// first link ends as soon as the bitcode is merged, and hands that over to be
// compiled. The second has the resulting object, and discards the bitcode.
//
//===----------------------------------------------------------------------===//

#ifndef ONSOC_LLVM_PASS_LINK_MERGE_H
#define ONSOC_LLVM_PASS_LINK_MERGE_H

namespace llvm {
class PassBuilder;
} // namespace llvm

namespace onsoc {

/// Adds to the start of full LTO whichever step the command line asks for.
void registerLinkerPasses(llvm::PassBuilder &Builder);

} // namespace onsoc

#endif // ONSOC_LLVM_PASS_LINK_MERGE_H
