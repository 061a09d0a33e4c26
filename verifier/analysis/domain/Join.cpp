//===- Join.cpp - Joins and widening --------------------------------------===//

#include "verifier/analysis/domain/Join.h"
#include <cstring>

using namespace llvm;

namespace onsoc::verifier {

/// For so many rounds a number that changes keeps some range.
static constexpr unsigned PatientRounds = 8;

/// Those that the word itself is compared with; failing that, all.
static SmallVector<uint64_t, 16> limitsFor(Cells Word, ArrayRef<Limit> Limits) {
  const NodeId Id = Word.front().node();
  const std::optional<uint64_t> Number = constantIn(Word);
  SmallVector<uint64_t, 16> Own, All;
  for (const Limit &Each : Limits) {
    // A counter that is compared before it is stepped reaches its limit.
    const bool Reaches =
        Number && Each.Count == SignExtend64(*Number, 8 * Word.size());
    const int Step = Each.Count < int64_t(Each.Number) ? 1 : -1;
    (Id && Each.Counter == Id ? Own : All)
        .push_back(Each.Number + (Reaches ? Step : 0));
  }
  return Own.empty() ? All : Own;
}

static bool sameCells(Cells A, Cells B) {
  return std::memcmp(A.data(), B.data(), A.size() * sizeof(Cell)) == 0;
}

void materialise(Nodes &Values, const State &In, Memory::Page &Page,
                 Memory::ByteMask Bytes) {
  auto Matters = [](Taint Held) {
    return Held.Secret || (Held.Provenance & region::Tracked);
  };
  if (!(setOf(Page.Region) & region::Stacks) ||
      !Matters(In.untouchedAt(Page.Region, Page.Start)))
    return;
  Taint Last;
  NodeId Id = 0;
  for (Bytes &= Page.untouched(); Bytes; Bytes &= Bytes - 1) {
    const unsigned I = countr_zero(Bytes);
    const Taint Held = In.untouchedAt(Page.Region, Page.Start + I);
    if (!Matters(Held))
      break;
    if (!Id || !Held.covers(Last))
      Id = Values.createOpaque(Last = Held);
    Page.edit()[I] = Cell(Id, I, Held.Secret);
  }
}

namespace {

class Joiner {
public:
  Joiner(Domain &Shared, const Facts &OwnFacts, const Facts &OtherFacts,
         Widening How = {0, 0})
      : Shared(Shared), Values(Shared.Values), OwnFacts(OwnFacts),
        OtherFacts(OtherFacts), How(How) {}

  void joinCells(MutableCells Into, Cells Other);
  void joinStates(State &Into, const State &Other);

  /// Where the new phis are defined, if they are.
  PointId At = 0;
  bool Changed = false;

private:
  bool covers(Cells Own, Cells Other) const;
  bool isTwoWords(Cells Own, Cells Other) const;
  void joinWord(MutableCells Into, Cells Other);
  void uniteWritten(State &Into, const State &Other);
  void intersect(Memory &Into, const Memory &Other);
  void joinPage(Memory::Page &Into, const Memory::Page &Other);
  void joinArea(StackArea &Into, const StackArea &Other);
  void include(Taint &Into, Taint Other) {
    Changed |= !Into.covers(Other);
    Into |= Other;
  }
  template <typename Type> void update(Type &Own, Type Joined) {
    Changed |= !(Own == Joined);
    Own = Joined;
  }

