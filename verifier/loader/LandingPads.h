//===- LandingPads.h - Where exceptions lead --------------------*- C++ -*-===//

#ifndef ONSOC_VERIFIER_LOADER_LANDINGPADS_H
#define ONSOC_VERIFIER_LOADER_LANDINGPADS_H

#include "llvm/Support/Error.h"

namespace onsoc::verifier {

class Image;

/// Fills Image::LandingPads from the call-site tables of the Itanium C++ ABI,
/// which `.eh_frame` or `.ARM.exidx` points to.
llvm::Error readLandingPads(Image &File);

} // namespace onsoc::verifier

#endif // ONSOC_VERIFIER_LOADER_LANDINGPADS_H
