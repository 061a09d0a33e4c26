//===- Depth.cpp - How much stack a wrapper must provide ------------------===//

#include "llvm_pass/Backend/Depth.h"
#include "llvm_pass/IR/Overflow.h"
#include "llvm_pass/IR/SealRoutine.h"
#include "llvm_pass/Options.h"
#include "llvm_pass/Seal/Seal.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/IR/Constants.h"
#include "llvm/Support/Error.h"

using namespace llvm;
using namespace onsoc;

static Error
fault(const Job &Of, const Twine &What,
      StringRef Effect = "the stack that it needs has no known limit") {
  return createStringError(Effect + ": '" + demangle(sourceNameOf(*Of.F)) +
                           "' " + What);
}

namespace {

class DepthFinder {
public:
  explicit DepthFinder(const JobMap &Jobs) : Jobs(Jobs) {}

  /// The most stack that a call from \p Caller to a copy may use.
  Expected<uint64_t> belowCalls(const Job &Caller);

private:
  Expected<uint64_t> depthOf(const Job &J);

  const JobMap &Jobs;
  /// None while the function's own callees are being measured.
  DenseMap<const Job *, std::optional<uint64_t>> Depths;
};

} // namespace

static Error checkCallToOtherCode(const Job &Caller, StringRef Callee) {
  if (isWrapper(*Caller.F) || Callee.starts_with(SealPrefix))
    return Error::success();
  const std::string Call = Callee.empty() ? "makes a call through a pointer"
                                          : "calls '" + demangle(Callee) + "'";
  constexpr StringLiteral Remedy =
      "; define the callee in this file, or link with -flto";
  if (overflowMode() != OverflowMode::Wiped)
    return fault(Caller,
                 Call + ", whose use of the stack is not known" + Remedy);
  // The verifier cannot tell such arguments from spills.
  if (is_contained(Caller.StackCalls, Callee))
    return fault(Caller, Call + " with arguments on the stack" + Remedy,
                 "other code may get one of them");
  return Error::success();
}

Expected<uint64_t> DepthFinder::belowCalls(const Job &Caller) {
  uint64_t Most = 0;
  for (const std::string &Name : Caller.Frame.Callees) {
    const Job *Callee = Jobs.lookup(Name);
    if (Callee && !isWrapper(*Callee->F)) {
      Expected<uint64_t> Depth = depthOf(*Callee);
      if (!Depth)
        return Depth;
      Most = std::max(Most, *Depth);
    } else if (Error Fault = checkCallToOtherCode(Caller, Name)) {
      return Fault;
    }
  }
  return Most;
}

Expected<uint64_t> DepthFinder::depthOf(const Job &J) {
  if (const auto [Known, IsNew] = Depths.try_emplace(&J); !IsNew) {
    if (Known->second)
      return *Known->second;
    return fault(J, "is recursive");
  }
  if (!J.Frame.Bytes)
    return fault(J, "has a local whose size is not constant");
  Expected<uint64_t> Below = belowCalls(J);
  if (!Below)
    return Below;
  return *(Depths[&J] = *J.Frame.Bytes + *Below);
}

static void setDepth(Module &Compiled, const Function &Wrapper,
                     uint64_t Depth) {
  GlobalVariable *Constant = Compiled.getNamedGlobal(
      Wrapper.getFnAttribute(DepthAttribute).getValueAsString());
  Constant->setInitializer(ConstantInt::get(Constant->getValueType(), Depth));
}

void onsoc::setDepths(Module &Compiled, const JobMap &Jobs) {
  const bool Seals = Compiled.getNamedAlias(SealDistance);
  // A call to a seal routine may push its return address.
  const uint64_t Extra = Seals ? Compiled.getDataLayout().getPointerSize() : 0;
  uint64_t Deepest = DepthUnit;
  for (const Function &F : make_filter_range(Compiled, isWrapper)) {
    Job *J = Jobs.lookup(F.getName());
    if (!J)
      continue;
    Expected<uint64_t> Below = DepthFinder(Jobs).belowCalls(*J);
    if (!Below) {
      J->DepthError = toString(Below.takeError());
      continue;
    }
    J->Depth =
        alignTo(std::max<uint64_t>(*Below + J->Frame.ArgumentBytes + Extra, 1),
                DepthUnit);
    Deepest = std::max(Deepest, J->Depth);
    setDepth(Compiled, F, J->Depth);
  }
  if (!Seals)
    return;
  // The wrappers share the routines, and so the distance.
  setSealDistance(Compiled, Deepest);
  for (const Function &F : make_filter_range(Compiled, isWrapper))
    if (Jobs.contains(F.getName()))
      setDepth(Compiled, F, Deepest);
}
