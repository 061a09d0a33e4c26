//===- Require.h - Functions that must be confined --------------*- C++ -*-===//

#ifndef ONSOC_LLVM_PASS_PREPARE_REQUIRE_H
#define ONSOC_LLVM_PASS_PREPARE_REQUIRE_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"
#include "llvm/Demangle/Demangle.h"

namespace llvm {
class Function;
class Module;
} // namespace llvm

namespace onsoc {

/// Whether \p Name, in -fonsoc-require, means the function \p Symbol. A C++
/// function also goes by its qualified name, which covers its overloads.
inline bool goesBy(llvm::StringRef Symbol, llvm::StringRef Name) {
  std::string Qualified;
  return Symbol == Name ||
         (llvm::nonMicrosoftDemangle(Symbol, Qualified,
                                     /*CanHaveLeadingDot=*/false,
                                     /*ParseParams=*/false) &&
          Qualified == Name);
}

/// Implements -fonsoc-require. If the command compiles other files as well, the
/// names in \p Confined are left for the driver to judge.
void checkRequired(llvm::Module &M, llvm::ArrayRef<llvm::Function *> Confined);

} // namespace onsoc

#endif // ONSOC_LLVM_PASS_PREPARE_REQUIRE_H
