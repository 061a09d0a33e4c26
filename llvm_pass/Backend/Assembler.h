//===- Assembler.h - From assembly text to an object ------------*- C++ -*-===//

#ifndef ONSOC_LLVM_PASS_BACKEND_ASSEMBLER_H
#define ONSOC_LLVM_PASS_BACKEND_ASSEMBLER_H

#include "llvm/ADT/SmallString.h"
#include "llvm/Support/Error.h"

namespace llvm {
class Module;
class TargetMachine;
} // namespace llvm

namespace onsoc {

/// Assembles \p Text, which was generated from \p M.
llvm::Expected<llvm::SmallString<0>> assemble(llvm::StringRef Text,
                                              const llvm::Module &M,
                                              const llvm::TargetMachine &TM);

} // namespace onsoc

#endif // ONSOC_LLVM_PASS_BACKEND_ASSEMBLER_H
