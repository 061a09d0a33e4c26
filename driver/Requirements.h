//===- Requirements.h - -fonsoc-require -------------------------*- C++ -*-===//

#ifndef ONSOC_DRIVER_REQUIREMENTS_H
#define ONSOC_DRIVER_REQUIREMENTS_H

#include "driver/CommandLine.h"
#include "driver/Process.h"
#include "driver/Toolchain.h"

namespace onsoc {

/// Runs \p Command, and fails, leaving no output, unless each name that \p Line
/// requires is a confined function in a file that it compiles or links.
llvm::Expected<int> runRequiring(Words Command, const CommandLine &Line,
                                 const Toolchain &Tools);

} // namespace onsoc

#endif // ONSOC_DRIVER_REQUIREMENTS_H
