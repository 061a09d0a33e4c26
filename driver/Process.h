//===- Process.h - Running other programs -----------------------*- C++ -*-===//

#ifndef ONSOC_DRIVER_PROCESS_H
#define ONSOC_DRIVER_PROCESS_H

#include "llvm/Support/Error.h"
#include <string>
#include <vector>

namespace onsoc {

using Words = std::vector<std::string>;

/// Returns the exit status.
llvm::Expected<int> execute(const Words &Command);

/// Returns what \p Command prints, on either stream.
llvm::Expected<std::string> capture(const Words &Command);

/// Returns only if \p Command cannot be started.
llvm::Error replaceProcess(Words Command);

} // namespace onsoc

#endif // ONSOC_DRIVER_PROCESS_H
