//===- Lower.h - The last changes to the IR ---------------------*- C++ -*-===//
//
// Made to a copy of the function for each attempt to generate its code. One
// file each.
//
//===----------------------------------------------------------------------===//

#ifndef ONSOC_LLVM_PASS_LOWER_LOWER_H
#define ONSOC_LLVM_PASS_LOWER_LOWER_H

#include "llvm_pass/Analysis/Secrecy.h"
#include "llvm_pass/IR/Marker.h"

namespace llvm {
class MachineInstr;
} // namespace llvm

namespace onsoc {

class TargetHooks;

// Pack.cpp

/// Whether the target has registers for all that \p Subroutine takes and
/// returns.
bool interfaceFits(const llvm::Function &Subroutine, const TargetHooks &T);
/// Replaces the subroutine \p Old, here and in its callers, by one that has a
/// value for each register of the convention.
llvm::Function &packSubroutine(llvm::Function &Old, const TargetHooks &T);

// ExtraArguments.cpp

/// Takes out of the type of the packed subroutine \p Old, and out of its calls,
/// the arguments for which LLVM has no register. No step may follow this one.
void detachExtraArguments(llvm::Function &Old, const TargetHooks &T);

// Rematerialise.cpp

/// Reads a secret again where it is needed, rather than keep it in between. If
/// \p Eagerly, also redoes any cheap arithmetic there.
void rematerialise(llvm::Function &F, const Secrecy &S, bool Eagerly);

// Reorder.cpp

/// Computes each value as late as possible, in the blocks that need more than
/// \p Budget bytes for secrets and then need fewer. Sums wide products column
/// by column, in the blocks that then need no more.
void computeLazily(llvm::Function &F, const Secrecy &S, unsigned Budget);

/// Cuts the code into blocks too short for the back end to reorder much.
void fenceOrder(llvm::Function &F);

// Division.cpp

/// Clamps each remainder that goes into the address of a store. That changes
/// nothing, but the code for a remainder does not show its range.
void clampRemainders(llvm::Function &F, const TargetHooks &T);
/// Has those whose divisors vary masked too, since the code may
/// not show the divisor's range either. Returns whether that changes anything.
bool askToLimitRemainders(llvm::Function &F);
/// Replaces the divisions that would call a library by branch-free loops.
void expandDivisions(llvm::Function &F, const TargetHooks &T);

// Harden.cpp

/// Rewrites what the back end would turn into a branch, an address or a trip
/// through the stack.
void harden(llvm::Function &F, const TargetHooks &T);

// Lanes.cpp and Integers.cpp, for harden(). Each returns what replaces the
// instruction, or null if that can stay.

llvm::Value *accessLaneInRegisters(llvm::IRBuilderBase &B, const TargetHooks &T,
                                   llvm::Instruction &I);
llvm::Value *expandIntegerOperation(llvm::IRBuilderBase &B,
                                    const TargetHooks &T, llvm::Instruction &I);
/// What computes \p I with no hidden choice; null if it has none.
llvm::Value *exposeChoice(llvm::IRBuilderBase &B, llvm::Instruction &I);

// Assembly.cpp

/// A copy of \p V whose value the back end cannot reason about.
llvm::Value *hideFromOptimiser(llvm::IRBuilderBase &B, const TargetHooks &T,
                               llvm::Value *V);
/// Passes each register of \p V through \p Text, in which $0 names it.
llvm::Value *passThroughAssembly(llvm::IRBuilderBase &B, const TargetHooks &T,
                                 llvm::Value *V, llvm::StringRef Text,
                                 Marker Tag);

// Records.cpp

/// Writes the records of \p F, and turns its markers into marks. A function
/// that has no records just loses its markers.
void emitRecords(llvm::Function &F, const TargetHooks &T);

// Tags.cpp

/// Tags inline assembly in its `srcloc`, the one piece of metadata that reaches
/// the machine instruction.
void tagAsMark(llvm::CallInst &Assembly, Marker M);
void tagAsFunctionRecord(llvm::CallInst &Assembly);
void tagAsExtraArgument(llvm::CallInst &Assembly);
/// What \p MI does to its register, if it is a mark.
std::optional<Marker> markOf(const llvm::MachineInstr &MI);
/// Whether \p MI writes the function's own record.
bool isFunctionRecord(const llvm::MachineInstr &MI);
bool isExtraArgument(const llvm::MachineInstr &MI);

} // namespace onsoc

#endif // ONSOC_LLVM_PASS_LOWER_LOWER_H
