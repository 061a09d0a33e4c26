//===- Requirements.cpp - -fonsoc-require ---------------------------------===//
//
// With one source file the plugin decides alone. With several, each run of it
// notes in a ledger the names that it has confined. A link asks the verifier.
//
//===----------------------------------------------------------------------===//

#include "driver/Requirements.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FileUtilities.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/MemoryBuffer.h"

using namespace llvm;
using namespace onsoc;

namespace {

/// What Clang's driver is going to do.
struct Plan {
  unsigned Compilations = 0;
  bool Links = false;
  /// The last is the linked file, if there is one.
  Words Outputs;
};

} // namespace

static Expected<Plan> planOf(Words Command) {
  Command.insert(Command.begin() + 1, "-ccc-print-bindings");
  Expected<std::string> Bindings = capture(Command);
  if (!Bindings)
    return Bindings.takeError();
  // # "x86_64-linux-gnu" - "clang", inputs: ["a.c"], output: "a.o"
  Plan P;
  for (StringRef Line : split(*Bindings, '\n')) {
    StringRef Output = Line.rsplit("], output: ").second;
    if (!Output.consume_front("\"") || !Output.consume_back("\""))
      continue;
    P.Compilations += Line.contains("- \"clang\",");
    P.Links |= Line.contains("::Linker\",");
    P.Outputs.push_back(Output.str());
  }
  return P;
}

static Error addProvedFunctions(StringSet<> &Names, const std::string &Verifier,
                                const std::string &File) {
  Expected<std::string> Text = capture({Verifier, "--format=json", File});
  if (!Text)
    return Text.takeError();
  // With nothing to check there is no report, and no name is added.
  const std::optional<json::Value> Report =
      expectedToOptional(json::parse(*Text));
  const json::Object *Top = Report ? Report->getAsObject() : nullptr;
  if (const json::Array *Functions = Top ? Top->getArray("functions") : nullptr)
    for (const json::Value &Item : *Functions)
      if (const json::Object *F = Item.getAsObject();
          F && F->getString("verdict") == "proved") {
        const StringRef Symbol = F->getString("name").value_or("");
        Names.insert(Symbol);
        Names.insert(StringRef(demangle(Symbol)).split('(').first);
      }
  return Error::success();
}

Expected<int> onsoc::runRequiring(Words Command, const Words &Names,
                                  const std::string &Verifier) {
  Expected<Plan> P = planOf(Command);
  if (!P)
    return P.takeError();
  Words Flags = pluginOption("-onsoc-require=" + join(Names, ","));
  auto Execute = [&] {
    const Words Quiet = quietly(Flags);
    Command.insert(Command.begin() + 1, Quiet.begin(), Quiet.end());
    return execute(Command);
  };
  if (P->Compilations <= 1 && !P->Links)
    return Execute();

  SmallString<128> Ledger;
  if (std::error_code EC = sys::fs::createTemporaryFile("onsoc", "txt", Ledger))
    return createStringError("cannot create a temporary file: " + EC.message());
  const FileRemover Remover(Ledger);
  append_range(Flags, pluginOption("-onsoc-ledger=" + Ledger));
  if (Expected<int> Status = Execute(); !Status || *Status)
    return Status;

  StringSet<> Confined;
  if (ErrorOr<std::unique_ptr<MemoryBuffer>> Text =
          MemoryBuffer::getFile(Ledger))
    Confined.insert_range(split((*Text)->getBuffer(), '\n'));
  auto IsMissing = [&](const std::string &Name) {
    return !Confined.contains(Name);
  };
  if (P->Links && any_of(Names, IsMissing))
    if (Error E = addProvedFunctions(Confined, Verifier, P->Outputs.back()))
      return E;
  const auto Missing = find_if(Names, IsMissing);
  if (Missing == Names.end())
    return 0;
  for (const std::string &Output : P->Outputs)
    if (sys::fs::is_regular_file(Output))
      std::ignore = sys::fs::remove(Output);
  return createStringError(
      "'" + *Missing +
      "' is required to be confined, but none of the inputs confines it");
}
