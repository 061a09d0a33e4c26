//===- Backend.cpp - The second half of confinement -----------------------===//

#include "llvm_pass/Backend/Backend.h"
#include "llvm_pass/Backend/Assembler.h"
#include "llvm_pass/Backend/Attempt.h"
#include "llvm_pass/Backend/Explain.h"
#include "llvm_pass/Backend/Verification.h"
#include "llvm_pass/Diagnostics.h"
#include "llvm_pass/IR/Shield.h"
#include "llvm_pass/IR/Signature.h"
#include "llvm_pass/Options.h"
#include "llvm_pass/Target/TargetHooks.h"
#include "llvm/IR/Module.h"
#include "llvm/Target/TargetMachine.h"

using namespace llvm;
using namespace onsoc;

/// From the fastest code to the least demanding.
static ArrayRef<Strategy> strategiesFor(const Function &F) {
  constexpr unsigned Strict = Strategy::KeepOrder | Strategy::Pin;
  static constexpr Strategy General[] = {
      {},
      {Strategy::KeepOrder},
      {Strict},
      {Strict | Strategy::Thrift},
      {Strict | Strategy::Fence},
      {Strict | Strategy::Fence | Strategy::Thrift}};
  return F.hasFnAttribute(ScheduledAttribute) ? ArrayRef(General).slice(1, 2)
                                              : General;
}

/// Moves \p J on to its next strategy, if it has one.
static bool escalate(Job &J) {
  if (J.Strategies.size() == 1)
    return false;
  J.Strategies = J.Strategies.drop_front();
  return true;
}

static Job *jobNamed(MutableArrayRef<Job> Jobs, StringRef Symbol) {
  auto *Found =
      find_if(Jobs, [&](const Job &J) { return J.symbol() == Symbol; });
  return Found == Jobs.end() ? nullptr : Found;
}

namespace {

class Builder {
public:
  Builder(Module &M, TargetMachine &TM, MutableArrayRef<Job> Jobs)
      : M(M), TM(TM), Jobs(Jobs) {}

  /// Returns the very bytes that were proved, or reports why there are none.
  std::optional<MachineCode> build(CodeGenFileType Type);

private:
  bool fitsAll(bool &Retry);
  bool isProved(StringRef Object, bool &Retry);
  bool isProvedAsText(StringRef Text, bool &Retry);

  Module &M;
  TargetMachine &TM;
  MutableArrayRef<Job> Jobs;
};

} // namespace

bool Builder::fitsAll(bool &Retry) {
  bool AllFit = true;
  for (Job &J : Jobs) {
    if (J.Outcome.Fits)
      continue;
    if (escalate(J)) {
      Retry = true;
    } else if (isWaived(*J.F, Rule::Store) &&
               !std::exchange(J.MaySpill, true)) {
      J.Strategies = strategiesFor(*J.F).take_front();
      Retry = true;
    } else {
      explainOverflow(J, TM);
    }
    AllFit = false;
  }
  return AllFit;
}

/// What the verifier objects to may be the work of a pass that a later strategy
/// leaves out.
bool Builder::isProved(StringRef Object, bool &Retry) {
  Expected<SmallVector<Objection>> Objections = verify(Object, Jobs);
  if (!Objections) {
    report(M, Severity::Error, {}, toString(Objections.takeError()));
    return false;
  }
  for (const Objection &O : *Objections)
    if (Job *J = jobNamed(Jobs, O.Symbol))
      Retry |= escalate(*J);
  if (Objections->empty() || Retry)
    return Objections->empty();

  // Once more with line tables, for the sake of the messages.
  const MachineCode Located =
      generate(M, TM, Jobs, {CodeGenFileType::ObjectFile, /*WithLines=*/true});
  Expected<SmallVector<Objection>> Again = verify(Located.Bytes, Jobs);
  if (!Again)
    consumeError(Again.takeError());
  else if (!Again->empty())
    *Objections = *Again;
  for (const Objection &O : *Objections)
    explainObjection(M, O, jobNamed(Jobs, O.Symbol));
  return false;
}

bool Builder::isProvedAsText(StringRef Text, bool &Retry) {
  Expected<SmallString<0>> Object = assemble(Text, M, TM);
  if (Object)
    return isProved(*Object, Retry);
  report(M, Severity::Error, {}, toString(Object.takeError()));
  return false;
}

std::optional<MachineCode> Builder::build(CodeGenFileType Type) {
  const bool AsText = Type == CodeGenFileType::AssemblyFile;
  for (bool Retry = true; std::exchange(Retry, false) && !wasRefused(M);) {
    MachineCode Code =
        generate(M, TM, Jobs, {AsText ? Type : CodeGenFileType::ObjectFile});
    if (Code.HadErrors)
      break;
    if (fitsAll(Retry) && (AsText ? isProvedAsText(Code.Bytes, Retry)
                                  : isProved(Code.Bytes, Retry)))
      return Code;
  }
  return std::nullopt;
}

static void writeSplitDwarf(Module &M, const TargetMachine &TM,
                            StringRef Bytes) {
  if (Error E = writeToOutput(TM.Options.MCOptions.SplitDwarfFile,
                              [&](raw_ostream &Out) {
                                Out << Bytes;
                                return Error::success();
                              }))
    report(M, Severity::Error, {}, toString(std::move(E)));
}

bool onsoc::generateConfinedCode(Module &M, TargetMachine &TM,
                                 CodeGenFileType Type, raw_pwrite_stream &Out) {
  SmallVector<Job> Jobs;
  for (Function &F : M)
    if (isShielded(F))
      Jobs.push_back({&F, strategiesFor(F)});
  if (wasRefused(M) || Jobs.empty())
    return wasRefused(M);

  for (Job &J : Jobs) {
    unshield(*J.F);
    explainViolations(*J.F, TM);
  }
  std::optional<MachineCode> Code = Builder(M, TM, Jobs).build(Type);
  if (!Code)
    return true;
  for (const Job &J : Jobs)
    remarkOnBudget(J, TM);
  if (Type == CodeGenFileType::Null)
    return true;
  if (!Code->SplitDwarf.empty())
    writeSplitDwarf(M, TM, Code->SplitDwarf);
  Out << Code->Bytes;
  return true;
}
