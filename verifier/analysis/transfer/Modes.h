//===- Modes.h - Signed return addresses, and mode bits ---------*- C++ -*-===//
//
// Both are opaque to the rest of the analysis. All that matters is whether what
// comes back is what went out, and the history of its cells tells that.
//
//===----------------------------------------------------------------------===//

#ifndef ONSOC_VERIFIER_ANALYSIS_TRANSFER_MODES_H
#define ONSOC_VERIFIER_ANALYSIS_TRANSFER_MODES_H

#include "verifier/analysis/transfer/Machine.h"

namespace onsoc::verifier {

/// Performs Sign or Authenticate.
void sign(Machine &M, State &Now, const Effect &Does);
/// Gives up unless this WriteMode leaves the mode as it is.
void writeMode(Machine &M, const State &Now, const Effect &Does);

} // namespace onsoc::verifier

#endif // ONSOC_VERIFIER_ANALYSIS_TRANSFER_MODES_H
