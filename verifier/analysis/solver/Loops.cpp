//===- Loops.cpp - The order of blocks, and the fixpoint of a loop --------===//

#include "verifier/analysis/domain/Join.h"
#include "verifier/analysis/solver/Activation.h"

using namespace llvm;

namespace onsoc::verifier {

// A loop is followed round by round, which keeps its counters and pointers
// exact, if it may end within so many rounds and steps: more if its length is
// fixed than if it is merely small, and few if no access depends on the round.
// One that has outlasted that is not tried again, and once the whole analysis
// has become costly, none is.
static constexpr unsigned FixedRounds = 4096, SmallRounds = 130;
static constexpr uint64_t FixedSteps = 50'000, SmallSteps = 10'000,
                          StillSteps = 512;
static constexpr uint64_t StepsWhileUnrolling = 2'000'000;
// A short loop may take a byte in each round, and so stay in one word.
static constexpr unsigned SweepingRounds = 1 << 16, CountedRounds = 256,
                          FewRounds = 16, RoundsInAWord = 8;
static constexpr uint64_t ShortRound = 1024;

bool Activation::traps(unsigned Index) const {
  return Index != Exit && !Graph.Blocks[Index].Items.empty() &&
         Graph.Blocks[Index].Items.back().Does->endsWith(Op::Trap);
}

void Activation::flowTo(unsigned Index, State Now) {
  // Copying and joining states is work too, and takes memory.
  M.Steps += 4 + Now.Written.Pages.size() / 8;
  if (!Loops.empty() && !Loops.back()->holds(Index)) {
    Loops.back()->IsFixed &= traps(Index);
    std::map<unsigned, State> &Exits = Loops.back()->Exits;
    if (auto Waiting = Exits.find(Index); Waiting != Exits.end())
      join(M.Shared, Waiting->second, Now);
    else
      Exits.emplace(Index, std::move(Now));
  } else if (Index == Exit) {
    join(M.Shared, Returned, std::move(Now));
  } else if (Pending[Index]) {
    join(M.Shared, *Pending[Index], Now);
  } else {
    Pending[Index] = std::make_unique<State>(std::move(Now));
  }
}

void Activation::runBlocks(unsigned Begin, unsigned End) {
  for (unsigned Index = Begin; Index < End; ++Index) {
    if (const unsigned LoopEnd = Graph.Blocks[Index].LoopEnd) {
      runLoop(Index);
      Index = LoopEnd - 1;
    } else if (std::unique_ptr<State> Now = std::move(Pending[Index])) {
      runBlock(Index, std::move(*Now));
    }
  }
}

void Activation::noteTest(const Choice &Outcomes) {
  for (Round *Loop : Loops) {
    const bool MayLeave = Current->Items.back().Does->endsWith(Op::Return) ||
                          !all_of(Current->Successors, [&](unsigned Next) {
                            return Loop->holds(Next);
                          });
    if (!MayLeave)
      continue;
    Loop->IsCounted |= !Outcomes.isOpen() && Current->Successors.size() == 2 &&
                       none_of(Current->Successors,
                               [&](unsigned Next) { return traps(Next); });
    Loop->IsNarrow &= !Outcomes.isOpen() || Outcomes.IsNarrow;
    if (Loop->Gaps.size() < 16)
      Loop->Gaps.push_back(Outcomes.Gap);
    for (const Limit &Each : Outcomes.Limits)
      if (Loop->Limits.size() < 16 && !is_contained(Loop->Limits, Each))
        Loop->Limits.push_back(Each);
  }
}

void Activation::Progress::add(const Round &Last) {
  Repeats = Last.Footprint == Footprint ? Repeats + 1 : 0;
  StandsStill = Rounds && Last.Places == Places;
  Footprint = Last.Footprint;
  Places = Last.Places;
  FirstPlaces = Rounds ? FirstPlaces : Places;
  ++Rounds;
  Steps += Last.Steps;
  End.addRound(Last.Gaps);
}

/// Whether a loop of fixed length is moving over a stack that holds secrets.
/// Only exact accesses keep them apart from what is public, and wipe them.
bool Activation::isSweeping(const Round &Last, const Progress &SoFar) const {
  // One that may end early is followed too, if it is short and has a limit.
  const bool HasLimit = Last.IsCounted && !Last.OutputStores &&
                        Last.Steps < ShortRound && SoFar.Rounds < CountedRounds;
  return (Last.IsFixed || HasLimit) && Last.Footprint &&
         SoFar.Rounds < SweepingRounds &&
         SoFar.Repeats < (Last.Steps < ShortRound ? RoundsInAWord : 1) &&
         M.Steps < Outer.Options.Effort / 2;
}

bool Activation::shouldUnroll(const Round &Last, const Progress &SoFar) const {
  if (!Outer.Options.IsThorough)
    return false;
  // Beside secrets, a counter that is not exact is likely to lose the proof.
  if (Last.IsFixed && Last.Footprint && SoFar.Rounds < FewRounds)
    return M.Steps < Outer.Options.Effort / 2;
  if (M.Steps > StepsWhileUnrolling ||
      Outer.LongLoops.contains({&Graph.Blocks[Last.Begin], SoFar.FirstPlaces}))
    return false;
  // A last round may start just short of a limit.
  const uint64_t Ahead = std::max(SoFar.End.roundsLeft(), 1U) - 1;
  const uint64_t Rounds = SoFar.Rounds + Ahead,
                 Steps = SoFar.Steps + Ahead * Last.Steps;
  if (SoFar.StandsStill && Steps >= StillSteps)
    return false;
  if (Last.IsFixed)
    return Rounds < FixedRounds && Steps < FixedSteps;
  if (Last.OutputStores && Outer.Options.KeepsOutputLoops)
    return false;
  return Last.IsNarrow && Rounds < SmallRounds && Steps < SmallSteps;
}

/// Leaves the state at the back edge pending at the head, and the events held.
Activation::Round Activation::runRound(unsigned Head,
                                       std::optional<State> Start) {
  Round This{Head, Graph.Blocks[Head].LoopEnd};
  M.Events.beginRound();
  const uint64_t FootprintBefore = M.Footprint, StepsBefore = M.Steps,
                 PlacesBefore = M.Places, StoresBefore = M.OutputStores;
  Loops.push_back(&This);
  if (Start)
    runBlock(Head, std::move(*Start));
  runBlocks(Head + 1, This.End);
  Loops.pop_back();
  This.Steps = M.Steps - StepsBefore;
  This.OutputStores = M.OutputStores - StoresBefore;
  This.Footprint = M.Footprint - FootprintBefore;
  This.Places = M.Places - PlacesBefore;
  return This;
}

void Activation::commit(Round &Done) {
  M.Events.commit();
  for (auto &[Index, Leaving] : Done.Exits)
    flowTo(Index, std::move(Leaving));
}

/// A change in a register that the next round overwrites is not worth a round.
/// What it holds at the back edge has been judged there.
static void ignoreDeadRegisters(const Block &Head, Slice Flags,
                                const State &Invariant, State &BackEdge) {
  for (const Slice Bytes : Head.DeadOnEntry) {
    // Reports say which registers are secret, whether they are dead or not.
    if (anySecret(BackEdge[Bytes]) && !anySecret(Invariant[Bytes]))
      continue;
    copy(Invariant[Bytes], BackEdge.edit(Bytes).begin());
    if (Bytes.overlaps(Flags))
      BackEdge.PossibleFlags = Invariant.PossibleFlags;
  }
}

void Activation::runLoop(unsigned Head) {
  // Paths that enter in the middle get a round of their own, so that every
  // later one starts at the head.
  const auto Body = MutableArrayRef(Pending).slice(
      Head + 1, Graph.Blocks[Head].LoopEnd - Head - 1);
  if (any_of(Body, [](const auto &Waiting) { return bool(Waiting); })) {
    Round First = runRound(Head, std::nullopt);
    commit(First);
  }

  for (Progress SoFar; Pending[Head];) {
    State Entry = std::move(*std::exchange(Pending[Head], nullptr));
    Entry.Path = M.Past.openLoop(Entry.Path, M.Values.size());
    Round This = runRound(Head, Entry);
    SoFar.add(This);
    if (!Pending[Head] || isSweeping(This, SoFar) ||
        shouldUnroll(This, SoFar)) {
      commit(This);
      continue;
    }

    if (SoFar.Rounds > 1)
      Outer.LongLoops.insert({&Graph.Blocks[Head], SoFar.FirstPlaces});
    State Invariant = Entry;
    for (Widening How{M.Shared.newJoin(), 1}; Pending[Head]; ++How.Round) {
      const std::unique_ptr<State> BackEdge = std::move(Pending[Head]);
      ignoreDeadRegisters(Graph.Blocks[Head], M.Convention.Flags, Invariant,
                          *BackEdge);
      How.Limits = This.Limits;
      // Beside secrets, an index that loses its bound loses the proof.
      How.CautiousRounds = This.Footprint ? 4 : 2;
      if (!widen(M.Shared, Invariant, *BackEdge, How)) {
        closeLoop(M.Shared, How.Join, Entry, Invariant, *BackEdge);
        break;
      }
      M.Events.discard();
      This = runRound(Head, Invariant);
    }
    commit(This);
  }
}

} // namespace onsoc::verifier
