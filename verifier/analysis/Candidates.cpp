//===- Candidates.cpp - Pointers that are set at run time -----------------===//

#include "verifier/analysis/Candidates.h"
#include "verifier/analysis/solver/Solver.h"

using namespace llvm;

namespace onsoc::verifier {

static constexpr uint64_t Effort = 200'000;

/// The addresses that a word may be, if it is one of a few, or null.
static std::optional<Targets> targetsIn(const Value &Word) {
  Targets Found;
  for (const Form &Each : Word.Forms)
    if (Each.isExactlyIn(region::Image))
      Found.push_back(Each.Offset.first());
    else if (Each.isNumber() && Each.Offset.asUnsigned().High == 0)
      Found.push_back(0);
    else
      return std::nullopt;
  return Found;
}

static void unite(std::optional<Targets> &Into,
                  const std::optional<Targets> &More) {
  if (!Into || !More) {
    Into.reset();
    return;
  }
  append_range(*Into, *More);
  sort(*Into);
  Into->erase(unique(*Into), Into->end());
}

/// Whether the analysis has left out a path, or has guessed.
static bool isIncomplete(const Event &Next) {
  const auto *Claim = std::get_if<event::Claim>(&Next.What);
  const auto *Callee = std::get_if<event::Summarised>(&Next.What);
  return std::holds_alternative<event::Gap>(Next.What) ||
         (Claim && Claim->Is == event::Standing::Guessed) ||
         (Callee && any_of(*Callee->Events, isIncomplete));
}

std::optional<Targets> Candidates::returnedBy(uint64_t Start, Isa &Target) {
  const std::lock_guard Guard(Lock);
  const auto [Known, IsNew] = Results.try_emplace(Start);
  if (!IsNew)
    return Known->second;
  bool IsComplete = true;
  Trace Events([&](const Event &Next) { IsComplete &= !isIncomplete(Next); });
  Machine M(Code, Target, {}, Events);
  auto HasFailed = [&] { return !IsComplete; };
  Solver Fixpoint(M, {Effort, true, SolverOptions::Snapshots::None}, HasFailed);
  const std::optional<State> Exit = Fixpoint.solve(Start, Signature());
  if (!Exit || !IsComplete || Fixpoint.exhaustion())
    return std::nullopt;
  Known->second = Targets();
  unite(Known->second,
        targetsIn(M.Shared.readAddress(
            (*Exit)[M.Convention.IntegerResults.front()], Exit->Known)));
  if (Known->second)
    erase(*Known->second, 0);
  if (Known->second && Known->second->empty())
    Known->second.reset();
  return Known->second;
}

const Candidates::Stores &Candidates::storesOf(uint64_t Start, Isa &Target) {
  const auto [Known, IsNew] = Functions.try_emplace(Start);
  Stores &Found = Known->second;
  if (!IsNew)
    return Found;
  Trace Events([&](const Event &Next) {
    // A path that goes wrong as it returns has nothing more to store.
    if (std::holds_alternative<event::Gap>(Next.What))
      Found.IsComplete &= Code.decode(Next.At, Target).endsWith(Op::Return);
    if (std::holds_alternative<event::Snapshot>(Next.What))
      Found.Reached[Next.At.Address] =
          Next.At.Address + Code.decode(Next.At, Target).Lifted.Size;
  });
  MachineOptions Shallow;
  Shallow.FollowsCalls = false;
  Machine M(Code, Target, Shallow, Events);
  const unsigned Size = M.Convention.PointerSize;
  auto NoteStore = [&](uint64_t At, Cells Bytes, const State &Now) {
    for (uint64_t Word = alignDown(At, Size); Word < At + Bytes.size();
         Word += Size) {
      const bool IsWhole = Word >= At && Word + Size <= At + Bytes.size();
      unite(Found.Words.try_emplace(Word, Targets()).first->second,
            IsWhole ? targetsIn(M.Shared.readAddress(
                          Bytes.slice(Word - At, Size), Now.Known))
                    : std::nullopt);
    }
  };
  M.NoteImageStore = NoteStore;
  auto Never = [] { return false; };
  Solver Fixpoint(M, {Effort, false, SolverOptions::Snapshots::Secrets}, Never);
  Fixpoint.solve(Start, Signature());
  Found.IsComplete &= !Fixpoint.exhaustion();
  return Found;
}

std::optional<Targets> Candidates::findStored(uint64_t Variable, Isa &Target) {
  const Image &File = Code.Subject.fileAt(Variable);
  // Other files can name what is offered to them, and tables what they hold.
  const Symbol *Named = File.symbolAt(Variable);
  if ((Named && Named->IsOffered) || Variable % File.pointerSize() ||
      any_of(make_second_range(File.Slots), [&](const Slot &Each) {
        return Each.Target == Variable && Each.IsBinding;
      }))
    return std::nullopt;

  std::optional<Targets> Found = Targets();
  for (const Section &Text : File.Sections) {
    if (!Text.Executable)
      continue;
    const auto Mentions =
        Target.findMentions(Text.Bytes, Text.Address, Variable);
    if (!Mentions)
      return std::nullopt;
    for (const uint64_t At : *Mentions) {
      const uint64_t Start = File.functionStartBefore(At);
      if (!File.isCode(Start))
        return std::nullopt;
      const Stores &Does = storesOf(Start, Target);
      const auto After = Does.Reached.upper_bound(At);
      if (!Does.IsComplete || After == Does.Reached.begin() ||
          std::prev(After)->second <= At)
        return std::nullopt;
      if (const auto Word = Does.Words.find(Variable); Word != Does.Words.end())
        unite(Found, Word->second);
    }
  }
  return Found;
}

std::optional<Targets> Candidates::storedIn(uint64_t Variable, Isa &Target) {
  const std::lock_guard Guard(Lock);
  const auto [Known, IsNew] = Variables.try_emplace(Variable);
  if (IsNew)
    Known->second = findStored(Variable, Target);
  return Known->second;
}

} // namespace onsoc::verifier
