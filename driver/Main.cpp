//===- Main.cpp - onsoc-cc and onsoc-c++ ----------------------------------===//
//
// Runs the stock Clang with the plugin loaded. All the work, verification
// included, happens there, so whatever Clang's driver can do still works.
//
//===----------------------------------------------------------------------===//

#include "driver/CommandLine.h"
#include "driver/Requirements.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/WithColor.h"
#include <unistd.h>

using namespace llvm;
using namespace onsoc;

static constexpr StringLiteral Help =
    R"(USAGE: onsoc-cc|onsoc-c++ [options] FILE...

Compiles as clang does, and keeps what <onsoc.h> marks as secret in registers.
Each function that touches a secret is confined and proved, or refused.

  -fonsoc-allow=RULE,...    Waive rules: store, address, branch, call, residue,
                            interrupts, scratch
  -fonsoc-require=NAME,...  Fail unless these functions are confined
  -fonsoc-kernel            Check the interrupts rule (implied by -D__KERNEL__)
  -Rpass=onsoc              Show each function's register budget

Clang's own options follow.

)";

/// The flags that load the plugin. They come first, so the user's override
/// them.
static std::vector<std::string> pluginFlags(const CommandLine &Line,
                                            StringRef Prefix) {
  const std::string Plugin = (Prefix + "/lib/onsoc/onsoc.so").str();
  std::vector<std::string> Flags = {"-fplugin=" + Plugin,
                                    "-fpass-plugin=" + Plugin, "-idirafter",
                                    (Prefix + "/include").str(),
                                    // For the names of variables in errors.
                                    "-fno-discard-value-names"};
  for (const std::string &Rule : Line.Allowed)
    append_range(Flags, pluginOption("-onsoc-allow=" + Rule));
  if (Line.IsKernel)
    append_range(Flags, pluginOption("-onsoc-kernel"));
  return quietly(Flags);
}

static Expected<int> run(const char *Name, ArrayRef<const char *> Arguments) {
  Expected<CommandLine> Line = CommandLine::parse(Arguments);
  if (!Line)
    return Line.takeError();
  if (Line->WantsHelp)
    outs() << Help;
  outs().flush();

  const std::string Self =
      sys::fs::getMainExecutable(Name, reinterpret_cast<void *>(&run));
  const StringRef Prefix = sys::path::parent_path(sys::path::parent_path(Self));
  std::vector<std::string> Command = {ONSOC_CLANG};
  if (sys::path::filename(Name).contains("++"))
    Command.emplace_back("--driver-mode=g++");
  append_range(Command, pluginFlags(*Line, Prefix));
  append_range(Command, Line->ClangArguments);

  if (!Line->Required.empty())
    return runRequiring(Command, Line->Required,
                        (Prefix + "/bin/onsoc-verify").str());
  // Build systems identify the compiler by the first line, so Clang's comes
  // first.
  if (Line->WantsVersion) {
    Expected<int> Status = execute(Command);
    outs() << "onsoc version " ONSOC_VERSION "\n";
    return Status;
  }
  std::vector<char *> Pointers(Command.size() + 1, nullptr);
  transform(Command, Pointers.begin(),
            [](std::string &Word) { return Word.data(); });
  execv(Pointers[0], Pointers.data());
  return createFileError(Command[0], errnoAsErrorCode());
}

int main(int Count, char **Arguments) {
  Expected<int> Status = run(Arguments[0], ArrayRef(Arguments + 1, Count - 1));
  if (Status)
    return *Status;
  WithColor::error(errs(), sys::path::filename(Arguments[0]))
      << toString(Status.takeError()) << '\n';
  return 1;
}