  Domain &Shared;
  Nodes &Values;
  const Facts &OwnFacts, &OtherFacts;
  Widening How;
};

} // namespace

/// A node claims that its copies are equal, so only a phi of this very join,
/// which has no copies, can stand for a different cell.
bool Joiner::covers(Cells Word, Cells Other) const {
  for (size_t At = 0, Length = 0; At < Word.size(); At += Length) {
    Length = runLength(Word.drop_front(At));
    const Cells Own = Word.slice(At, Length), Theirs = Other.slice(At, Length);
    if (Own == Theirs)
      continue;
    if (Own[0].hasNode() && !Values.isPhiOf(Own[0], How.Join))
      return false;
    for (auto [A, B] : zip_equal(Own, Theirs))
      if (B.isSecret() && !A.isSecret())
        return false;
    // A branch may have said more of the whole word than its bytes show.
    Value Narrower = Own[0].isConstant()
                         ? Values.read(Other, OtherFacts).bytes(At, Length)
                         : Values.read(Theirs, OtherFacts);
    Value Wider = Values.read(Own, OwnFacts);
    if (Own[0].isConstant())
      Narrower.DerivedFrom = 0;
    else if (anySecret(Word))
      Wider.DerivedFrom |= ~region::Tracked;
    if (!Wider.covers(Shared.Addresses.withAddresses(std::move(Narrower))))
      return false;
  }
  return true;
}

/// Whether 8 bytes are better joined as two numbers of 4.
bool Joiner::isTwoWords(Cells Own, Cells Other) const {
  if (Own.size() != 8 || Own[4].follows(Own[3]) || Other[4].follows(Other[3]))
    return false;
  if (constantIn(Own) && constantIn(Other) &&
      Own.drop_front(4) != Other.drop_front(4))
    return false;
  return !constantIn(Own) || Shared.readAddress(Own, {}).isNumber();
}

void Joiner::joinWord(MutableCells Into, Cells Other) {
  if (sameCells(Into, Other))
    return;
  if (isTwoWords(Into, Other)) {
    joinWord(Into.take_front(4), Other.take_front(4));
    joinWord(Into.drop_front(4), Other.drop_front(4));
    return;
  }
  if (How.Join && covers(Into, Other))
    return;
  Changed = true;

  Taint Both = Values.taintOf(Into);
  Values.gather(Other, Both);
  // Most of a cipher's state: no range is left to keep.
  if (!(Both.Provenance & region::Tracked) && anySecret(Into) &&
      anySecret(Other) &&
      (Values.isAnySecret(Into) || Values.isAnySecret(Other))) {
    Values.defineOpaque(Into, Both);
    Values.markPhi(Into.front().node(), How.Join);
    return;
  }
  Value Joined = Shared.readAddress(Into, OwnFacts);
  const Value Theirs = Shared.readAddress(Other, OtherFacts);
  const bool HeedsLimits = !Both.Secret && How.Round <= How.CautiousRounds;
  if (How.Join)
    Joined.widen(Theirs,
                 limitsFor(Into, HeedsLimits ? How.Limits : ArrayRef<Limit>()));
  else
    Joined.join(Theirs);
  const bool IsImpatient = How.Round > PatientRounds;
  if (IsImpatient && Joined.isNumber())
    Joined = Value::any(Into.size(), Joined.DerivedFrom);

  const unsigned SecretBytes = secretBytesOf(Into) | secretBytesOf(Other);
  Cell Fresh[8];
  const MutableCells Phi(Fresh, Into.size());
  Values.define(Phi, Joined, SecretBytes, Both.Secret);
  if (Phi[0].hasNode())
    Values.markPhi(Phi[0].node(), How.Join);
  if (Phi[0].hasNode() && At && !SecretBytes)
    Shared.Past.define(Phi[0].node(), {Definition::Kind::Phi, Op::Copy,
                                       Cells(Into), Other, 0, At});

  // Beside a secret, a byte that both agree on is worth more than a range.
  const bool KeepCommon = SecretBytes && Joined.isNumber() && !IsImpatient;
  for (auto [Own, Alternative, New] : zip_equal(Into, Other, Phi))
    if (!KeepCommon || Own != Alternative || Own.isSecret())
      Own = New;
}

void Joiner::joinCells(MutableCells Into, Cells Other) {
  const size_t WordSize = Shared.WordSize;
  for (size_t Line = 0; Line < Into.size(); Line += Cell::MaxIndex) {
    const size_t End = std::min(Line + Cell::MaxIndex, Into.size());
    if (sameCells(Into.slice(Line, End - Line), Other.slice(Line, End - Line)))
      continue;
    for (size_t At = Line; At < End; At += WordSize) {
      const size_t Size = std::min(WordSize, End - At);
      joinWord(Into.slice(At, Size), Other.slice(At, Size));
    }
  }
}

void Joiner::joinPage(Memory::Page &Into, const Memory::Page &Other) {
  update(Into.Noted, Into.Noted | Other.Noted);
  if (Into.Data == Other.Data)
    return;
  Memory::PageCells Own = Into.Data->Bytes;
  joinCells(Own, Other.Data->Bytes);
  if (!sameCells(Own, Into.Data->Bytes))
    copy(Own, Into.edit().begin());
}

void Joiner::uniteWritten(State &Into, const State &Other) {
  std::vector<Memory::Page> Pages;
  Pages.reserve(Into.Written.Pages.size());
  auto Own = Into.Written.Pages.begin();
  auto Theirs = Other.Written.Pages.begin();
  const auto OwnEnd = Into.Written.Pages.end();
  const auto TheirEnd = Other.Written.Pages.end();
  while (Own != OwnEnd || Theirs != TheirEnd) {
    const bool InOwn =
        Own != OwnEnd && (Theirs == TheirEnd || Own->key() <= Theirs->key());
    const auto [Region, Start] = InOwn ? Own->key() : Theirs->key();
    const bool InTheirs =
        Theirs != TheirEnd && Theirs->key() == std::pair(Region, Start);
    Memory::Page &Page = Pages.emplace_back(
        InOwn ? std::move(*Own++) : Memory::untouchedPage(Region, Start));
    Memory::Page Peer =
        InTheirs ? *Theirs++ : Memory::untouchedPage(Region, Start);
    if (Page.Data != Peer.Data)
      if (const Memory::ByteMask OnOneSide =
              Page.untouched() ^ Peer.untouched()) {
        materialise(Values, Into, Page, OnOneSide);
        materialise(Values, Other, Peer, OnOneSide);
      }
    joinPage(Page, Peer);
  }
  Into.Written.Pages = std::move(Pages);
}

/// For memory in which an untouched byte may be secret.
void Joiner::intersect(Memory &Into, const Memory &Other) {
  for (Memory::Page &Page : Into.Pages) {
    Memory::Page Theirs = Memory::untouchedPage(Page.Region, Page.Start);
    Other.read(Page.Region, Page.Start, Theirs.edit());
    Memory::ByteMask Lost = 0;
    for (auto [I, A, B] : enumerate(Page.Data->Bytes, Theirs.Data->Bytes)) {
      Lost |= Memory::ByteMask(A.isUntouched() || B.isUntouched()) << I;
      Changed |= B.isUntouched() && !A.isUntouched();
    }
    Page.erase(Lost);
    Theirs.erase(Lost);
    joinPage(Page, Theirs);
    Page.erase(Lost);
  }
  erase_if(Into.Pages, std::mem_fn(&Memory::Page::isBlank));
}

void Joiner::joinArea(StackArea &Into, const StackArea &Other) {
  update(Into.Alignment, std::min(Into.Alignment, Other.Alignment));
  update(Into.Origin, std::max(Into.Origin, Other.Origin));
  update(Into.LowestOrigin, std::min(Into.LowestOrigin, Other.LowestOrigin));
  // An area that is on the chip on one path only may be anywhere.
  if (bool(Into.OnChipSize) != bool(Other.OnChipSize)) {
    update<int64_t>(Into.Origin, INT32_MAX);
    update<int64_t>(Into.Ceiling, INT32_MIN);
  }
  update(Into.OnChipSize, std::min(Into.OnChipSize, Other.OnChipSize));
  update(Into.Reach, std::max(Into.Reach, Other.Reach));
  update(Into.Ceiling, std::min(Into.Ceiling, Other.Ceiling));
  update(Into.StaleEnd, std::max(Into.StaleEnd, Other.StaleEnd));
  include(Into.Stale, Other.Stale);
  if (Into.Amount.size() && (Cells(Into.Before) != Cells(Other.Before) ||
                             Cells(Into.Amount) != Cells(Other.Amount))) {
    Into.Before = Into.Amount = {};
    Changed = true;
  }
}

void Joiner::joinStates(State &Into, const State &Other) {
  const Slice Lasting = Slice().part(0, Shared.RegisterBytes);
  joinCells(Into.edit(Lasting), Other[Lasting]);
  uniteWritten(Into, Other);
  intersect(Into.PublicOutput, Other.PublicOutput);
  Changed |= Values.joinFacts(Into.Known, Other.Known, How.Join != 0);

  for (auto [Own, Theirs] : zip(Into.Areas, Other.Areas))
    joinArea(Own, Theirs);
  if (Other.Areas.size() > Into.Areas.size()) {
    append_range(Into.Areas, drop_begin(Other.Areas, Into.Areas.size()));
    Changed = true;
  }

  update<uint16_t>(Into.PossibleFlags,
                   Into.PossibleFlags | Other.PossibleFlags);
  update(Into.Exposed, How.Join ? Into.Exposed.widen(Other.Exposed)
                                : Into.Exposed.join(Other.Exposed));
  update(Into.Escaped, Into.Escaped | Other.Escaped);
  update(Into.Aliased, Into.Aliased | Other.Aliased);
  update(Into.Modified, Into.Modified | Other.Modified);
  update(Into.Tainted, Into.Tainted | Other.Tainted);
  update(Into.InterruptsMayBeOn,
         Into.InterruptsMayBeOn || Other.InterruptsMayBeOn);
  update(Into.HasStoredInClear,
         Into.HasStoredInClear || Other.HasStoredInClear);
  update(Into.HasLentStack, Into.HasLentStack || Other.HasLentStack);
  include(Into.Stray, Other.Stray);
  include(Into.LeftBelow, Other.LeftBelow);
  Changed |= Into.Unwiped.insert(Other.Unwiped);
  if (Into.Seal) {
    update(Into.Seal->IsIntact, Into.Seal->IsIntact && Other.Seal &&
                                    Other.Seal->IsIntact &&
                                    Other.Seal->key() == Into.Seal->key());
  } else if (Other.Seal) {
    Into.Seal = Other.Seal;
    Into.Seal->IsIntact = false;
    Changed = true;
  }
  Into.TaintedBy = Into.TaintedBy ? Into.TaintedBy : Other.TaintedBy;
  // A round that is widened loses its events, so it cannot vouch for this.
  if (How.Join)
    update(Into.IsInterruptible, Into.IsInterruptible && Other.IsInterruptible);
  else
    Into.IsInterruptible |= Other.IsInterruptible;
  for (const auto &Variable : Other.PointerVariables)
    if (!is_contained(Into.PointerVariables, Variable))
      Into.PointerVariables.push_back(Variable);
}

void join(Domain &Shared, State &Into, const State &Other) {
  Joiner Both(Shared, Into.Known, Other.Known);
  Into.Path = Both.At = Shared.Past.join(Into.Path, Other.Path);
  Both.joinStates(Into, Other);
}

void join(Domain &Shared, std::optional<State> &Into,
          std::optional<State> Other) {
  if (Into && Other)
    join(Shared, *Into, *Other);
  else if (Other)
    Into = std::move(Other);
}

bool widen(Domain &Shared, State &Into, const State &Other, Widening How) {
  assert(How.Join && How.Round && "a widening needs a join of its own");
  Joiner Both(Shared, Into.Known, Other.Known, How);
  Both.joinStates(Into, Other);
  return Both.Changed;
}

void forEachWord(const Domain &Shared, const State &Lead,
                 ArrayRef<const State *> Others,
                 function_ref<void(Cells, ArrayRef<Cells>)> Visit) {
  SmallVector<Cells, 2> Lines(Others.size()), Words(Others.size());
  auto VisitLine = [&](Cells Line) {
    for (size_t At = 0; At < Line.size(); At += Shared.WordSize) {
      for (auto [Word, Whole] : zip_equal(Words, Lines))
        Word = Whole.drop_front(At).take_front(Shared.WordSize);
      Visit(Line.drop_front(At).take_front(Shared.WordSize), Words);
    }
  };
  const Slice Lasting = Slice().part(0, Shared.RegisterBytes);
  for (auto [Line, Other] : zip_equal(Lines, Others))
    Line = (*Other)[Lasting];
  VisitLine(Lead[Lasting]);

  SmallVector<Memory::PageCells, 2> Pages(Others.size());
  for (const Memory State::*Part : {&State::Written, &State::PublicOutput})
    for (const Memory::Page &Page : (Lead.*Part).Pages) {
      for (auto [Line, Bytes, Other] : zip_equal(Lines, Pages, Others)) {
        (Other->*Part).read(Page.Region, Page.Start, Bytes);
        Line = Bytes;
      }
      VisitLine(Page.Data->Bytes);
    }
}

void closeLoop(Domain &Shared, JoinId Join, const State &Entry,
               const State &Invariant, const State &BackEdge) {
  Shared.Past.closeLoop(Invariant.Path, BackEdge.Path);
  forEachWord(Shared, Invariant, {&Entry, &BackEdge},
              [&](Cells Word, ArrayRef<Cells> Sides) {
                if (anySecret(Word))
                  return;
                for (size_t At = 0, Size = 0; At < Word.size(); At += Size) {
                  Size = runLength(Word.drop_front(At));
                  if (Shared.Values.isPhiOf(Word[At], Join) &&
                      Shared.Values[Word[At].node()].Size == Size)
                    Shared.Past.addLoopPhi(Invariant.Path, Word.slice(At, Size),
                                           Sides[0].slice(At, Size),
                                           Sides[1].slice(At, Size));
                }
              });
}

void blend(Domain &Shared, MutableCells Into, Cells Other, const Facts &Known) {
  Joiner(Shared, Known, Known).joinCells(Into, Other);
}

PointId select(Domain &Shared, MutableCells Into, const PathKnowledge &IfOwn,
               Cells Other, const PathKnowledge &IfOther) {
  Joiner Both(Shared, IfOwn.Known, IfOther.Known);
  Both.At = Shared.Past.join(IfOwn.Path, IfOther.Path);
  Both.joinCells(Into, Other);
  return Both.At;
}

void selectSecretly(Domain &Shared, MutableCells Into, Cells Other,
                    const Facts &Known, NodeId Secret) {
  for (size_t At = 0; At < Into.size(); At += Shared.WordSize) {
    const MutableCells Word = Into.drop_front(At).take_front(Shared.WordSize);
    const Cells Theirs = Other.slice(At, Word.size());
    if (identical(Word, Theirs))
      continue;
    unsigned SecretBytes = 0;
    for (size_t I = 0; I < Word.size(); ++I)
      SecretBytes |= (Word[I].isSecret() || !identical(Word[I], Theirs[I]))
                     << I;
    Value Either = Shared.readAddress(Word, Known);
    Either.join(Shared.readAddress(Theirs, Known));
    Shared.Values.define(Word, Either, SecretBytes, Secret);
  }
}

} // namespace onsoc::verifier
