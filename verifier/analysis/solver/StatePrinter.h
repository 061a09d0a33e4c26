//===- StatePrinter.h - An abstract state, as text --------------*- C++ -*-===//

#ifndef ONSOC_VERIFIER_ANALYSIS_SOLVER_STATEPRINTER_H
#define ONSOC_VERIFIER_ANALYSIS_SOLVER_STATEPRINTER_H

#include "verifier/analysis/transfer/Machine.h"

namespace onsoc::verifier {

/// One line for each register and slot of which something is known.
std::string printState(const Machine &M, const State &Now);

} // namespace onsoc::verifier

#endif // ONSOC_VERIFIER_ANALYSIS_SOLVER_STATEPRINTER_H
