//===- Induction.cpp - What holds in every round of a loop ----------------===//

#include "verifier/analysis/check/Prover.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace llvm;

namespace onsoc::verifier {

std::optional<Linear> Prover::replacePhis(
    const Linear &Term, PointId Loop, const Induction &Of,
    function_ref<std::optional<Linear>(const LoopPhi &)> Replace) {
  return Words.substitute(Term, Past[Loop].FirstNode,
                          [&](VariableId Id) -> std::optional<Linear> {
                            for (const LoopPhi &Each : Of.Phis)
                              if (Each.Id == Id)
                                return Replace(Each);
                            return std::nullopt;
                          });
}

std::optional<Linear> Prover::byRound(const Linear &Term, PointId Loop,
                                      const Induction &Of) {
  return replacePhis(Term, Loop, Of, [&](const LoopPhi &Phi) {
    return Phi.Step ? std::optional(Phi.OnEntry + Of.Round * *Phi.Step)
                    : std::nullopt;
  });
}

std::optional<Linear> Prover::inFirstRound(const Linear &Term, PointId Loop) {
  return replacePhis(Term, Loop, inductionOf(Loop),
                     [](const LoopPhi &Phi) { return Phi.OnEntry; });
}

std::optional<Linear> Prover::inNextRound(const Linear &Term, PointId Loop) {
  return replacePhis(Term, Loop, inductionOf(Loop),
                     [](const LoopPhi &Phi) { return Phi.OnBackEdge; });
}

std::optional<Linear> Prover::invariantOf(const Linear &Term, PointId Loop) {
  const std::optional<Linear> Closed = byRound(Term, Loop, inductionOf(Loop));
  if (!Closed)
    return std::nullopt;
  return Words.substitute(*Closed, Past[Loop].FirstNode,
                          [](VariableId) { return std::nullopt; });
}

/// A loop that goes on while two words differ has not passed the first round in
/// which they are equal.
std::optional<Constraint>
Prover::boundByExit(const Relation &Holds, PointId Loop, const Induction &Of) {
  if (Holds.Cond != Condition::NotEqual)
    return std::nullopt;
  const unsigned Size = Holds.A.size();
  const Linear A = Words.of(Holds.A), B = Words.of(Holds.B);
  const std::optional<Linear> Closed =
      byRound(Terms::reduce(Holds.IsAddition ? A + B : A - B, Size), Loop, Of);
  if (!Closed)
    return std::nullopt;
  const Linear Difference = Terms::reduce(*Closed, Size);
  const Wide Step = Difference.coefficientOf(Of.Round.Terms.front().first);
  if (!Step || Difference.Constant % Step)
    return std::nullopt;
  Linear Last(-Difference.Constant / Step);
  const Linear Start = Difference - Of.Round * Step;
  for (const auto &[Id, Coefficient] : Start.Terms) {
    if (Coefficient % Step || Words[Id].Age >= Past[Loop].FirstNode)
      return std::nullopt;
    Last.Terms.emplace_back(Id, -Coefficient / Step);
  }
  const Wide Period = Wide(1) << (8 * Size - countr_zero(uint64_t(Step)));
  return atMost(Of.Round, Last - Words.quotient(Last, Period) * Period);
}

/// A store that moves on in every round has stayed in one buffer, and none is
/// as large as half the address space.
std::optional<Constraint> Prover::boundByStore(const OutputStore &Stored,
                                               PointId Loop,
                                               const Induction &Of) {
  if (!Stored.Base.size() || Stored.Bytes.empty())
    return std::nullopt;
  const std::optional<Linear> Closed = byRound(Words.of(Stored.Base), Loop, Of);
  if (!Closed)
    return std::nullopt;
  const Linear Address = Terms::reduce(*Closed, WordSize);
  const Wide Step = Address.coefficientOf(Of.Round.Terms.front().first);
  if (!Step ||
      any_of((Address - Of.Round * Step).Terms, [&](const Linear::Term &Each) {
        return Words[Each.first].Age >= Past[Loop].FirstNode;
      }))
    return std::nullopt;
  return below((Of.Round - 1) * std::max(Step, -Step) + 1,
               Wide(1) << (8 * WordSize - 1));
}

void Prover::addBackEdge(PointId Loop, Induction &Of) {
  // All that the round before has computed gets variables of its own.
  DenseMap<VariableId, Linear> Renamed;
  for (const LoopPhi &Phi : Of.Phis)
    if (Phi.Step)
      Renamed[Phi.Id] = Linear::variable(Phi.Id) - *Phi.Step;
  auto AddPrevious = [&](const Linear &Before, const Linear &Now,
                         bool IsEquality) {
    const std::optional<Linear> Earlier =
        Words.substitute(Before, Past[Loop].FirstNode, [&](VariableId Id) {
          if (!Renamed.contains(Id))
            Renamed[Id] = Words.add({Variable::Kind::Free, Past[Loop].FirstNode,
                                     Words[Id].Low, Words[Id].High});
          return Renamed[Id];
        });
    if (Earlier)
      Of.IfLater.push_back({*Earlier - Now, IsEquality});
  };

  for (const LoopPhi &Phi : Of.Phis)
    if (!Phi.Step)
      AddPrevious(Phi.OnBackEdge, Linear::variable(Phi.Id), true);
  std::optional<Constraint> InBuffer;
  for (PointId At = Past[Loop].Other; At > Loop; At = dominatorOf(At)) {
    ++Work;
    if (!InBuffer && Past[At].Is == Point::Kind::Store)
      InBuffer = boundByStore(Past.storeAt(At), Loop, Of);
    if (Past[At].Is != Point::Kind::Branch)
      continue;
    const Relation &Holds = Past.relationAt(At);
    for (const Constraint &Each : Words.of(Holds))
      AddPrevious(Each.Value, 0, Each.IsEquality);
    if (const std::optional<Constraint> Bound = boundByExit(Holds, Loop, Of))
      Of.Always.push_back(*Bound);
  }
  if (InBuffer)
    Of.Always.push_back(*InBuffer);
}

bool Prover::isInvariant(const Constraint &Bound, PointId Loop) {
  const std::optional<Linear> First = inFirstRound(Bound.Value, Loop),
                              Next = inNextRound(Bound.Value, Loop);
  // Another search has usually asked for this one.
  const SaveAndRestore Outer(Now, Search());
  const SaveAndRestore EveryPath(Settled, {});
  const PointId Entry = Past[Loop].Previous;
  return First && Next && refutes(below(*First, 0), Entry, Entry) &&
         refutes(below(*Next, 0), Past[Loop].Other, Loop);
}

/// A cursor whose step varies often stops just at the limit that it is compared
/// with. Each such guess is kept if induction proves it.
void Prover::addLimits(PointId Loop, Induction &Of) {
  auto Varies = [&](Cells Word) {
    return any_of(Of.Phis, [&](const LoopPhi &Phi) {
      return !Phi.Step && Words.of(Word).coefficientOf(Phi.Id);
    });
  };
  for (PointId At = Past[Loop].Other; At > Loop; At = dominatorOf(At)) {
    if (Past[At].Is != Point::Kind::Branch)
      continue;
    Relation Guess = Past.relationAt(At);
    if (Guess.IsAddition || !(Varies(Guess.A) || Varies(Guess.B)))
      continue;
    const bool IsSigned = Guess.Cond >= Condition::Less;
    for (const Condition Order :
         {IsSigned ? Condition::LessOrEqual : Condition::BelowOrEqual,
          IsSigned ? Condition::GreaterOrEqual : Condition::AboveOrEqual}) {
      Guess.Cond = Order;
      if (const Constraint Bound = Words.of(Guess).front();
          isInvariant(Bound, Loop))
        Of.Always.push_back(Bound);
    }
  }
}

const Prover::Induction &Prover::inductionOf(PointId Loop) {
  auto [Known, IsNew] = Inductions.try_emplace(Loop);
  Induction &Of = Known->second;
  if (!IsNew)
    return Of;
  Of.Round = Words.add({Variable::Kind::Free, Past[Loop].FirstNode, 0});
  Of.IfFirst.push_back(equal(Of.Round, 0));
  Of.IfLater.push_back(below(0, Of.Round));
  for (const Word &Cells : Past.phisAt(Loop)) {
    const Linear Phi = Words.of(Cells);
    if (Phi.Terms.size() != 1 || Words[Phi.Terms.front().first].At != Loop)
      continue;
    const VariableId Id = Phi.Terms.front().first;
    const Definition &Made = *Past.definitionOf(Words[Id].Node);
    LoopPhi Each{Id, Words.of(Made.A), Words.of(Made.B), std::nullopt};
    const Linear Step = Terms::reduce(Each.OnBackEdge - Phi, Cells.size());
    if (Step.isConstant()) {
      Each.Step = Step.Constant;
      Of.Always.push_back(equal(Phi, Each.OnEntry + Of.Round * Step.Constant));
    } else {
      Of.IfFirst.push_back(equal(Phi, Each.OnEntry));
    }
    // The stride of an induction variable follows from its step.
    for (const Constraint &InRange : Words.rangeOf(Cells))
      if (!Each.Step || !InRange.IsEquality)
        Of.Always.push_back(InRange);
    Of.Phis.push_back(std::move(Each));
  }
  addBackEdge(Loop, Of);
  addLimits(Loop, Of);
  return Of;
}

} // namespace onsoc::verifier
