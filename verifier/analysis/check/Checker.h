//===- Checker.h - Holds the solution to the rules --------------*- C++ -*-===//

#ifndef ONSOC_VERIFIER_ANALYSIS_CHECK_CHECKER_H
#define ONSOC_VERIFIER_ANALYSIS_CHECK_CHECKER_H

#include "verifier/analysis/check/Outcome.h"
#include "verifier/analysis/transfer/Machine.h"
#include "llvm/ADT/DenseSet.h"

namespace onsoc::verifier {

/// Judges the events of the solved states. It changes no state.
class Checker {
public:
  explicit Checker(Machine &M) : M(M) {}

  void check(const Event &Next);
  /// Judges what needs all of the events. Effort is what that may cost.
  void finish(uint64_t Effort);
  /// For an entry that was written by hand: a secret that is never used is more
  /// likely to be somewhere else than to be safe.
  void checkSecretsAreUsed();

  Outcome Result;

private:
  void judge(const Event &At, const event::SecretAddress &Of);
  void judge(const Event &At, const event::SecretStore &Of);
  void judge(const Event &At, const event::StackStore &Of);
  void judge(const Event &At, const event::SecretLeft &Of);
  void judge(const Event &At, const event::SecretChoice &Of);
  void judge(const Event &At, const event::VariableTime &Of);
  void judge(const Event &At, const event::Handover &Of);
  void judge(const Event &At, const event::UnmaskedCall &Of);
  void judge(const Event &At, const event::OutputWrite &Of);
  void judge(const Event &At, const event::SlotVisible &Of);
  void judge(const Event &At, const event::SlotReloaded &Of);
  void judge(const Event &At, const event::Claim &Of);
  void judge(const Event &At, const event::Gap &Of);
  void judge(const Event &At, const event::Call &);
  void judge(const Event &At, const event::KeyRequest &Of);
  void judge(const Event &At, const event::Summarised &Of);
  void judge(const Event &At, const event::Snapshot &Of);

  void checkWipes();
  void checkVisibleSlots();
  void checkOverwrites(uint64_t Effort);
  /// Null if the instruction is already known to break the rule.
  Violation *report(Rule Broken, const Event &At, NodeId Secret);
  void trace(NodeId Secret, Violation &Into);

  Machine &M;
  llvm::DenseSet<std::pair<unsigned, uint64_t>> Reported;
  /// Texts, which are interned, with where they were said if that matters.
  llvm::DenseSet<std::pair<const char *, uint64_t>> Said;
  std::set<std::shared_ptr<const std::vector<Event>>> Summaries;
  std::map<PointId, Event> OutputWrites;
  /// By instruction: its first event, and all that it writes.
  std::map<uint64_t, std::pair<Event, ByteSet>> StackStores;
  ByteSet Unwiped;
  std::map<std::pair<RegionId, int64_t>, Event> VisibleSlots;
  std::set<std::pair<RegionId, int64_t>> ReloadedSlots;
};

} // namespace onsoc::verifier

#endif // ONSOC_VERIFIER_ANALYSIS_CHECK_CHECKER_H
