//===- Extents.cpp - Which bytes of an output are written -----------------===//

#include "verifier/analysis/check/Extents.h"
#include "verifier/analysis/transfer/Places.h"
#include <set>

using namespace llvm;

namespace onsoc::verifier {

void forEachAncestor(const History &Past, PointId From,
                     function_ref<bool(PointId)> Visit) {
  for (std::set<PointId, std::greater<>> Pending = {From}; !Pending.empty();) {
    const PointId At = Pending.extract(Pending.begin()).value();
    if (Past[At].Is == Point::Kind::Start || !Visit(At))
      continue;
    Pending.insert(Past[At].Previous);
    if (Past[At].Is == Point::Kind::Join)
      Pending.insert(Past[At].Other);
  }
}

bool Extents::isAtMost(const Linear &A, const Linear &B, PointId At,
                       PointId Through, Prover::Depth Deepest) {
  const Linear Distance = B - A;
  if (Distance.isConstant())
    return Distance.Constant >= 0;
  return Facts.refutes({below(B, A), below(A - B, maxSize())}, At, Through,
                       Deepest);
}

/// Addresses are taken not to wrap around. With a factor that no array's
/// element has, that would be too much to ask.
bool Extents::isPlausible(const Linear &Address) const {
  constexpr Wide MaxScale = 1 << 24;
  return all_of(Address.Terms, [&](const Linear::Term &Each) {
    return Words[Each.first].Is == Variable::Kind::Quotient ||
           (-MaxScale <= Each.second && Each.second <= MaxScale);
  });
}

Extent Extents::ofStore(PointId Id) {
  const OutputStore &Stored = Past.storeAt(Id);
  Extent Bytes{Stored.Output, Id, Id, Stored.Secret};
  if (!Stored.Base.size())
    return Bytes;
  Bytes.Begin = Terms::reduce(Words.of(Stored.Base) + Stored.Displacement,
                              Shared.WordSize);
  Bytes.End = Bytes.Begin + (Stored.Bytes.empty()
                                 ? Words.asUnsigned(Words.of(Stored.Count),
                                                    Stored.Count.size())
                                 : Linear(Stored.Bytes.size()));
  Bytes.IsAnywhere = !isPlausible(Bytes.Begin);
  if (Stored.Bytes.empty() || runLength(Stored.Bytes) != Stored.Bytes.size())
    return Bytes;
  const Cell First = Stored.Bytes.front();
  if (const Definition *Loaded =
          Past.madeBy(Op::Load, Cell(First.node(), 0, true)))
    Bytes.Moved =
        Bytes.Begin - Words.of(Loaded->A) - Loaded->Detail - First.index();
  return Bytes;
}

/// Takes the edge of Lead for a cursor that moves through the output, and tries
/// to show that each round writes only what the cursor passes in that round.
std::optional<Extent> Extents::sweep(PointId Loop, const Extent &Lead,
                                     bool Ascends,
                                     std::vector<Extent> &Uncovered) {
  const PointId BackEdge = Past[Loop].Other;
  const Linear Cursor = Ascends ? Lead.Begin : Lead.End;
  const std::optional<Linear> First = Facts.inFirstRound(Cursor, Loop),
                              Next = Facts.inNextRound(Cursor, Loop);
  if (!First || !Next)
    return std::nullopt;
  const Linear &Low = Ascends ? Cursor : *Next,
               &High = Ascends ? *Next : Cursor;
  const Linear Step = High - Low;
  auto IsCovered = [&](const Extent &Part) {
    return Part.Output == Lead.Output && !Part.IsAnywhere &&
           isAtMost(Low, Part.Begin, BackEdge, Part.At) &&
           isAtMost(Part.End, High, BackEdge, Part.At);
  };
  // With a longer step, the cursor could soon wrap around.
  if ((Step.isConstant() && Step.Constant >> (4 * Shared.WordSize)) ||
      !isPlausible(Step) || !IsCovered(Lead) ||
      !isAtMost(Low, High, BackEdge, Loop))
    return std::nullopt;

  Extent Swept{Lead.Output, Loop, Lead.Store, Lead.Secret, false};
  Swept.Begin = Ascends ? *First : Cursor;
  Swept.End = Ascends ? Cursor : *First;
  Swept.Ascends = Ascends;
  auto MoveOf = [&](const Extent &Part) {
    return Part.Moved ? Facts.invariantOf(*Part.Moved, Loop) : std::nullopt;
  };
  Swept.Moved = MoveOf(Lead);
  erase_if(Uncovered, [&](const Extent &Part) {
    if (!IsCovered(Part))
      return false;
    if (Swept.Moved && !(MoveOf(Part) == Swept.Moved))
      Swept.Moved.reset();
    return true;
  });
  return Swept;
}

std::vector<Extent> Extents::ofLoop(PointId Loop) {
  std::vector<Extent> Uncovered, Swept;
  if (!Past[Loop].Other)
    return Swept;
  forEachAncestor(Past, Past[Loop].Other, [&](PointId At) {
    ++Facts.Work;
    if (At > Loop)
      copy_if(at(At), std::back_inserter(Uncovered),
              [](const Extent &Part) { return Part.Secret; });
    return At > Loop;
  });

  // The lowest store of a round leads upwards, and the highest downwards.
  for (const bool Ascends : {true, false}) {
    std::vector<Extent> Leads = Uncovered;
    auto Rank = [&](const Extent &Part) {
      return std::tuple(Ascends ? Part.Begin.Constant : -Part.End.Constant,
                        Part.At, Part.Store);
    };
    sort(Leads,
         [&](const Extent &A, const Extent &B) { return Rank(A) < Rank(B); });
    for (const Extent &Lead : Leads) {
      const bool IsLeft = any_of(Uncovered, [&](const Extent &Part) {
        return Part.At == Lead.At && Part.Store == Lead.Store;
      });
      if (IsLeft && !Lead.IsAnywhere)
        if (std::optional<Extent> Found = sweep(Loop, Lead, Ascends, Uncovered))
          Swept.push_back(std::move(*Found));
    }
  }
  for (const Extent &Part : Uncovered)
    if (none_of(Swept, [&](const Extent &Each) {
          return Each.IsAnywhere && Each.Output == Part.Output;
        }))
      Swept.push_back({Part.Output, Loop, Part.Store, Part.Secret});
  return Swept;
}

/// Adds one extent for all of Parts, which are of one output.
void Extents::addHull(ArrayRef<Extent> Parts, const SummarisedPaths &Callee,
                      std::vector<Extent> &Into) {
  Extent Hull = Parts.front();
  Hull.Moved.reset();
  Hull.IsAnywhere |= Callee.IsRecursive;
  for (const Extent &Part : Parts.drop_front()) {
    if (!Hull.Secret && Part.Secret) {
      Hull.Store = Part.Store;
      Hull.Secret = Part.Secret;
    }
    const Linear Earlier = Part.Begin - Hull.Begin, Later = Part.End - Hull.End;
    Hull.IsAnywhere |=
        Part.IsAnywhere || !Earlier.isConstant() || !Later.isConstant();
    if (Earlier.Constant < 0)
      Hull.Begin = Part.Begin;
    if (Later.Constant > 0)
      Hull.End = Part.End;
  }
  Into.push_back(std::move(Hull));
}

ArrayRef<Extent> Extents::ofCallee(const SummarisedPaths &Callee) {
  // A recursive call adds nothing to an extent that is anywhere.
  auto [Found, IsNew] = Callees.try_emplace(&Callee);
  if (!IsNew)
    return Found->second;
  std::map<OutputId, std::vector<Extent>> ByOutput;
  for (const PointId At : Callee.Writes)
    for (const Extent &Part : Past[At].Is == Point::Kind::Call
                                  ? ofCall(At)
                                  : std::vector{ofStore(At)})
      ByOutput[Part.Output].push_back(Part);
  // What it marks as an output is a new one in each call.
  for (PointId At = Callee.Start; At < Callee.End; ++At)
    if (Past[At].Is == Point::Kind::Mark)
      ByOutput.erase(markedOutput(Past[At].Detail));
  std::vector<Extent> Hulls;
  for (const std::vector<Extent> &Parts : make_second_range(ByOutput))
    addHull(Parts, Callee, Hulls);
  return Found->second = std::move(Hulls);
}

std::vector<Extent> Extents::ofCall(PointId Call) {
  std::vector<Extent> Written = ofCallee(*Past.callAt(Call).Callee);
  for (Extent &Each : Written) {
    Each.At = Call;
    if (Each.IsAnywhere)
      continue;
    const std::optional<Linear> Begin = Words.inCaller(Each.Begin, Call),
                                End = Words.inCaller(Each.End, Call);
    Each.IsAnywhere = !Begin || !End || !isPlausible(*Begin);
    Each.Begin = Begin.value_or(0);
    Each.End = End.value_or(0);
  }
  return Written;
}

ArrayRef<Extent> Extents::at(PointId Id) {
  const Point::Kind Is = Past[Id].Is;
  if (Is != Point::Kind::Store && Is != Point::Kind::Loop &&
      Is != Point::Kind::Call)
    return {};
  if (auto Found = Known.find(Id); Found != Known.end())
    return Found->second;
  std::vector<Extent> Written = Is == Point::Kind::Store
                                    ? std::vector{ofStore(Id)}
                                : Is == Point::Kind::Loop ? ofLoop(Id)
                                                          : ofCall(Id);
  return Known[Id] = std::move(Written);
}

} // namespace onsoc::verifier
