//===- Depth.h - How much stack a wrapper must provide ----------*- C++ -*-===//

#ifndef ONSOC_LLVM_PASS_BACKEND_DEPTH_H
#define ONSOC_LLVM_PASS_BACKEND_DEPTH_H

#include "llvm_pass/Backend/Job.h"

namespace onsoc {

/// Sets the Depth or the DepthError of each wrapper in \p Compiled, and the
/// constant that its code reads. Call it once all the frames are laid out.
void setDepths(llvm::Module &Compiled, const JobMap &Jobs);

} // namespace onsoc

#endif // ONSOC_LLVM_PASS_BACKEND_DEPTH_H
