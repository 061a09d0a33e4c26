//===- Loops.cpp - The order of blocks, and the fixpoint of a loop --------===//

#include "verifier/analysis/domain/Join.h"
#include "verifier/analysis/solver/Activation.h"

using namespace llvm;

namespace onsoc::verifier {

// A loop is followed round by round, which keeps its counters and pointers
// exact, for so many rounds or steps: more if its length is fixed than if it is
// merely small. Once the whole analysis has become costly, none is.
static constexpr unsigned FixedRounds = 4096, SmallRounds = 130;
static constexpr uint64_t FixedSteps = 50'000, SmallSteps = 10'000;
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
    for (const Limit &Each : Outcomes.Limits)
      if (Loop->Limits.size() < 16 && !is_contained(Loop->Limits, Each))
        Loop->Limits.push_back(Each);
  }
}

/// Whether a loop of fixed length is moving over a stack that holds secrets.
/// Only exact accesses keep them apart from what is public, and wipe them.
/// Repeats is how many rounds in a row have accessed the same bytes again.
bool Activation::isSweeping(const Round &Last, unsigned Rounds,
                            unsigned Repeats) const {
  // One that may end early is followed too, if it is short and has a limit.
  const bool HasLimit = Last.IsCounted && !Last.OutputStores &&
                        Last.Steps < ShortRound && Rounds < CountedRounds;
  return (Last.IsFixed || HasLimit) && Last.Footprint &&
         Rounds < SweepingRounds &&
         Repeats < (Last.Steps < ShortRound ? RoundsInAWord : 1) &&
         M.Steps < Outer.Options.Effort / 2;
}

bool Activation::shouldUnroll(const Round &Last, unsigned Rounds,
                              uint64_t Spent) const {
  if (!Outer.Options.IsThorough)
    return false;
  // Beside secrets, a counter that is not exact is likely to lose the proof.
  if (Last.IsFixed && Last.Footprint && Rounds < FewRounds)
    return M.Steps < Outer.Options.Effort / 2;
  if (M.Steps > StepsWhileUnrolling)
    return false;
  if (Last.IsFixed)
    return Rounds < FixedRounds && Spent < FixedSteps;
  if (Last.OutputStores && Outer.Options.KeepsOutputLoops)
    return false;
  return Last.IsNarrow && Rounds < SmallRounds && Spent < SmallSteps;
}

/// Leaves the state at the back edge pending at the head, and the events held.
Activation::Round Activation::runRound(unsigned Head,
                                       std::optional<State> Start) {
  Round This{Head, Graph.Blocks[Head].LoopEnd};
  M.Events.begin();
  const uint64_t FootprintBefore = M.Footprint, StepsBefore = M.Steps,
                 StoresBefore = M.OutputStores;
  Loops.push_back(&This);
  if (Start)
    runBlock(Head, std::move(*Start));
  runBlocks(Head + 1, This.End);
  Loops.pop_back();
  This.Steps = M.Steps - StepsBefore;
  This.OutputStores = M.OutputStores - StoresBefore;
  This.Footprint = M.Footprint - FootprintBefore;
  return This;
}

void Activation::commit(Round &Done) {
  M.Events.commit();
  for (auto &[Index, Leaving] : Done.Exits)
    flowTo(Index, std::move(Leaving));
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

  const uint64_t StepsBefore = M.Steps;
  uint64_t Footprint = 0;
  for (unsigned Rounds = 1, Repeats = 0; Pending[Head]; ++Rounds) {
    const State Entry = std::move(*std::exchange(Pending[Head], nullptr));
    State Invariant = Entry;
    Invariant.Path = M.Past.openLoop(Entry.Path, M.Values.size());
    Round This = runRound(Head, Invariant);
    Repeats = std::exchange(Footprint, This.Footprint) == This.Footprint
                  ? Repeats + 1
                  : 0;
    if (Pending[Head] && (isSweeping(This, Rounds, Repeats) ||
                          shouldUnroll(This, Rounds, M.Steps - StepsBefore))) {
      commit(This);
      continue;
    }

    for (Widening How{M.Shared.newJoin(), 1}; Pending[Head]; ++How.Round) {
      const std::unique_ptr<State> BackEdge = std::move(Pending[Head]);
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
