//===- KernelPatches.h - Code that Linux rewrites ---------------*- C++ -*-===//

#ifndef ONSOC_VERIFIER_LOADER_KERNELPATCHES_H
#define ONSOC_VERIFIER_LOADER_KERNELPATCHES_H

#include "llvm/Support/Error.h"

namespace onsoc::verifier {

class Image;

/// Fills Image::Patches from an object's tables of alternatives, static
/// branches, exception handlers and warnings, in the layouts of Linux 6.1
/// to 7.3.
llvm::Error readKernelPatches(Image &File);

} // namespace onsoc::verifier

#endif // ONSOC_VERIFIER_LOADER_KERNELPATCHES_H
