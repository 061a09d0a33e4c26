//===- Machine.h - What the transfer functions work on ----------*- C++ -*-===//

#ifndef ONSOC_VERIFIER_ANALYSIS_TRANSFER_MACHINE_H
#define ONSOC_VERIFIER_ANALYSIS_TRANSFER_MACHINE_H

#include "verifier/analysis/code/FileCode.h"
#include "verifier/analysis/domain/State.h"
#include "verifier/analysis/seal/Routine.h"
#include "verifier/analysis/transfer/Regions.h"
#include "verifier/analysis/transfer/Trace.h"
#include "llvm/Support/StringSaver.h"

namespace onsoc::verifier {

/// Nothing if the value is not one known place on the stack.
std::optional<StackSlot> asStackSlot(const Value &Pointer);

/// A call that has not yet returned.
struct Frame {
  uint64_t Start;
  /// Null for the checked function.
  const Step *CallSite;
  const CallChain *Callers;
  Value ReturnAddress;
  /// The stack pointer on entry.
  StackSlot Top;
  /// The return address and each callee-saved register, as they were on entry.
  /// The first has no register if it was pushed.
  llvm::SmallVector<std::pair<Slice, Word>, 0> Kept;
};

/// The first secret that one operation made from operands of one shape.
struct Precedent {
  using Key = std::tuple<uint64_t, uint64_t, unsigned>;

  Word Result;
  /// What it added to Exposure::Shown.
  RegionSet Shown = 0;
};

struct MachineOptions {
  bool Kernel = false;
  /// Whether anything looks at the registers between two instructions.
  bool WatchesRegisters = false;
  /// Whether the function is checked as onsoc-cc recorded it, and not by an
  /// entry that was written for it.
  bool IsCompiled = false;
  /// See event::Standing::Guessed.
  bool MayGuess = false;
  bool AllowsWipedStores = false;
  /// Whether the function records that it needs that waiver.
  bool IsWipedWrapper = false;
  /// Whether decisions on the addresses of undeclared memory are counted too.
  bool WatchesUndeclared = false;
  bool ChecksTiming = false;
  bool GivesSealKey = false;
  bool FollowsCalls = true;
  /// Without one, ifuncs and pointer variables are not followed.
  TargetFinder *Finder = nullptr;
};

/// The code, the values that states share, and the place that is being run.
class Machine {
public:
  Machine(FileCode &Code, Isa &Target, MachineOptions Options, Trace &Events);

  const Step *current() const { return Current; }
  void moveTo(const Step *Next) {
    Current = Next;
    Values.CurrentStep = Next ? Next->Index : 0;
  }
  /// The current instruction, or the call to it if it is in the PLT.
  Position site() const;
  /// That place, for the text of a claim.
  std::string here() const { return Subject.describe(site().Address); }
  /// Likewise: "a or b".
  std::string describe(llvm::ArrayRef<uint64_t> Addresses) const;

  /// Makes Into the bytes of an operand.
  void fetch(const State &Now, const Operand &From, MutableCells Into);
  CellBuffer operand(const State &Now, const Operand &From, unsigned Size) {
    CellBuffer Bytes(Size);
    fetch(Now, From, Bytes);
    return Bytes;
  }
  Value read(const State &Now, Slice Register) const {
    return Values.read(Now[Register], Now.Known);
  }
  std::optional<StackSlot> stackPointer(const State &Now) const {
    return asStackSlot(read(Now, Convention.StackPointer));
  }
  /// Where a function that is entered in this state will return to.
  Word returnAddressIn(const State &Now) const;
  /// How many bytes a call puts on the stack.
  unsigned pushedSize() const {
    return Convention.LinkRegister.empty() ? Convention.PointerSize : 0;
  }

  /// Makes Into a new secret. Origin says where it comes from, as a noun.
  void introduce(MutableCells Into, const llvm::Twine &Origin);
  llvm::StringRef originOf(NodeId Source) const {
    return Origins[Values[Source].Detail];
  }
  bool hasSecretRegister(const State &Now);
  /// For each register that holds secrets, the bytes from first to last.
  RegisterList secretRegisters(const State &Now,
                               llvm::ArrayRef<Slice> Except = {}) const;

