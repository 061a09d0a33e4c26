//===- Requirements.h - Names that must be found ----------------*- C++ -*-===//
//
// Those of -fonsoc-require must be confined, and those of -fonsoc-policy must
// match a function.
//
//===----------------------------------------------------------------------===//

#ifndef ONSOC_DRIVER_REQUIREMENTS_H
#define ONSOC_DRIVER_REQUIREMENTS_H

#include "driver/CommandLine.h"
#include "driver/Process.h"
#include "driver/Toolchain.h"

namespace onsoc {

/// Runs \p Command, and fails, leaving no output, if a name that \p Line gives
/// is missing from the files that it compiles or links.
llvm::Expected<int> runRequiring(Words Command, const CommandLine &Line,
                                 const Toolchain &Tools);

/// What the runs of the plugin have noted for the driver.
struct LedgerEntries {
  /// The required names that are confined.
  Words Confined;
  /// Each RULE:SYMBOL that the source waives.
  Words Waivers;
};

Words ledgerFlags(const CommandLine &Line, const MemoryFile &Ledger);
llvm::Expected<LedgerEntries> readLedger(const MemoryFile &Ledger);

/// Fails unless each name that \p Line requires is in \p Confined, or names a
/// symbol in \p Proved.
llvm::Error checkRequirements(const CommandLine &Line, const Words &Confined,
                              const Words &Proved);

} // namespace onsoc

#endif // ONSOC_DRIVER_REQUIREMENTS_H
