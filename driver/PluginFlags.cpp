//===- PluginFlags.cpp - What onsoc-cc adds to Clang's flags --------------===//

#include "driver/PluginFlags.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/xxhash.h"

using namespace llvm;
using namespace onsoc;

Words onsoc::pluginOption(const Twine &Option) {
  return {"-Xclang", "-mllvm", "-Xclang", Option.str()};
}

Words onsoc::quietly(Words Flags) {
  Flags.insert(Flags.begin(), "--start-no-unused-arguments");
  Flags.emplace_back("--end-no-unused-arguments");
  return Flags;
}

static std::string defineString(StringRef Macro, StringRef Text) {
  std::string Flag;
  raw_string_ostream Out(Flag);
  Out << "-D" << Macro << "=\"";
  Out.write_escaped(Text) << '"';
  return Flag;
}

/// What inputs.h puts in the output of -E.
static Expected<Words> lineMarkerFlags(const CommandLine &Line,
                                       const Toolchain &Tools) {
  Words Flags = {defineString("ONSOC_PLUGIN_", Tools.plugin()),
                 defineString("ONSOC_VERIFIER_", Tools.verifier())};
  Words Paths = {Tools.plugin(), Tools.verifier()};
  if (!Line.Policy.empty()) {
    Flags.push_back(defineString("ONSOC_POLICY_", Line.Policy));
    Paths.push_back(Line.Policy);
  }
  std::string Hashes;
  for (const std::string &Path : Paths) {
    auto File = MemoryBuffer::getFile(Path, /*IsText=*/false,
                                      /*RequiresNullTerminator=*/false);
    if (!File)
      return createFileError(Path, File.getError());
    Hashes += " " + utohexstr(xxh3_64bits((*File)->getBuffer()));
  }
  Flags.push_back(defineString("ONSOC_HASHES_", "<onsoc" + Hashes + ">"));
  return Flags;
}

Expected<Words> onsoc::pluginFlags(const CommandLine &Line,
                                   const Toolchain &Tools) {
  Words Flags = {"-fplugin=" + Tools.plugin(),
                 "-fpass-plugin=" + Tools.plugin()};
  append_values(Flags, "-isystem", Tools.headers());
  append_values(Flags, "-imacros", Tools.inputsHeader());
  // For the names of variables in errors.
  Flags.emplace_back("-fno-discard-value-names");

  if (Line.OnlyPreprocesses) {
    Expected<Words> Markers = lineMarkerFlags(Line, Tools);
    if (!Markers)
      return Markers.takeError();
    append_range(Flags, *Markers);
  }
  for (const std::string &Rule : Line.Allowed)
    append_range(Flags, pluginOption("-onsoc-allow=" + Rule));
  if (Line.Overflow != "refuse")
    append_range(Flags, pluginOption("-onsoc-overflow=" + Line.Overflow));
  if (Line.IsKernel)
    append_range(Flags, pluginOption("-onsoc-kernel"));
  if (Line.HeedsTiming)
    append_range(Flags, pluginOption("-onsoc-timing"));
  if (!Line.Policy.empty()) {
    append_range(Flags, pluginOption("-onsoc-policy=" + Line.Policy));
    append_values(Flags, "-Xclang", "-fdepfile-entry=" + Line.Policy);
  }
  if (Line.UsesLto && !Line.OptimisesEarly)
    append_range(Flags, pluginOption("-onsoc-defer"));
  if (Line.Overflow != "refuse" || Line.IsKernel || Line.HeedsTiming)
    append_range(
        Flags, pluginOption("-onsoc-promise=-fonsoc-overflow=" + Line.Overflow +
                            (Line.IsKernel ? " -fonsoc-kernel" : "") +
                            (Line.HeedsTiming ? " -fonsoc-rule=timing" : "")));
  return quietly(Flags);
}
