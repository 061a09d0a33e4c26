//===- CommandLine.cpp - The arguments of onsoc-cc ------------------------===//

#include "driver/CommandLine.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Allocator.h"
#include "llvm/Support/CommandLine.h"

using namespace llvm;
using namespace onsoc;

static Error appendList(std::vector<std::string> &List, StringRef Flag,
                        StringRef Items) {
  for (StringRef Item : split(Items, ','))
    if (List.emplace_back(Item.trim()).empty())
      return createStringError("'" + Flag + "' has an empty item");
  return Error::success();
}

/// Returns whether \p Flag is onsoc's.
static Expected<bool> takeOwnFlag(CommandLine &Line, StringRef Flag) {
  StringRef Rest = Flag;
  if (!Rest.consume_front("-fonsoc"))
    return false;
  if (Rest == "-kernel") {
    Line.IsKernel = true;
    return true;
  }
  std::vector<std::string> *List = Rest.consume_front("-allow=") ? &Line.Allowed
                                   : Rest.consume_front("-require=")
                                       ? &Line.Required
                                       : nullptr;
  if (!List)
    return createStringError("unknown argument '" + Flag + "'; see --help");
  if (Error E = appendList(*List, Flag, Rest))
    return E;
  return true;
}

Expected<CommandLine> CommandLine::parse(ArrayRef<const char *> Arguments) {
  CommandLine Line;
  BumpPtrAllocator Strings;
  StringRef Previous;
  for (const char *Argument : Arguments) {
    SmallVector<const char *> Words = {Argument};
    if (Error E = cl::ExpansionContext(Strings, cl::TokenizeGNUCommandLine)
                      .expandResponseFiles(Words))
      return E;

    std::vector<std::string> Others;
    for (StringRef Word : Words) {
      Expected<bool> IsOwn = takeOwnFlag(Line, Word);
      if (!IsOwn)
        return IsOwn.takeError();
      if (!*IsOwn)
        Others.push_back(Word.str());
      Line.IsKernel |=
          Word == "-D__KERNEL__" || (Previous == "-D" && Word == "__KERNEL__");
      const bool IsForwarded =
          Previous.starts_with("-X") || Previous == "-mllvm";
      Line.WantsHelp |= Word == "--help" && !IsForwarded;
      Line.WantsVersion |= Word == "--version" && !IsForwarded;
      Previous = Word;
    }
    // A response file may be too long for a command line, so it stays if it
    // can.
    if (Others.size() == Words.size())
      Line.ClangArguments.emplace_back(Argument);
    else
      append_range(Line.ClangArguments, Others);
  }
  return Line;
}
