//===- LinkedFile.h - Looking at what a link has written --------*- C++ -*-===//

#ifndef ONSOC_DRIVER_LINKEDFILE_H
#define ONSOC_DRIVER_LINKEDFILE_H

#include "driver/CommandLine.h"
#include "driver/Process.h"
#include "driver/Toolchain.h"

namespace onsoc {

/// The contents, if \p File is little-endian ELF and has that section.
std::optional<std::string> sectionOf(const std::string &File,
                                     llvm::StringRef Name);

/// Makes global those of \p Symbols that the object \p File defines as weak.
llvm::Error strengthen(const std::string &File, const Words &Symbols);

struct Verdicts {
  /// The symbols of the functions that are.
  Words Proved;
  bool AllProved = false;
};

/// Runs onsoc-verify, with the waivers of \p Line and \p Waivers.
llvm::Expected<Verdicts> verifyFile(const std::string &File,
                                    const CommandLine &Line,
                                    const Toolchain &Tools,
                                    const Words &Waivers = {});

/// The report of such a run, for people.
std::string explainVerdicts(const std::string &File, const CommandLine &Line,
                            const Toolchain &Tools, const Words &Waivers);

/// Leaves alone what is not a regular file, such as /dev/null.
void removeOutput(const std::string &File);

} // namespace onsoc

#endif // ONSOC_DRIVER_LINKEDFILE_H
