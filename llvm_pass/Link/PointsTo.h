//===- PointsTo.h - Where the addresses of functions flow -------*- C++ -*-===//
//
// Andersen's analysis of a whole module: sensitive to fields, but not to order
// or to calling context. Whatever it cannot follow is "outside": other modules,
// integers, and memory whose type has no pointer in it. An object whose address
// goes outside may be read, written or called from there.
//
//===----------------------------------------------------------------------===//

#ifndef ONSOC_LLVM_PASS_LINK_POINTSTO_H
#define ONSOC_LLVM_PASS_LINK_POINTSTO_H

#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/SmallVector.h"

namespace llvm {
class CallBase;
class Function;
class Module;
} // namespace llvm

namespace onsoc {

using CallTargets =
    llvm::MapVector<llvm::CallBase *, llvm::SmallVector<llvm::Function *>>;

/// All the functions that each call through a pointer may reach. A call is left
/// out if its pointer may come from outside.
CallTargets findCallTargets(llvm::Module &M);

} // namespace onsoc

#endif // ONSOC_LLVM_PASS_LINK_POINTSTO_H
