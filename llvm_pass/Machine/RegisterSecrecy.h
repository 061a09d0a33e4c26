//===- RegisterSecrecy.h - Which registers are secret -----------*- C++ -*-===//
//
// A load is secret unless its memory operand shows, by the analysis of the IR,
// that it is not. So whatever the back end forgets errs towards secret.
//
//===----------------------------------------------------------------------===//

#ifndef ONSOC_LLVM_PASS_MACHINE_REGISTERSECRECY_H
#define ONSOC_LLVM_PASS_MACHINE_REGISTERSECRECY_H

#include "llvm_pass/Analysis/Secrecy.h"
#include "llvm/ADT/BitVector.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/CodeGen/MachineFunction.h"

namespace onsoc {

class SpillWebs;
class TargetHooks;

/// The text of \p MI if it is inline assembly; otherwise empty.
llvm::StringRef assemblyOf(const llvm::MachineInstr &MI);
/// Whether \p MI is inline assembly from the source that has instructions.
bool isUsersAssembly(const llvm::MachineInstr &MI);

/// Null unless \p MI is a direct call.
const llvm::Function *functionCalledBy(const llvm::MachineInstr &MI);
/// Null unless \p MI calls a subroutine.
const llvm::Function *subroutineCalledBy(const llvm::MachineInstr &MI);

/// A register that is dead still counts for as long as it keeps its value.
class RegisterSecrecy {
public:
  /// One bit for each register unit.
  using State = llvm::BitVector;

  /// Without \p Spills, every reload is secret or none is, as \p StackIsSecret
  /// says.
  RegisterSecrecy(llvm::MachineFunction &MF, const TargetHooks &T,
                  const Secrecy &S, const SpillWebs *Spills = nullptr,
                  bool StackIsSecret = false);

  const State &atEntryOf(const llvm::MachineBasicBlock &MBB) const {
    return Entries[MBB.getNumber()];
  }
  void step(const llvm::MachineInstr &MI, State &Units);

  bool producesSecret(const llvm::MachineInstr &MI, const State &Units) const;
  bool isSecret(llvm::Register R, const State &Units) const;
  void setSecret(llvm::Register R, bool IsSecret, State &Units);
  bool isSecretWeb(unsigned Number) const { return SecretWebs[Number]; }

private:
  bool loadsSecret(const llvm::MachineInstr &MI) const;
  bool returnsSecret(const llvm::MachineInstr &Call) const;

  const llvm::MachineFunction &MF;
  const llvm::TargetRegisterInfo &TRI;
  const TargetHooks &T;
  const Secrecy &S;
  const SpillWebs *Spills;
  const bool StackIsSecret;
  llvm::SmallVector<State, 0> Entries;
  /// Flow-insensitive: these hold throughout the function.
  llvm::BitVector SecretWebs, SecretVirtualRegisters;
  /// The texts of the inline assembly that is given a way to read secrets.
  llvm::StringSet<> SecretAssembly;
  bool Changed = false;
};

} // namespace onsoc

#endif // ONSOC_LLVM_PASS_MACHINE_REGISTERSECRECY_H
