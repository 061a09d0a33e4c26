//===- Steps.h - The steps that reshape a function --------------*- C++ -*-===//
//
// One file each. Those that return a bool say whether they changed the
// function, which outdates the Secrecy that they were given.
//
//===----------------------------------------------------------------------===//

#ifndef ONSOC_LLVM_PASS_PREPARE_STEPS_H
#define ONSOC_LLVM_PASS_PREPARE_STEPS_H

#include "llvm_pass/Analysis/Secrecy.h"
#include "llvm/IR/PassManager.h"

namespace llvm {
class MemIntrinsic;
class PassBuilder;
} // namespace llvm

namespace onsoc {

/// No register file is this large, so a larger local is not worth splitting.
inline constexpr uint64_t LargestSplitLocal = 4096;
/// In instructions. A function that grows past this is refused.
inline constexpr unsigned LargestFunction = 150'000;

// Steps.cpp

struct PrepareStep {
  /// Of the pass, after "onsoc-".
  llvm::StringLiteral Name;
  bool (*Run)(llvm::Function &, const Secrecy &,
              llvm::FunctionAnalysisManager &);
};

/// The steps that are taken until none changes anything. Each relies on those
/// before it having nothing left to do.
llvm::ArrayRef<PrepareStep> repeatedSteps();
/// Lets each step run alone, as in `opt -passes=onsoc-unroll`.
void registerPrepareSteps(llvm::PassBuilder &Builder);

// Addresses.cpp

/// Marks the addresses of annotated globals, the results of calls that return
/// annotated pointers, and the parameters that are secret only in part.
void markAnnotatedAddresses(llvm::Function &F);
/// Keeps the stock optimiser from splitting or folding annotated globals.
void pinAnnotatedGlobals(llvm::Module &M);
/// Turns markers on the addresses of locals and structs into markers on the
/// values that are loaded and stored there, and settles those of PointerSlot.h.
bool resolveAddressMarkers(llvm::Function &F, const Secrecy &S);
/// Drops the markers that make secret what is secret already.
bool dropRedundantMarkers(llvm::Function &F, const Secrecy &S);

// Wipes.cpp

/// Drops what holds a secret local in memory only so that it can be wiped or
/// hidden from the optimiser: volatile, empty assembly, explicit_bzero.
bool dropWipeBarriers(llvm::Function &F, const Secrecy &S);
/// Makes a volatile memset of each other wipe that a secret outlives.
bool inlineWipesAmongSecrets(llvm::Function &F, const Secrecy &S);
/// Makes a volatile memset of every call that wipes, for code whose secrets may
/// be on the stack.
bool inlineAllWipes(llvm::Function &F);

// FillLoops.cpp

/// Replaces the loops that fill a secret local with one byte by memset.
bool recogniseFillLoops(llvm::Function &F, const Secrecy &S,
                        llvm::FunctionAnalysisManager &FAM);

// Burners.cpp

/// Drops the needless calls to functions that only overwrite their own stack.
bool dropStackBurners(llvm::Function &F, const Secrecy &S);
/// Drops every such call, for code whose stack is wiped as a whole.
bool dropAllStackBurners(llvm::Function &F);

// Outputs.cpp

/// Moves to a local what is stored in an output and later overwritten.
bool keepWorkOutOfOutputs(llvm::Function &F, const Secrecy &S,
                          llvm::FunctionAnalysisManager &FAM);

enum class Parking {
  Nothing,
  /// Stores have been unrolled or split, so that the next try can follow them.
  Prepared,
  Parked,
};
/// The same, and says how far it has got.
Parking parkInLocals(llvm::Function &F, const Secrecy &S,
                     llvm::FunctionAnalysisManager &FAM);

// Coincidences.cpp

/// Copies the function for a length at which two stores to an output coincide.
bool separateCoincidingStores(llvm::Function &F, const Secrecy &S,
                              llvm::FunctionAnalysisManager &FAM);

// OutputsAcrossCalls.cpp

/// The same for an annotated function whose helpers are not inlined. It inlines
/// those that take part, and changes nothing if no value is parked.
bool keepWorkOutOfOutputsAcrossCalls(llvm::Function &F,
                                     llvm::FunctionAnalysisManager &FAM);

// BlockOperations.cpp

/// Replaces one copy or fill, of \p Length bytes, by loads and stores.
void expandToAccesses(llvm::MemIntrinsic &Operation, uint64_t Length,
                      const Secrecy &S);
/// Makes intrinsics of the calls to memcpy and its kin, which -ffreestanding
/// and _FORTIFY_SOURCE leave as calls.
bool recogniseBlockOperations(llvm::Function &F);
/// Replaces short copies and fills that involve secrets by loads and stores.
bool expandShortBlockOperations(llvm::Function &F, const Secrecy &S);
/// Replaces the others by loops.
bool expandLongBlockOperations(llvm::Function &F, const Secrecy &S,
                               llvm::FunctionAnalysisManager &FAM);

// AssemblyOperands.cpp

/// Settles on a register for the secret operands of inline assembly that may
/// also be memory, as with "rm" and "g". LLVM would always choose memory.
bool preferRegisterOperands(llvm::Function &F, const Secrecy &S);

// Neon.cpp

/// Replaces Arm's vector intrinsics on secret locals by loads and stores.
bool expandNeonAccesses(llvm::Function &F, const Secrecy &S);

// Members.cpp

/// Marks the addresses of arrays within structs, while the IR still shows them.
void markMembers(llvm::Function &F);
/// Makes a local of each such array in a secret local, so that an index into
/// it is known not to reach its neighbours. Leaves only the markers that
/// still bound such an index.
bool splitMembers(llvm::Function &F, const Secrecy &S);
bool dropMemberMarkers(llvm::Function &F);

// Unmerge.cpp

/// Keeps pointers to the locals that \p IsWanted apart from other pointers.
bool unmergeLocals(llvm::Function &F, llvm::FunctionAnalysisManager &FAM,
                   llvm::function_ref<bool(const llvm::AllocaInst *)> IsWanted);
bool unmergeSecretLocals(llvm::Function &F, const Secrecy &S,
                         llvm::FunctionAnalysisManager &FAM);

// Unroll.cpp

/// Unrolls the loops whose counters index secret locals, and the very short.
bool unrollLoops(llvm::Function &F, const Secrecy &S,
                 llvm::FunctionAnalysisManager &FAM);

// Cells.cpp

/// Splits into words the secret arrays of bytes, so that a byte does not take
/// a register of its own.
void packByteArrays(llvm::Function &F);
/// Splits the secret locals that SROA has left: those indexed at run time, and
/// those with overlapping accesses.
bool splitRemainingLocals(llvm::Function &F, const Secrecy &S);

// Clamp.cpp

/// Limits the run-time offset of each store into a public local to its size.
bool clampPublicStores(llvm::Function &F, const Secrecy &S,
                       llvm::FunctionAnalysisManager &FAM);

// Flatten.cpp

/// Makes selects of the branches on secrets whose sides have no effects.
bool flattenSecretBranches(llvm::Function &F, const Secrecy &S);

} // namespace onsoc

#endif // ONSOC_LLVM_PASS_PREPARE_STEPS_H
