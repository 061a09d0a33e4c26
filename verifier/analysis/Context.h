//===- Context.h - What all parts of one analysis share ---------*- C++ -*-===//

#ifndef ONSOC_VERIFIER_ANALYSIS_CONTEXT_H
#define ONSOC_VERIFIER_ANALYSIS_CONTEXT_H

#include "verifier/analysis/Analysis.h"
#include "verifier/analysis/Regions.h"
#include "verifier/analysis/State.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/DenseSet.h"

namespace onsoc::verifier {

/// A decoded instruction.
struct Step {
  Position At;
  uint32_t Index;
  Instruction Lifted;
  /// Whether a relocation or a patch leaves its bytes unknown.
  bool IsUnresolved;

  const Effect *last() const {
    return Lifted.Effects.empty() ? nullptr : &Lifted.Effects.back();
  }
};

/// How many bytes a call puts on the stack.
inline unsigned pushedSize(const Abi &Convention) {
  return Convention.LinkRegister.empty() ? Convention.PointerSize : 0;
}

/// A place in one of region::Stacks.
struct StackSlot {
  RegionId Region;
  int64_t Offset;
  unsigned Size = 0;
};

/// Nothing if the value is not one known place on the stack.
std::optional<StackSlot> asStackSlot(const Value &Pointer);

/// A call that has not yet returned.
struct Frame {
  uint64_t Start;
  /// Null for the checked function.
  const Step *CallSite;
  Value ReturnAddress;
  /// The stack pointer on entry.
  StackSlot Top;
  /// The registers that it must keep but has not yet saved, and their cells.
  std::vector<std::pair<Slice, llvm::SmallVector<Cell, 8>>> Unsaved;
  /// Where it has saved the others. These are in no buffer, so no access by a
  /// run-time index reaches them.
  llvm::SmallVector<StackSlot, 8> Saved;
};

class Context {
public:
  Context(const Program &Subject, Isa &Target, const AnalysisOptions &Options);

  /// Forgets all but the decoded code, to check the function at Address.
  void restart(uint64_t Address);

  const Step &decode(Position At);
  Position positionOf(uint64_t Address) const {
    return {File.withoutThumbBit(Address),
            DecodeMode(Address != File.withoutThumbBit(Address))};
  }
  const Step *current() const { return Current; }
  void moveTo(const Step *Next) {
    Current = Next;
    Values.CurrentStep = Next ? Next->Index : 0;
  }

  /// Makes Into the bytes of an operand.
  void fetch(const State &Now, const Operand &From, MutableCells Into);
  Value read(const State &Now, Slice Register) const {
    return Values.read(Now[Register], Now.Known);
  }
  std::optional<StackSlot> stackPointer(const State &Now) const {
    return asStackSlot(read(Now, Convention.StackPointer));
  }
  bool isSaved(RegionId Region, int64_t Offset) const;
  bool isDeclaredSecret(RegionId Region, int64_t Offset) const;
  /// Makes Into a new secret. Origin says where it comes from, as a noun.
  void introduce(MutableCells Into, const llvm::Twine &Origin);

  /// For each register that holds secrets, the bytes from first to last.
  std::vector<Slice> secretRegisters(const State &Now,
                                     llvm::ArrayRef<Slice> Except = {}) const;

  /// The current instruction breaks a rule, by this secret among its operands.
  void report(Rule Broken, const State &Now, NodeId Secret);
  /// It breaks a rule if any register but these holds a secret.
  bool reportSecretRegisters(Rule Broken, const State &Now,
                             llvm::ArrayRef<Slice> Except = {});
  /// It calls a function that needs interrupts off, while they may be on.
  void reportUnmaskedCall(llvm::StringRef Callee);
  void giveUp(const llvm::Twine &Reason, Position At);
  void giveUp(const llvm::Twine &Reason) { giveUp(Reason, site()); }
  void assume(const llvm::Twine &Claim);
  /// The current instruction, or the call to it if it is in the PLT.
  Position site() const;
  /// The current instruction's place, for the text of an assumption.
  std::string here() const { return File.describe(site().Address); }

  const Program &Subject;
  const Image &File;
  Isa &Target;
  const Abi &Convention;
  const AnalysisOptions &Options;

  /// Spans them all.
  Slice DebugRegisters;

  /// The checked function, with the Thumb bit.
  uint64_t Start = 0;
  Regions Layout;
  Nodes Values;
  /// The checked function's is first.
  std::vector<Frame> Frames;
  /// While a recursion is solved, the stack from here up is not the real one.
  std::optional<StackSlot> HiddenStack;
  /// The pointers that have been read from variables since the last call, and
  /// what they start as.
  std::map<uint64_t, uint64_t> VariablePointers;
  /// The second of the last two constants to be compared, which the flags do
  /// not remember. A loop may end there.
  int64_t LastBound = 0;
  /// The slots with a pointer to secrets that other code could take for its
  /// own, and why that would be a gap. One that is read back is a spill.
  std::map<std::pair<RegionId, int64_t>, Gap> ExposedSlots;
  std::set<std::pair<RegionId, int64_t>> ReloadedSlots;
  /// Whether these assumptions about public pointers have been listed.
  bool AssumedForeign = false, AssumedPublic = false;
  /// Whether the call that has just returned was to code in the file.
  bool LastCallWasAnalysed = false;
  /// The far bytes of vector arguments of unstated width, by their offsets.
  /// They are secret if they are used, but no residue while they stay there.
  std::vector<std::pair<uint16_t, Cell>> Doubtful;
  Outcome Result;

private:
  bool isInPlt(const Step &Here) const;
  Violation *addViolation(Rule Broken, NodeId Secret);

  const Step *Current = nullptr;
  /// Index 0 stands for the function's entry.
  std::deque<Step> Steps;
  /// In runs of addresses, because the next lookup is usually nearby.
  llvm::DenseMap<std::pair<uint64_t, DecodeMode>, std::vector<const Step *>>
      StepsAt;
  std::unordered_map<uint64_t, std::array<Cell, 8>> AddressCells;
  llvm::StringMap<unsigned> OriginIndices;
  std::vector<llvm::StringRef> Origins;
  llvm::DenseSet<std::pair<unsigned, uint64_t>> Reported;
  std::set<std::pair<uint64_t, std::string>> ReportedGaps;
};

} // namespace onsoc::verifier

#endif // ONSOC_VERIFIER_ANALYSIS_CONTEXT_H
