//===- Verification.cpp - Running onsoc-verify ----------------------------===//

#include "llvm_pass/Backend/Verification.h"
#include "llvm_pass/MemoryFile.h"
#include "llvm_pass/Options.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Program.h"
#include <dlfcn.h>

using namespace llvm;
using namespace onsoc;

/// PREFIX/bin/onsoc-verify, given that this is PREFIX/lib/onsoc/PLUGIN.
static std::string verifierPath() {
  Dl_info Plugin{};
  dladdr(reinterpret_cast<void *>(&verifierPath), &Plugin);
  SmallString<128> Path(sys::path::parent_path(Plugin.dli_fname));
  sys::path::append(Path, "..", "..", "bin", "onsoc-verify");
  return Path.str().str();
}

static Expected<json::Value> runVerifier(StringRef Object, ArrayRef<Job> Jobs) {
  Expected<MemoryFile> Input = MemoryFile::create(Object);
  if (!Input)
    return Input.takeError();
  Expected<MemoryFile> Report = MemoryFile::create();
  if (!Report)
    return Report.takeError();
  SmallVector<std::string> Words = {verifierPath(), "--format=json"};
  if (compilingForKernel())
    Words.push_back("--kernel");
  if (heedsTiming())
    Words.push_back("--rule=timing");
  if (overflowMode() == OverflowMode::Wiped)
    Words.push_back("--allow=wiped-store");
  for (const Job &J : Jobs)
    if (hasRecords(*J.F))
      for (Rule R : waiversOf(*J.F))
        Words.push_back(("--allow=" + spell(R) + ":" + J.symbol()).str());
  Words.push_back(Input->path());

  std::string Failure;
  const int Status = sys::ExecuteAndWait(
      Words[0], to_vector_of<StringRef>(Words), std::nullopt,
      {std::nullopt, Report->path(), std::nullopt}, 0, 0, &Failure);
  if (!is_contained({0, 1, 3}, Status))
    return createStringError(
        "cannot verify the object: " + Words[0] + ": " +
        (Failure.empty() ? "exit status " + std::to_string(Status) : Failure));
  Expected<std::string> Text = Report->read();
  if (!Text)
    return Text.takeError();
  return json::parse(*Text);
}

static SmallVector<std::string, 0> sourcesOf(const json::Array *Sites) {
  SmallVector<std::string, 0> Sources;
  if (Sites)
    for (const json::Value &Each : *Sites)
      if (const json::Object *Site = Each.getAsObject())
        Sources.emplace_back(Site->getString("source").value_or(""));
  return Sources;
}

static Objection objectionTo(const json::Object &Function, StringRef Symbol) {
  Objection O{Symbol.str(), "", "", ""};
  for (StringRef List : {"findings", "unknown"}) {
    const json::Array *Items = Function.getArray(List);
    const json::Object *First =
        Items && !Items->empty() ? Items->front().getAsObject() : nullptr;
    if (!First)
      continue;
    O.Rule = First->getString("rule").value_or("");
    O.Detail = First->getString(O.Rule.empty() ? "reason" : "instruction")
                   .value_or("");
    if (const json::Array *Registers = First->getArray("registers"))
      for (const json::Value &Register : *Registers)
        O.Detail +=
            (&Register == Registers->data() ? "; the secret is in " : ", ") +
            Register.getAsString().value_or("").str();
    O.Source = First->getString("source").value_or("");
    O.Origin = First->getString("origin").value_or("");
    O.Path = sourcesOf(First->getArray("path"));
    O.Callers = sourcesOf(First->getArray("callers"));
    break;
  }
  return O;
}

Expected<SmallVector<Objection>> onsoc::verify(StringRef Object,
                                               ArrayRef<Job> Jobs) {
  Expected<json::Value> Report = runVerifier(Object, Jobs);
  if (!Report)
    return Report.takeError();
  const json::Object *Top = Report->getAsObject();
  const json::Array *Functions = Top ? Top->getArray("functions") : nullptr;
  if (!Functions)
    return createStringError("cannot read the report of onsoc-verify");

  SmallVector<Objection> Objections;
  StringSet<> Checked;
  for (const json::Value &Item : *Functions)
    if (const json::Object *Function = Item.getAsObject()) {
      const StringRef Symbol = Function->getString("name").value_or("");
      Checked.insert(Symbol);
      if (Function->getString("verdict") != "proved")
        Objections.push_back(objectionTo(*Function, Symbol));
    }
  for (const Job &J : Jobs)
    if (hasRecords(*J.F) && !J.IsRefused && !Checked.contains(J.symbol()))
      return createStringError("onsoc-verify did not check '" + J.symbol() +
                               "'");
  return Objections;
}
