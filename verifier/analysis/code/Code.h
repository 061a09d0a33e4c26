//===- Code.h - Instructions, decoded once ----------------------*- C++ -*-===//

#ifndef ONSOC_VERIFIER_ANALYSIS_CODE_CODE_H
#define ONSOC_VERIFIER_ANALYSIS_CODE_CODE_H

#include "verifier/analysis/code/Program.h"
#include "llvm/ADT/DenseMap.h"
#include <deque>

namespace onsoc::verifier {

/// A decoded instruction.
struct Step {
  const Effect *last() const {
    return Lifted.Effects.empty() ? nullptr : &Lifted.Effects.back();
  }
  bool endsWith(Op Does) const { return last() && last()->Does == Does; }
  bool isUnderstood() const {
    return Lifted.Is == Instruction::Status::Lifted && !IsUnresolved;
  }

  Position At;
  /// Counts from 1.
  uint32_t Index;
  Instruction Lifted;
  /// Whether a relocation or a patch leaves its bytes unknown.
  bool IsUnresolved;
  bool TakesVariableTime;
  /// The address of the symbol that a relocation in it names, if one does.
  uint64_t Names;
};

/// Where code and data refer to each other, as far as that is fixed.
class Links {
public:
  explicit Links(const Program &Subject);

  Position positionOf(uint64_t Address) const {
    return {Subject.withoutThumbBit(Address),
            DecodeMode(Address != Subject.withoutThumbBit(Address))};
  }
  /// In a file that is not yet laid out, the address of the symbol that a
  /// relocation in these bytes names; otherwise 0.
  uint64_t symbolNamedIn(uint64_t Address, uint64_t Size) const;
  /// The relocations of such a file, as the symbol that each place names.
  llvm::ArrayRef<std::pair<uint64_t, uint64_t>>
  relocationsIn(uint64_t Begin, uint64_t End) const;

  /// Whether a jump to Target is a tail call, rather than more of the function
  /// that begins at Start.
  bool leavesFunction(uint64_t Start, uint64_t Target) const;
  /// Where an exception leads, if the instruction is a call that expects one.
  std::optional<Position> landingPadOf(const Step &Call) const;
  /// Where execution may go on, if the instruction does not jump.
  std::optional<Position> after(const Step &Last) const;

  const Program &Subject;

private:
  std::vector<std::pair<uint64_t, uint64_t>> Relocations;
};

/// Not thread-safe. The steps that it returns never move or change.
class StepCache {
public:
  explicit StepCache(const Links &Layout) : Layout(Layout) {}

  const Step &decode(Position At, Isa &Target);
  const Step &operator[](uint32_t Index) const { return Steps[Index - 1]; }

private:
  const Links &Layout;
  std::deque<Step> Steps;
  /// In runs of addresses, because the next lookup is usually nearby.
  llvm::DenseMap<std::pair<uint64_t, DecodeMode>, std::vector<const Step *>>
      StepsAt;
};

/// Whether only a jump or a return can come after it in the same block.
bool endsBlock(const Step &Last);

} // namespace onsoc::verifier

#endif // ONSOC_VERIFIER_ANALYSIS_CODE_CODE_H
