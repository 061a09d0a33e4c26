//===- Overwrites.cpp - The rule `scratch` --------------------------------===//

#include "verifier/analysis/check/Overwrites.h"
#include "verifier/analysis/transfer/Places.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace llvm;

namespace onsoc::verifier {

static constexpr uint64_t WorkOnceBroken = 200'000;

bool Overwrites::writesSameBytes(const Extent &Earlier, const Extent &Later,
                                 PointId At) {
  if (Earlier.Moved && Later.Moved &&
      Written.isAtMost(*Earlier.Moved, *Later.Moved, At, Earlier.At) &&
      Written.isAtMost(*Later.Moved, *Earlier.Moved, At, Earlier.At))
    return true;
  const Linear Distance = Later.Begin - Earlier.Begin;
  if (Past[Earlier.At].Is != Point::Kind::Store ||
      Past[Later.At].Is != Point::Kind::Store || !Distance.isConstant())
    return false;
  const Cells Old = Past.storeAt(Earlier.At).Bytes,
              New = Past.storeAt(Later.At).Bytes;
  if (Old.empty() || New.empty())
    return false;
  return all_of(enumerate(Old), [&](const auto &Byte) {
    const Wide Index = Byte.index() - Distance.Constant;
    return !Byte.value().isSecret() || Index < 0 || Index >= Wide(New.size()) ||
           New[Index] == Byte.value();
  });
}

bool Overwrites::isApart(const Extent &Earlier, const Extent &Later,
                         PointId At) {
  if (Earlier.IsAnywhere || Later.IsAnywhere)
    return Facts.refutes({}, At, Earlier.At);
  const Wide MaxSize = Written.maxSize();
  return writesSameBytes(Earlier, Later, At) ||
         Facts.refutes(
             {below(Earlier.Begin, Later.End), below(Later.Begin, Earlier.End),
              below(Earlier.Begin, Earlier.End), below(Later.Begin, Later.End),
              below(Earlier.End - Earlier.Begin, MaxSize),
              below(Later.End - Later.Begin, MaxSize),
              below(Earlier.End - Later.Begin, MaxSize)},
             At, Earlier.At);
}

bool Overwrites::isHighWaterMark(const Extent &Bytes) {
  if (auto Known = HighWaterMarks.find(&Bytes); Known != HighWaterMarks.end())
    return Known->second;
  // That of a store or a call is known from when it was judged.
  const bool IsMark =
      Past[Bytes.At].Is == Point::Kind::Loop && !Bytes.IsAnywhere &&
      Bytes.Ascends &&
      count_if(Written.at(Bytes.At),
               [&](const Extent &Each) {
                 return Each.Output == Bytes.Output;
               }) == 1 &&
      compareWithEarlier(Bytes, Past[Bytes.At].Previous, /*OnlyOrder=*/true)
          .IsAboveAll;
  return HighWaterMarks[&Bytes] = IsMark;
}

Overwrites::Verdict Overwrites::compareWithEarlier(const Extent &Later,
                                                   PointId From,
                                                   bool OnlyOrder) {
  Verdict Found;
  Found.IsAboveAll = !Later.IsAnywhere;
  // Those that Later is above, which settles the paths through them.
  SmallVector<PointId> Marks;
  forEachAncestor(Past, From, [&](PointId At) {
    ++Facts.Work;
    if (Found.Overwritten || (OnlyOrder && !Found.IsAboveAll) ||
        (Past[At].Is == Point::Kind::Mark &&
         markedOutput(Past[At].Detail) == Later.Output))
      return false;
    for (const Extent &Earlier : Written.at(At)) {
      if (Earlier.Output != Later.Output || !Earlier.Secret)
        continue;
      // The order is worth proving only while it can still end the walk.
      const bool MayBeBelow = !Earlier.IsAnywhere && !Later.IsAnywhere &&
                              (Found.IsAboveAll || isHighWaterMark(Earlier));
      const bool EndsLoop =
          Past[At].Is == Point::Kind::Loop && isHighWaterMark(Earlier);
      auto OnOtherPaths = [&](auto Ask) {
        const SaveAndRestore Cleared(Facts.Settled, Marks);
        return Ask();
      };
      const bool IsBelow =
          MayBeBelow && OnOtherPaths([&] {
            return Written.isAtMost(Earlier.End, Later.Begin, From, At,
                                    EndsLoop ? Prover::Depth::AllJoins
                                             : Prover::Depth::Rounds);
          });
      if (IsBelow && isHighWaterMark(Earlier)) {
        Marks.push_back(At);
        return false;
      }
      Found.IsAboveAll &= IsBelow;
      if (!IsBelow && !OnlyOrder &&
          !OnOtherPaths([&] { return isApart(Earlier, Later, From); }))
        Found.Overwritten = Earlier.Secret;
    }
    return true;
  });
  return Found;
}

SmallVector<Overwrites::Overwrite, 1> Overwrites::check(PointId At) {
  SmallVector<Overwrite, 1> Found;
  for (const Extent &Later : Written.at(At)) {
    const Verdict Is =
        compareWithEarlier(Later, Past[At].Previous, /*OnlyOrder=*/false);
    HighWaterMarks[&Later] = Is.IsAboveAll && !Is.Overwritten;
    if (!Is.Overwritten)
      continue;
    Found.push_back({Later.Store, Is.Overwritten});
    // The rule is broken anyway, so it matters less to clear the other stores.
    if (!Past.storeAt(Later.Store).IsLoan)
      Facts.Budget = std::min(Facts.Budget, Facts.Work + WorkOnceBroken);
  }
  return Found;
}

} // namespace onsoc::verifier
