//===- Join.h - Where paths meet --------------------------------*- C++ -*-===//

#ifndef ONSOC_VERIFIER_ANALYSIS_JOIN_H
#define ONSOC_VERIFIER_ANALYSIS_JOIN_H

#include "verifier/analysis/State.h"

namespace onsoc::verifier {

class Context;

/// Makes one state, or one word, stand for another as well.
class Joiner {
public:
  explicit Joiner(Context &Ctx) : Ctx(Ctx) {}
  /// For the head of a loop, where it widens, and says if anything changed.
  /// Meeting is not 0, and is the same for all rounds of one run of the loop.
  /// Round counts from 1: the later it is, the further a value leaps.
  Joiner(Context &Ctx, int32_t Meeting, unsigned Round,
         llvm::ArrayRef<uint64_t> Limits = {})
      : Ctx(Ctx), Meeting(Meeting),
        Limits(Round <= CautiousRounds ? Limits : Limits.take_front(0)),
        IsImpatient(Round > PatientRounds) {}

  /// Returns whether Into did not already stand for Other.
  bool join(State &Into, const State &Other);
  /// Makes Into what it is, or else Other, on a public condition.
  void blend(MutableCells Into, const Facts &IfOwn, Cells Other,
             const Facts &IfOther);
  /// Likewise, where a secret decides which.
  void chooseSecretly(MutableCells Into, Cells Other, const Facts &Known,
                      NodeId Secret);
  /// Gives each byte a new node, which is known to equal nothing else.
  void renew(State &Now, const Facts &Known);

private:
  /// For so many rounds a range stops at the limits that the loop compares, and
  /// for so many more a number that changes keeps some range.
  static constexpr unsigned CautiousRounds = 2, PatientRounds = 8;

  void joinCells(MutableCells Into, Cells Other);
  void joinWord(MutableCells Into, Cells Other);
  bool standsFor(Cells Word, Cells Other) const;
  void joinPage(Memory::Page &Into, const Memory::Page &Other);
  void joinMemory(Memory &Into, const Memory &Other);

  Context &Ctx;
  int32_t Meeting = 0;
  llvm::ArrayRef<uint64_t> Limits;
  bool IsImpatient = false;
  const Facts *OwnFacts = nullptr, *OtherFacts = nullptr;
  bool Changed = false;
};

} // namespace onsoc::verifier

#endif // ONSOC_VERIFIER_ANALYSIS_JOIN_H
