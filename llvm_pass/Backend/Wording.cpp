//===- Wording.cpp - Phrases that several errors share --------------------===//

#include "llvm_pass/Backend/Wording.h"
#include "llvm_pass/IR/Marker.h"
#include "llvm_pass/IR/Overflow.h"
#include "llvm_pass/IR/Signature.h"
#include "llvm_pass/Options.h"
#include "llvm_pass/Target/TargetHooks.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/IR/GlobalVariable.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;
using namespace onsoc;

std::string onsoc::nameOf(const Value *V) {
  if (isa_and_present<AllocaInst>(V))
    if (const std::optional<Variable> Local = Variable::of(*V))
      return ("'" + Local->Name + "'").str();
  StringRef Name;
  if (V && markerOf(*V))
    Name = noteOf(*cast<CallInst>(V));
  else if (isa_and_present<Argument, AllocaInst, GlobalVariable>(V))
    Name = V->getName();
  // LLVM adds suffixes such as ".coerce0" and ".i12".
  Name = isa_and_present<GlobalVariable>(V) ? Name : Name.split('.').first;
  return Name.empty() ? "" : "'" + demangle(Name) + "'";
}

SourcePosition onsoc::declarationOf(const Variable &V, const Function &F) {
  return V.File.empty() ? positionOf(F)
                        : SourcePosition{V.File.str(), V.Line, V.Column};
}

unsigned onsoc::registerBytes(const TargetHooks &T) {
  return T.generalBytes() + T.vectorBytes();
}

std::string onsoc::budgetOf(const TargetHooks &T) {
  return formatv(
      "{0} are available ({1} in general registers, {2} in vector registers)",
      registerBytes(T), T.generalBytes(), T.vectorBytes());
}

std::string onsoc::calleeOf(const Value &Call) {
  const Function *Callee = cast<CallBase>(Call).getCalledFunction();
  return Callee ? quoted(*Callee) : "a function pointer";
}

std::string onsoc::overflowAdvice(const Function &F) {
  if (F.hasFnAttribute(ScheduledAttribute))
    return "";
  if (overflowMode() == OverflowMode::Refuse)
    return "-fonsoc-overflow=onchip keeps what cannot be in registers in "
           "on-chip memory; -fonsoc-overflow=sealed encrypts it on the stack; "
           "-fonsoc-overflow=wiped keeps it there in the clear, and erases it";
  const StringRef Why = F.getFnAttribute(ObstacleAttribute).getValueAsString();
  return Why.empty() ? "" : quoted(F) + " cannot overflow, since " + Why.str();
}

std::string onsoc::stateAdvice(StringRef Field) {
  return formatv("if '{0}' is state that its owner keeps in DRAM between "
                 "calls, say so with ONSOC_STATE_FIELD",
                 Field);
}

/// Whether the code of what \p Call calls could be had by linking first.
static bool isInAnotherFile(const CallBase &Call) {
  const Module &M = *Call.getModule();
  // Clang sets this flag on all that it compiles with -flto.
  if (M.getModuleFlag("EnableSplitLTOUnit") || Call.isInlineAsm() ||
      Call.getFunctionType()->isVarArg())
    return false;
  const Function *Callee = Call.getCalledFunction();
  LibFunc Standard = NotLibFunc;
  return !Callee || (Callee->isDeclaration() && !Callee->isIntrinsic() &&
                     !Callee->getName().starts_with("onsoc.") &&
                     !TargetLibraryInfoImpl(M.getTargetTriple())
                          .getLibFunc(*Callee, Standard));
}

std::string onsoc::linkingAdvice(const CallBase &Call) {
  if (!isInAnotherFile(Call))
    return "";
  return Call.getCalledFunction()
             ? calleeOf(Call) + " is not defined in this file; -flto confines "
                                "it too, if onsoc-cc compiles and links both"
             : "-flto confines a call through a pointer, if all its targets "
               "are in the link";
}
