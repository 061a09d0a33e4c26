//===- Process.h - Running Clang --------------------------------*- C++ -*-===//

#ifndef ONSOC_DRIVER_PROCESS_H
#define ONSOC_DRIVER_PROCESS_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/Error.h"
#include <string>
#include <vector>

namespace onsoc {

using Words = std::vector<std::string>;

/// The Clang flags that hand \p Option to the plugin, and not to the assembler.
Words pluginOption(const llvm::Twine &Option);

/// \p Flags, without a warning where they are of no use, as in a link.
Words quietly(Words Flags);

/// Returns the exit status.
llvm::Expected<int> execute(const Words &Command);

/// Returns what \p Command prints, on either stream.
llvm::Expected<std::string> capture(const Words &Command);

} // namespace onsoc

#endif // ONSOC_DRIVER_PROCESS_H
