//===- ExplainBudget.cpp - What takes up the registers --------------------===//

#include "llvm_pass/Analysis/SecretLiveness.h"
#include "llvm_pass/Backend/Explain.h"
#include "llvm_pass/Backend/Split.h"
#include "llvm_pass/Backend/Wording.h"
#include "llvm_pass/IR/Marker.h"
#include "llvm_pass/Lower/Passes.h"
#include "llvm_pass/Options.h"
#include "llvm_pass/Target/TargetHooks.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/FormatVariadic.h"
#include <map>

using namespace llvm;
using namespace onsoc;

/// Smaller variables than the largest few are summed up in one note.
static constexpr size_t MostNamedVariables = 8;
/// How many values are searched for the name that an optimiser has dropped.
static constexpr size_t MostAliases = 16;

namespace {

/// A variable, and how much of it is live.
struct Share {
  std::string Subject;
  SourcePosition Where;
  unsigned Bytes = 0;
};

} // namespace

/// Whether \p V only passes on, converts or chooses among its operands.
static bool isCopy(const Value &V) {
  return isa<PHINode, SelectInst, CastInst, FreezeInst, ExtractElementInst>(
             V) ||
         markerOf(V);
}

/// The variable that \p Live is part of, or a copy of.
static std::optional<Share> holderOf(const Value &Live, const Function &F,
                                     const Secrecy &S) {
  SmallSetVector<const Value *, MostAliases> Aliases;
  Aliases.insert(&Live);
  for (size_t Next = 0; Next < std::min(Aliases.size(), MostAliases); ++Next) {
    const Value *V = Aliases[Next];
    if (!S.isSecret(V))
      continue;
    if (const std::optional<Variable> Named = Variable::of(*V))
      return Share{("'" + Named->Name + "'").str(), declarationOf(*Named, F)};
    if (isa<Argument>(V) && !nameOf(V).empty())
      return Share{nameOf(V), positionOf(F)};
    if (const auto *Load = dyn_cast<LoadInst>(V))
      if (const std::string Source =
              nameOf(S.factsOf(Load->getPointerOperand()).Base);
          !Source.empty())
        return Share{"what is read from " + Source, positionOf(F)};
    if (isCopy(*V))
      Aliases.insert_range(cast<User>(V)->operand_values());
    for (const User *U : V->users())
      if (isCopy(*U))
        Aliases.insert(U);
  }
  return std::nullopt;
}

/// The variables that are live at the peak, the largest first.
static SmallVector<Share, 0> sharesAtPeak(const Job &J,
                                          const TargetMachine &TM) {
  // Lowering shortens many lives, so this repeats that of the last attempt.
  const std::unique_ptr<Module> Copy = splitOff(*J.F->getParent(), {J.F}, {});
  Function &F = *Copy->getFunction(J.F->getName());
  F.addFnAttr(StrategyAttribute, J.Strategies.front().str());
  lower(F, *TargetHooks::create(F, TM));

  const Secrecy S(F);
  std::map<std::tuple<std::string, unsigned, std::string>, Share> Holders;
  for (auto [Live, Bytes] : SecretLiveness(F, S).liveAtPeak())
    if (const std::optional<Share> Holder = holderOf(*Live, F, S))
      Holders
          .try_emplace(
              {Holder->Where.File, Holder->Where.Line, Holder->Subject},
              *Holder)
          .first->second.Bytes += Bytes;
  SmallVector<Share, 0> Shares(make_second_range(Holders));
  sort(Shares, [](const Share &A, const Share &B) {
    return std::tie(B.Bytes, A.Subject, A.Where.Line) <
           std::tie(A.Bytes, B.Subject, B.Where.Line);
  });
  return Shares;
}

static std::string shortageOf(unsigned LiveBytes, const TargetHooks &T) {
  if (LiveBytes > registerBytes(T))
    return formatv("{0} bytes are live at once, and {1}", LiveBytes,
                   budgetOf(T));
  return formatv("{0} bytes are live at once, and with addresses, temporaries "
                 "and partly filled registers they need more than the {1} "
                 "there are ({2} in general registers, {3} in vector "
                 "registers)",
                 LiveBytes, registerBytes(T), T.generalBytes(),
                 T.vectorBytes());
}

void onsoc::explainOverflow(const Job &J, const TargetMachine &TM) {
  Function &F = *J.F;
  Module &M = *F.getParent();
  const SmallVector<Share, 0> Shares = sharesAtPeak(J, TM);
  report(M, Severity::Error, positionOf(F),
         "the secrets of " + quoted(F) + " do not fit in registers: " +
             shortageOf(J.LiveBytes, *TargetHooks::create(F, TM)) + " [store]");
  unsigned Named = 0;
  for (const Share &Each : ArrayRef(Shares).take_front(MostNamedVariables)) {
    report(M, Severity::Note, Each.Where,
           Each.Subject + " takes " + Twine(Each.Bytes) + " of those bytes");
    Named += Each.Bytes;
  }
  if (Named && Named < J.LiveBytes)
    report(M, Severity::Note, positionOf(F),
           Twine(Shares.size() > MostNamedVariables ? "smaller variables and "
                                                    : "") +
               "intermediate values take the other " +
               Twine(J.LiveBytes - Named));
  if (J.Outcome.Overflow)
    report(M, Severity::Note, positionOf(J.Outcome.Overflow.get(), F),
           "the registers run out here");
  if (const std::string Advice = overflowAdvice(F); !Advice.empty())
    report(M, Severity::Note, positionOf(F), Advice);
}

void onsoc::remarkOnBudget(const Job &J, const TargetMachine &TM) {
  const Function &F = *J.F;
  OptimizationRemark Remark("onsoc", "Confined", &F);
  if (!Remark.isEnabled() && !F.getContext().getLLVMRemarkStreamer())
    return;
  using Field = DiagnosticInfoOptimizationBase::Argument;
  Remark << "confined " << quoted(F) << ": ";
  if (J.Depth)
    Remark << "it overflows by " << Field("OverflowBytes", J.Depth) << " bytes";
  else
    Remark << Field("LiveBytes", J.LiveBytes)
           << " bytes of secrets are live at once, and "
           << budgetOf(*TargetHooks::create(F, TM));
  if (J.Outcome.Bytes)
    Remark << "; " << Field("ParkedBytes", J.Outcome.Bytes)
           << " bytes are parked in "
           << Field("ParkingRegisters", J.Outcome.Registers)
           << " vector registers";
  F.getContext().diagnose(Remark);
}