  llvm::StringRef save(const llvm::Twine &Text) { return Strings.save(Text); }
  void record(event::Any What, RegisterList Registers = {});
  /// Names the operands of the current instruction that hold secrets.
  void record(event::Any What, const State &Now);
  /// Says whether any register but these holds a secret.
  bool handOver(event::Handover::Receiver To, const State &Now,
                llvm::ArrayRef<Slice> Except = {});
  void giveUp(const llvm::Twine &Reason) { record(event::Gap{save(Reason)}); }
  void claim(event::Standing Is, const llvm::Twine &Text) {
    record(event::Claim{Is, save(Text)});
  }
  void assume(const llvm::Twine &Text) {
    claim(event::Standing::Assumed, Text);
  }
  /// For a transfer function that has a sound way too, but a blurred one. Says
  /// whether it may rely on the claim instead.
  bool relyOn(event::Standing Is, const llvm::Twine &Text);

  FileCode &Code;
  const Program &Subject;
  Isa &Target;
  const Abi &Convention;
  const MachineOptions Options;

  /// The part of the register file that holds all debug registers.
  Slice DebugRegisters;
  const seal::Registers Sealing;
  /// The key of the last sealed stack to be opened, if one has been.
  NodeId SealKey = 0;

  Regions Layout;
  Domain Shared;
  Nodes &Values;
  History &Past;
  Trace &Events;

  /// Where the checked function starts.
  Position Start;
  /// The checked function's is first.
  std::vector<Frame> Frames;
  /// Whether the block being run ends in a computed jump or call, so that a
  /// table's entries are worth keeping apart.
  bool MayReadJumpTable = false;
  /// If set, gets each part of the stack that is accessed.
  llvm::function_ref<void(StackRange)> NoteStackAccess;
  /// If set, gets each store to a known address in the image.
  llvm::function_ref<void(uint64_t, Cells, const State &)> NoteImageStore;
  /// The work done so far: about one for each instruction.
  uint64_t Steps = 0;
  uint64_t OutputStores = 0;
  /// Whether a secret has been allowed on a stack, and whether the address of
  /// one has been stored elsewhere.
  bool HasOverflowed = false, HasStoredSecretAddress = false;
  /// Whether any function has stored a secret in the clear where its callers
  /// can read it. It is never reset, so it also covers summarised calls.
  bool HasLeftSecretForCaller = false;
  bool HasStoredInUndeclared = false;
  /// The sum of a hash of each access to a stack that may hold secrets.
  uint64_t Footprint = 0;
  /// Likewise of each access to variables that are followed.
  uint64_t Places = 0;

  /// The secret arguments that nothing has used yet, by their names.
  struct UnusedSecret {
    std::string Name;
    /// A pointer has its region, and a value the index of its origin.
    RegionSet Region;
    int32_t Origin;
  };
  std::vector<UnusedSecret> Unused;
  void noteUse(RegionSet Regions);
  void noteUse(Cells Bytes);
  bool HasSeenSecret = false;

  llvm::DenseMap<Precedent::Key, Precedent> Precedents;

  /// The far bytes of vector arguments of unstated width, by their offsets.
  /// They are secret if they are used, but no residue while they stay there.
  std::vector<std::pair<uint16_t, Cell>> UnstatedBytes;

private:
  bool isInPlt(const Step &Here) const;

  const Step *Current = nullptr;
  /// The index of the register in which a secret was last found.
  size_t LastHolder = 0;
  llvm::DenseMap<std::pair<uint64_t, uint64_t>, std::array<Cell, 8>>
      AddressCells;
  llvm::BumpPtrAllocator Allocator;
  llvm::UniqueStringSaver Strings{Allocator};
  llvm::DenseMap<const char *, unsigned> OriginIndices;
  std::vector<llvm::StringRef> Origins;
};

} // namespace onsoc::verifier

#endif // ONSOC_VERIFIER_ANALYSIS_TRANSFER_MACHINE_H
