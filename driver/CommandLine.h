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
  bool IsKernel = false, OnlyPreprocesses = false;
  bool WantsHelp = false, WantsVersion = false;

  static llvm::Expected<CommandLine>
  parse(llvm::ArrayRef<const char *> Arguments);
};

} // namespace onsoc

#endif // ONSOC_DRIVER_COMMANDLINE_H
