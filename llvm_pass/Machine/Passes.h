//===- Passes.h - The machine passes ----------------------------*- C++ -*-===//
//
// One file each. They see only shielded functions. Passes.cpp registers them
// for `llc -run-pass`.
//
//===----------------------------------------------------------------------===//

#ifndef ONSOC_LLVM_PASS_MACHINE_PASSES_H
#define ONSOC_LLVM_PASS_MACHINE_PASSES_H

#include "llvm_pass/Analysis/Secrecy.h"
#include "llvm/ADT/BitVector.h"
#include "llvm/IR/DebugLoc.h"

namespace llvm {
class LiveIntervals;
class MachineFunction;
class TargetPassConfig;
} // namespace llvm

namespace onsoc {

class TargetHooks;

/// In SSA form: if a secret may set a sticky bit of the floating-point status,
/// puts the status back wherever other code gets control.
void restoreStatus(llvm::MachineFunction &MF, const TargetHooks &T,
                   const Secrecy &S);

/// Before allocation: forbids the spills that could not be parked, so that the
/// allocator spills public values instead.
void pinSecrets(llvm::MachineFunction &MF, llvm::LiveIntervals &Intervals,
                const TargetHooks &T, const Secrecy &S);

struct ParkingOutcome {
  bool Fits = true;
  /// If it does not fit, a spill that found no lane.
  llvm::DebugLoc Overflow;
  unsigned Bytes = 0, Registers = 0;
};

/// After allocation: moves each spilled secret to a lane of a vector register.
/// It tries to leave whole registers for \p CallersBytes.
ParkingOutcome parkSecrets(llvm::MachineFunction &MF, const TargetHooks &T,
                           const Secrecy &S, unsigned CallersBytes);

/// The same for a copy: parks the spills that are used most, as far as there
/// are lanes.
void parkHottestSpills(llvm::MachineFunction &MF, const TargetHooks &T);

/// Before allocation, and after it, for a copy whose stack is sealed.
void reserveSealRegisters(llvm::MachineFunction &MF,
                          llvm::LiveIntervals &Intervals, const TargetHooks &T);
void sealSpills(llvm::MachineFunction &MF, const TargetHooks &T);

/// Last: clears what is left of secrets wherever other code gets control.
void scrubRegisters(llvm::MachineFunction &MF, const TargetHooks &T,
                    const Secrecy &S, bool SpillsSecrets);

/// The same for a copy, in which any register may be secret. Its wrapper clears
/// them when it returns. Only a cautious copy clears them for a call to other
/// code.
void scrubCopy(llvm::MachineFunction &MF, const TargetHooks &T);

/// Completes the count in the function's record. No pass after this one copies
/// or deletes a mark.
/// \p Elsewhere are those in its copies. Returns how many \p MF has itself.
unsigned countMarks(llvm::MachineFunction &MF, unsigned Elsewhere);

struct StackFrame {
  /// The most that the function itself uses below its caller's stack pointer:
  /// return address, saved registers, realignment and red zone included. None
  /// if that depends on its input.
  std::optional<uint64_t> Bytes;
  /// The most that a call of its own passes on the stack.
  uint64_t ArgumentBytes = 0;
  /// The names of what it calls, library routines included. That of an indirect
  /// call is empty.
  llvm::SmallVector<std::string, 0> Callees;
};

/// Once the prologue is written.
StackFrame measureFrame(const llvm::MachineFunction &MF);

/// While calls still set up their frames: the names of the callees that may get
/// arguments on the stack.
llvm::SmallVector<std::string, 0>
findStackCalls(const llvm::MachineFunction &MF);

/// What the passes have found out about one function.
struct MachineReport {
  ParkingOutcome Outcome;
  StackFrame Frame;
  llvm::SmallVector<std::string, 0> StackCalls;
  unsigned MarksInCopies = 0;
  /// For a subroutine: by register, whether a call to it may change that one.
  llvm::BitVector Clobbers;
  /// For a subroutine: the most secrets that its callers keep across a call.
  unsigned CallersBytes = 0;
};
using ReportFinder = std::function<MachineReport *(const llvm::Function &)>;

/// Before allocation: gives each call to a subroutine its exact clobbers, and
/// relieves a subroutine of saving registers. Returns false if a call cannot be
/// made.
bool applyClobbers(llvm::MachineFunction &MF, const TargetHooks &T,
                   const ReportFinder &Reports);
/// Once the code of a subroutine is final.
llvm::BitVector collectClobbers(const llvm::MachineFunction &MF);

/// Puts each pass in its place in the stock pipeline.
void insertMachinePasses(llvm::TargetPassConfig &Config,
                         const ReportFinder &Reports);

} // namespace onsoc

#endif // ONSOC_LLVM_PASS_MACHINE_PASSES_H
