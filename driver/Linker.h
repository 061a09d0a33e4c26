//===- Linker.h - The link under -flto --------------------------*- C++ -*-===//
//
// Clang is told to use onsoc-cc as its linker, under another name. That has lld
// merge the bitcode, compiles it as one file, links again with the object, and
// verifies the result.
//
//===----------------------------------------------------------------------===//

#ifndef ONSOC_DRIVER_LINKER_H
#define ONSOC_DRIVER_LINKER_H

#include "driver/CommandLine.h"
#include "driver/Process.h"
#include "driver/Toolchain.h"

namespace onsoc {

/// The flags that make Clang link through runLinker(), which learns of \p Line
/// from the environment.
Words divertLink(const CommandLine &Line, const Toolchain &Tools);

/// \p Arguments are lld's. Returns the exit status.
llvm::Expected<int> runLinker(const char *ProgramName,
                              llvm::ArrayRef<const char *> Arguments);

} // namespace onsoc

#endif // ONSOC_DRIVER_LINKER_H
