//===- Prover.cpp - What holds on every path to a point -------------------===//

#include "verifier/analysis/check/Prover.h"
#include "llvm/ADT/BitVector.h"
#include "llvm/Support/xxhash.h"

using namespace llvm;

namespace onsoc::verifier {

/// What one search may cost, and how many assumptions it may use at once.
static constexpr uint64_t MaxWork = 60'000;
static constexpr size_t MaxConnected = 40, MaxAssumed = 200;

PointId Prover::dominatorOf(PointId At) {
  if (Past[At].Is != Point::Kind::Join)
    return Past[At].Previous;
  if (auto Known = Dominators.find(At); Known != Dominators.end())
    return Known->second;
  PointId A = Past[At].Previous, B = Past[At].Other;
  for (; A != B; ++Work) {
    PointId &Later = A > B ? A : B;
    Later = dominatorOf(Later);
  }
  return Dominators[At] = A;
}

bool Prover::leadsFrom(PointId Earlier, PointId At) {
  for (; At > Earlier && Past[At].Is != Point::Kind::Join; ++Work)
    At = Past[At].Previous;
  if (At <= Earlier)
    return At == Earlier;
  if (auto Known = Now.LeadsFromThrough.find(At);
      Known != Now.LeadsFromThrough.end())
    return Known->second;
  ++Work;
  const bool Leads = leadsFrom(Earlier, Past[At].Previous) ||
                     leadsFrom(Earlier, Past[At].Other);
  return Now.LeadsFromThrough[At] = Leads;
}

void Prover::addSupport(const Linear &Term,
                        SmallVectorImpl<VariableId> &Into) const {
  for (const VariableId Id : make_first_range(Term.Terms))
    if (Words[Id].Is == Variable::Kind::Quotient)
      addSupport(Words[Id].A, Into);
    else if (!is_contained(Into, Id))
      Into.push_back(Id);
}

ArrayRef<Constraint> Prover::shownBy(PointId Branch) {
  const auto [Known, IsNew] = Branches.try_emplace(Branch);
  if (IsNew)
    Known->second = Words.of(Past.relationAt(Branch));
  return Known->second;
}

/// The same in every run, as LLVM's hash_combine() need not be.
static size_t hashOf(const Constraint &Holds) {
  SmallVector<Wide, 16> Parts = {Holds.IsEquality, Holds.Value.Constant};
  for (const auto &[Id, Coefficient] : Holds.Value.Terms)
    append_values(Parts, Id, Coefficient);
  return xxh3_64bits(ArrayRef(reinterpret_cast<const uint8_t *>(Parts.data()),
                              Parts.size_in_bytes()));
}

void Prover::assume(const Constraint &Holds) {
  Now.Assumed.push_back({Holds, {}, hashOf(Holds)});
  addSupport(Holds.Value, Now.Assumed.back().Support);
}

SmallVector<unsigned> Prover::connectedTo(unsigned First, unsigned Last) const {
  SmallVector<unsigned> Chosen;
  SmallVector<bool> IsChosen(Now.Assumed.size());
  BitVector Support(Words.size());
  auto Choose = [&](unsigned Index) {
    Chosen.push_back(Index);
    IsChosen[Index] = true;
    for (const VariableId Id : Now.Assumed[Index].Support)
      Support.set(Id);
  };
  for (unsigned Index = First; Index < Last; ++Index)
    Choose(Index);
  for (size_t Before = 0; Before != Chosen.size();) {
    Before = Chosen.size();
    for (auto [Index, Each] : enumerate(Now.Assumed))
      if (!IsChosen[Index] && Chosen.size() < MaxConnected &&
          (Each.Support.empty() || any_of(Each.Support, [&](VariableId Id) {
             return Support.test(Id);
           })))
        Choose(Index);
  }
  return Chosen;
}

std::vector<Constraint> Prover::systemOf(ArrayRef<unsigned> Chosen) const {
  std::vector<Constraint> System;
  for (const unsigned Index : Chosen)
    System.push_back(Now.Assumed[Index].Holds);
  // Each variable brings its bounds and its definition, and so maybe others.
  SmallDenseSet<VariableId, 16> Seen;
  for (size_t Next = 0; Next < System.size(); ++Next)
    for (size_t Term = 0; Term < System[Next].Value.Terms.size(); ++Term) {
      const VariableId Id = System[Next].Value.Terms[Term].first;
      if (!Seen.insert(Id).second)
        continue;
      const Variable &Of = Words[Id];
      const Linear Own = Linear::variable(Id);
      if (Of.Is == Variable::Kind::Quotient) {
        System.push_back(atMost(Own * Of.Divisor, Of.A));
        System.push_back(below(Of.A, (Own + 1) * Of.Divisor));
        continue;
      }
      if (Of.Low != -Variable::Unbounded)
        System.push_back(atMost(Of.Low, Own));
      if (Of.High != Variable::Unbounded)
        System.push_back(atMost(Own, Of.High));
    }
  return System;
}

bool Prover::isContradictory(ArrayRef<unsigned> Chosen) {
  size_t Hash = 0;
  for (const unsigned Index : Chosen)
    Hash += Now.Assumed[Index].Hash;
  // It counts again, or a search would go on for longer instead of ending
  // sooner.
  if (const auto Known = Unrefuted.find(Hash); Known != Unrefuted.end()) {
    Work += Known->second;
    return false;
  }
  const uint64_t Before = Work;
  if (isUnsatisfiable(systemOf(Chosen), Work))
    return true;
  Unrefuted[Hash] = Work - Before;
  return false;
}

SmallVector<VariableId> Prover::phisAt(PointId At) const {
  SmallVector<VariableId> Found;
  if (none_of(Now.Assumed, [&](const Assumption &Each) {
        return any_of(Each.Support,
                      [&](VariableId Id) { return Words[Id].At == At; });
      }))
    return Found;
  for (const unsigned Index : connectedTo(0, Now.GoalSize))
    for (const VariableId Id : Now.Assumed[Index].Support)
      if (Words[Id].At == At && !is_contained(Found, Id))
        Found.push_back(Id);
  return Found;
}

bool Prover::searchAssuming(ArrayRef<Constraint> More, PointId At) {
  const size_t Before = Now.Assumed.size();
  for (const Constraint &Each : More)
    assume(Each);
  const bool IsRefuted = search(At);
  Now.Assumed.resize(Before);
  return IsRefuted;
}

bool Prover::splitJoin(PointId At) {
  SmallVector<VariableId> Phis;
  for (const Assumption &Each : Now.Assumed)
    for (const VariableId Id : Each.Support)
      if (Words[Id].At == At && !is_contained(Phis, Id))
        Phis.push_back(Id);
  for (const bool IsFirst : {true, false}) {
    const PointId Side = IsFirst ? Past[At].Previous : Past[At].Other;
    if (At > Now.Through && !leadsFrom(Now.Through, Side))
      continue;
    SmallVector<Constraint> Equalities;
    for (const VariableId Id : Phis)
      Equalities.push_back(
          equal(Linear::variable(Id), IsFirst ? Words[Id].A : Words[Id].B));
    if (!searchAssuming(Equalities, Side))
      return false;
  }
  return true;
}

/// Leaves the assumptions that it adds.
bool Prover::search(PointId At) {
  // Solving costs more than walking, so it is put off ever longer.
  size_t Tested = Now.GoalSize, NextTest = 0;
  auto IsRefuted = [&] {
    const SmallVector<unsigned> Connected = connectedTo(0, Now.GoalSize);
    const size_t First = std::exchange(Tested, Now.Assumed.size());
    NextTest = Now.Assumed.size() + std::max<size_t>(Now.Assumed.size() / 2, 4);
    if ((First == Now.GoalSize ||
         any_of(Connected, [&](unsigned I) { return I >= First; })) &&
        isContradictory(Connected))
      return true;
    // The path itself may be one that cannot be taken.
    if (Now.Splits != Depth::AllJoins)
      return false;
    SmallVector<unsigned> Done = Connected;
    for (unsigned Index = First; Index < Now.Assumed.size(); ++Index) {
      if (is_contained(Done, Index))
        continue;
      const SmallVector<unsigned> Others = connectedTo(Index, Index + 1);
      if (Others.size() > 1 && isContradictory(Others))
        return true;
      append_range(Done, Others);
    }
    return false;
  };

  for (; ++Work < Now.Deadline && Now.Assumed.size() < MaxAssumed;
       At = dominatorOf(At)) {
    const Point &Here = Past[At];
    if (Here.Is == Point::Kind::Start)
      break;
    if (is_contained(Settled, At))
      return true;
    if (Here.Is == Point::Kind::Branch) {
      for (const Constraint &Each : shownBy(At))
        assume(Each);
    } else if (Here.Is == Point::Kind::Join) {
      const bool HidesThrough =
          dominatorOf(At) < Now.Through && Now.Through < At;
      if (HidesThrough || Now.Splits == Depth::AllJoins || !phisAt(At).empty())
        return IsRefuted() || splitJoin(At);
    } else if (Here.Is == Point::Kind::Loop && !phisAt(At).empty()) {
      const Induction &Of = inductionOf(At);
      for (const Constraint &Each : Of.Always)
        assume(Each);
      if (Now.Splits != Depth::Phis)
        return IsRefuted() || (searchAssuming(Of.IfLater, Here.Previous) &&
                               searchAssuming(Of.IfFirst, Here.Previous));
    }
    if (Now.Assumed.size() >= NextTest && IsRefuted())
      return true;
  }
  return Work < Now.Deadline && IsRefuted();
}

bool Prover::refutes(ArrayRef<Constraint> Goal, PointId At, PointId By,
                     Depth Deepest) {
  auto IsConstant = [](const Constraint &Each) {
    return Each.Value.isConstant();
  };
  if (any_of(Goal, [&](const Constraint &Each) {
        return IsConstant(Each) && Each.Value.Constant < 0;
      }))
    return true;
  if (Work > Budget)
    return false;
  if (By != Now.Through)
    Now.LeadsFromThrough.clear();
  Now.Through = By;
  Now.GoalSize = Goal.size();
  for (const Depth Next : {Depth::Phis, Depth::Rounds, Depth::AllJoins}) {
    if (Next > Deepest)
      break;
    Now.Splits = Next;
    Now.Deadline = Work + MaxWork;
    if (searchAssuming(Goal, At))
      return true;
  }
  return false;
}

} // namespace onsoc::verifier
