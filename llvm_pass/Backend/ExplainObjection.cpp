//===- ExplainObjection.cpp - The verifier's findings, in the source ------===//
//
// Code that overflows is not analysed before it is compiled, so this is all
// that is said about it. The verifier gives positions, and the IR at those
// positions gives names.
//
//===----------------------------------------------------------------------===//

#include "llvm_pass/Analysis/Secrecy.h"
#include "llvm_pass/Backend/Explain.h"
#include "llvm_pass/Backend/Wording.h"
#include "llvm_pass/IR/Marker.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/Path.h"

using namespace llvm;
using namespace onsoc;

static std::optional<SourcePosition> parsePosition(StringRef Text) {
  auto [FileAndLine, Column] = Text.rsplit(':');
  auto [File, Line] = FileAndLine.rsplit(':');
  SourcePosition Where{File.str()};
  if (Line.getAsInteger(10, Where.Line) ||
      Column.getAsInteger(10, Where.Column) || !Where.Line)
    return std::nullopt;
  return Where;
}

static SmallVector<const Instruction *> codeAt(const Module &M,
                                               const SourcePosition &Where) {
  SmallVector<const Instruction *> Found;
  for (const Function &F : M)
    for (const Instruction &I : instructions(F))
      if (const DILocation *Loc = I.getDebugLoc();
          Loc && Loc->getLine() == Where.Line &&
          Loc->getColumn() == Where.Column &&
          sys::path::filename(Loc->getFilename()) ==
              sys::path::filename(Where.File))
        Found.push_back(&I);
  return Found;
}

/// Names the last field that the secret was read from on its way.
static void noteField(Module &M, const Objection &O) {
  for (const std::string &Step : reverse(O.Path))
    if (const std::optional<SourcePosition> Where = parsePosition(Step);
        Where && Step != O.Source)
      for (const Instruction *I : codeAt(M, *Where))
        if (isa<LoadInst>(I) && !fieldOf(*I).empty())
          return report(M, Severity::Note, *Where,
                        "the field '" + fieldOf(*I) + "' is secret here");
}

/// As the verifier says it, with the name of the parameter.
static std::string originOf(const Objection &O, const Function &F) {
  StringRef Rest = StringRef(O.Origin).split("argument ").second;
  if (unsigned Position = 0; !Rest.consumeInteger(10, Position))
    for (auto [A, Own] : zip(F.args(), sourcePositionsOf(F)))
      if (Own == Position && !nameOf(&A).empty())
        return nameOf(&A) + ", " + O.Origin;
  return O.Origin;
}

static std::string remedyFor(const Objection &O, const Instruction &At) {
  // A helper's parameter may lead to a local of its caller.
  if (O.Rule == "store" && isa<StoreInst>(At) && !fieldOf(At).empty() &&
      isAnnotated(*At.getFunction()) &&
      isa<Argument>(objectBehind(getLoadStorePointerOperand(&At))))
    return stateAdvice(fieldOf(At));
  return isRealCall(At) && (O.Rule.empty() || O.Rule == "call")
             ? linkingAdvice(cast<CallBase>(At))
             : "";
}

void onsoc::explainObjection(Module &M, const Objection &O, const Job *J) {
  const StringRef Fault =
      StringSwitch<StringRef>(O.Rule)
          .Case("store", "the code for this stores a secret to memory")
          .Case("address", "in the code for this, a secret decides an address")
          .Case("branch", "in the code for this, a secret decides a branch")
          .Case("timing", "the time that this takes depends on a secret")
          .Case("call", "a secret is in a register when this calls other code")
          .Case("residue", "a secret is left in a register on return")
          .Case("interrupts",
                "a secret is in a register while interrupts may be on")
          .Case("scratch", "an output is used as working space; keep the "
                           "intermediate value in a local")
          .Default("the code for this cannot be proved");
  const SourcePosition Function = J ? positionOf(*J->F) : SourcePosition{};
  report(M, Severity::Error, parsePosition(O.Source).value_or(Function),
         Fault + (O.Rule.empty() ? "" : " [" + O.Rule + "]"));
  report(M, Severity::Note, Function,
         "onsoc-verify does not prove " + (J ? quoted(*J->F) : O.Symbol) +
             ": " + O.Detail);
  for (const std::string &Caller : O.Callers)
    if (const std::optional<SourcePosition> Call = parsePosition(Caller))
      report(M, Severity::Note, *Call, "in the call here");
  if (J && !O.Origin.empty())
    report(
        M, Severity::Note,
        parsePosition(O.Path.empty() ? "" : O.Path.front()).value_or(Function),
        "the secret comes from " + originOf(O, *J->F));
  if (O.Rule == "branch" || O.Rule == "address")
    noteField(M, O);
  if (const std::optional<SourcePosition> Where = parsePosition(O.Source))
    for (const Instruction *I : codeAt(M, *Where))
      if (const std::string Remedy = remedyFor(O, *I); !Remedy.empty())
        return report(M, Severity::Note, *Where, Remedy);
}
