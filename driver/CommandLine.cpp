//===- CommandLine.cpp - The arguments of onsoc-cc ------------------------===//

#include "driver/CommandLine.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Allocator.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/Program.h"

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
  if (Rest.consume_front("-overflow=")) {
    if (!is_contained({"refuse", "onchip", "wiped"}, Rest))
      return createStringError("'" + Flag +
                               "' names no mode; the modes are refuse, onchip "
                               "and wiped");
    Line.Overflow = Rest;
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

/// Notes what \p Word, which is Clang's, means to onsoc.
static void observe(CommandLine &Line, StringRef Previous, StringRef Word) {
  const StringRef Key = Word.split('=').first;
  Line.IsKernel |=
      Key == "-D__KERNEL__" || (Previous == "-D" && Key == "__KERNEL__");
  if (Previous.starts_with("-X") || Previous == "-mllvm")
    return;
  Line.OnlyPreprocesses |= Word == "-E";
  Line.WantsHelp |= Word == "--help";
  Line.WantsVersion |= Word == "--version";
}

/// What came out of response files may have to go back into one.
static Error shorten(CommandLine &Line) {
  if (sys::commandLineFitsWithinSystemLimits(
          "clang", to_vector_of<StringRef>(Line.ClangArguments)))
    return Error::success();
  std::string Text;
  raw_string_ostream Out(Text);
  for (const std::string &Word : Line.ClangArguments) {
    sys::printArg(Out, Word, /*Quote=*/true);
    Out << '\n';
  }
  if (Error E = MemoryFile::create(Text).moveInto(Line.ResponseFile))
    return E;
  Line.ClangArguments = {"@" + Line.ResponseFile->path()};
  return Error::success();
}

Expected<CommandLine> CommandLine::parse(ArrayRef<const char *> Arguments) {
  BumpPtrAllocator Strings;
  SmallVector<const char *> Expanded(Arguments);
  const bool QuotesAsWindows =
      is_contained(Arguments, StringRef("--rsp-quoting=windows"));
  if (Error E = cl::ExpansionContext(
                    Strings, QuotesAsWindows ? cl::TokenizeWindowsCommandLine
                                             : cl::TokenizeGNUCommandLine)
                    .expandResponseFiles(Expanded))
    return E;

  CommandLine Line;
  StringRef Previous;
  for (StringRef Word : Expanded) {
    Expected<bool> IsOwn = takeOwnFlag(Line, Word);
    if (!IsOwn)
      return IsOwn.takeError();
    if (!*IsOwn && !Word.starts_with("--rsp-quoting="))
      Line.ClangArguments.push_back(Word.str());
    observe(Line, std::exchange(Previous, Word), Word);
  }
  if (Error E = shorten(Line))
    return E;
  return Line;
}
