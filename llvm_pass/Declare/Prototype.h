//===- Prototype.h - A function's parameters, as declared -------*- C++ -*-===//

#ifndef ONSOC_LLVM_PASS_DECLARE_PROTOTYPE_H
#define ONSOC_LLVM_PASS_DECLARE_PROTOTYPE_H

#include "llvm/ADT/SmallVector.h"
#include <string>

namespace llvm {
class Function;
class TargetTransformInfo;
} // namespace llvm

namespace onsoc {

/// The lines that give the kinds and types of the annotated function \p F. They
/// name no register: the verifier applies the ABI. \p CPU only says which types
/// have registers at all.
llvm::SmallVector<std::string>
declarePrototype(const llvm::Function &F, const llvm::TargetTransformInfo &CPU);

} // namespace onsoc

#endif // ONSOC_LLVM_PASS_DECLARE_PROTOTYPE_H
