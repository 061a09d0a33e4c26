//===- Requirements.h - -fonsoc-require -------------------------*- C++ -*-===//

#ifndef ONSOC_DRIVER_REQUIREMENTS_H
#define ONSOC_DRIVER_REQUIREMENTS_H

#include "driver/Process.h"

namespace onsoc {

/// Runs \p Command, and fails, leaving no output, unless each of \p Names is a
/// confined function in a file that it compiles or links.
llvm::Expected<int> runRequiring(Words Command, const Words &Names,
                                 const std::string &Verifier);

} // namespace onsoc

#endif // ONSOC_DRIVER_REQUIREMENTS_H
