//===- CommandLine.h - The arguments of onsoc-cc ----------------*- C++ -*-===//

#ifndef ONSOC_DRIVER_COMMANDLINE_H
#define ONSOC_DRIVER_COMMANDLINE_H

#include "llvm_pass/MemoryFile.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/Error.h"
#include <string>
#include <vector>

namespace onsoc {

struct CommandLine {
  /// What goes to Clang, with onsoc's own flags taken out.
  std::vector<std::string> ClangArguments;
  /// Holds the arguments instead, if they are too long for a command line.
  std::optional<MemoryFile> ResponseFile;
  std::vector<std::string> Allowed, Required;
  /// Where secrets go that do not fit in registers.
  std::string Overflow = "refuse";
  std::string Policy;
  /// As -fuse-ld or --ld-path gives it; empty if neither does.
  std::string Linker;
  /// The flags that still matter when a link compiles its bitcode.
  std::vector<std::string> LinkFlags;
  bool IsKernel = false, HeedsTiming = false, OnlyPreprocesses = false;
  bool UsesLto = false, SavesTemps = false;
  /// Whether a flag relies on the optimiser running as each file is compiled.
  bool OptimisesEarly = false;
  /// Whether a link would hold all the code that it is meant for: it makes a
  /// shared library, or is given no library.
  bool LinksWhole = true;
  bool StopsBeforeLinking = false;
  bool WantsHelp = false, WantsVersion = false;

  static llvm::Expected<CommandLine>
  parse(llvm::ArrayRef<const char *> Arguments);
};

bool choosesLinker(llvm::StringRef Flag);
bool savesTemps(llvm::StringRef Flag);

llvm::Expected<std::vector<std::string>>
expandResponseFiles(llvm::ArrayRef<const char *> Arguments);

/// The text of a response file that holds \p Arguments.
std::string quoteWords(llvm::ArrayRef<std::string> Arguments);

} // namespace onsoc

#endif // ONSOC_DRIVER_COMMANDLINE_H
