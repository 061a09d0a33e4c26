//===- Assembler.cpp - From assembly text to an object --------------------===//

#include "llvm_pass/Backend/Assembler.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/Module.h"
#include "llvm/MC/MCAsmBackend.h"
#include "llvm/MC/MCCodeEmitter.h"
#include "llvm/MC/MCContext.h"
#include "llvm/MC/MCObjectFileInfo.h"
#include "llvm/MC/MCObjectWriter.h"
#include "llvm/MC/MCParser/MCAsmParser.h"
#include "llvm/MC/MCParser/MCTargetAsmParser.h"
#include "llvm/MC/MCStreamer.h"
#include "llvm/MC/MCSubtargetInfo.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Support/SourceMgr.h"
#include "llvm/Target/TargetMachine.h"

using namespace llvm;
using namespace onsoc;

/// The text does not say which extensions a function has enabled for itself.
static std::string featuresOf(const Module &M, const TargetMachine &TM) {
  SetVector<StringRef> Features;
  Features.insert_range(split(TM.getTargetFeatureString(), ','));
  for (const Function &F : M)
    for (StringRef Feature :
         split(F.getFnAttribute("target-features").getValueAsString(), ','))
      if (Feature.starts_with("+") && Feature != "+thumb-mode")
        Features.insert(Feature);
  Features.remove("");
  return join(Features, ",");
}

Expected<SmallString<0>> onsoc::assemble(StringRef Text, const Module &M,
                                         const TargetMachine &TM) {
  const Target &T = TM.getTarget();
  const Triple &Platform = TM.getTargetTriple();
  MCTargetOptions Options = TM.Options.MCOptions;
  // Whoever assembles the text for use gets the warnings.
  Options.MCNoWarn = true;
  const std::unique_ptr<MCSubtargetInfo> Subtarget(
      T.createMCSubtargetInfo(Platform, TM.getTargetCPU(), featuresOf(M, TM)));

  std::string Complaint;
  SourceMgr Sources;
  Sources.AddNewSourceBuffer(MemoryBuffer::getMemBufferCopy(Text), SMLoc());
  Sources.setIncludeDirs(Options.IASSearchPaths);
  Sources.setDiagHandler(
      [](const SMDiagnostic &Said, void *Into) {
        if (auto &First = *static_cast<std::string *>(Into); First.empty())
          First =
              (Said.getMessage() + ": " + Said.getLineContents().trim()).str();
      },
      &Complaint);
  MCContext Context(Platform, TM.getMCAsmInfo(), TM.getMCRegisterInfo(),
                    Subtarget.get(), &Sources, &Options);
  Context.setDiagnosticHandler([&](const SMDiagnostic &Said, auto &&...) {
    Sources.PrintMessage(nulls(), Said);
  });
  const std::unique_ptr<MCObjectFileInfo> Sections(
      T.createMCObjectFileInfo(Context, TM.isPositionIndependent()));
  Context.setObjectFileInfo(Sections.get());

  SmallString<0> Object;
  raw_svector_ostream Out(Object);
  std::unique_ptr<MCAsmBackend> Backend(
      T.createMCAsmBackend(*Subtarget, *TM.getMCRegisterInfo(), Options));
  std::unique_ptr<MCObjectWriter> Writer = Backend->createObjectWriter(Out);
  const std::unique_ptr<MCStreamer> Streamer(T.createMCObjectStreamer(
      Platform, Context, std::move(Backend), std::move(Writer),
      std::unique_ptr<MCCodeEmitter>(
          T.createMCCodeEmitter(*TM.getMCInstrInfo(), Context)),
      *Subtarget));
  const std::unique_ptr<MCAsmParser> Parser(
      createMCAsmParser(Sources, Context, *Streamer, *TM.getMCAsmInfo()));
  const std::unique_ptr<MCTargetAsmParser> Instructions(
      T.createMCAsmParser(*Subtarget, *Parser, *TM.getMCInstrInfo(), Options));
  Parser->setTargetParser(*Instructions);
  if (Parser->Run(/*NoInitialTextSection=*/false))
    return createStringError("cannot assemble the output to verify it: " +
                             Complaint);
  return Object;
}
