//===- SealHooks.h - What a sealed stack needs of the CPU -------*- C++ -*-===//

#ifndef ONSOC_LLVM_PASS_TARGET_SEALHOOKS_H
#define ONSOC_LLVM_PASS_TARGET_SEALHOOKS_H

#include "abi/Seal.h"
#include "llvm_pass/IR/SealRoutine.h"
#include "llvm_pass/Target/TargetHooks.h"
#include "llvm/IR/IRBuilder.h"

namespace onsoc {

/// A vector register that is spilled or reloaded, in parts of up to 16 bytes.
struct VectorSpill {
  llvm::MCRegister Value;
  unsigned Parts, PartBytes;
};

class SealHooks {
public:
  virtual ~SealHooks() = default;

  virtual const abi::SealRegisters &registers() const = 0;
  /// All that an aligned routine or a call to it changes, and the key.
  virtual llvm::ArrayRef<llvm::StringLiteral> reservedRegisters() const = 0;
  /// The extensions that the routines use.
  virtual llvm::StringRef routineFeatures() const = 0;
  /// One that every CPU with those has, and that helps the copies.
  virtual llvm::StringRef impliedFeatures() const { return ""; }

  /// As inline assembly. \p Body has the attributes of the routine's function.
  virtual std::string codeOf(SealRoutine Which,
                             const llvm::Function &Body) const = 0;
  /// Calls a load or a store. A value is a 64-bit integer, or a vector of two.
  virtual llvm::Value *access(llvm::IRBuilderBase &B, SealRoutine Which,
                              llvm::Value *Address,
                              llvm::Value *Stored) const = 0;
  /// The constraints of a call to a routine that opens. That which asks the
  /// kernel may change every register that a C function may.
  virtual std::string clobbersOf(SealRoutine Opener) const = 0;
  /// Inline assembly that calls it, with the distance in $0.
  virtual std::string callOf(SealRoutine Opener) const = 0;
  /// After allocation: calls an aligned routine on the stack object \p Slot.
  /// It keeps every register that is not reserved, and the flags.
  virtual llvm::MachineInstr *accessSlot(InsertionPoint At,
                                         const TargetHooks &T,
                                         const llvm::Function &Routine,
                                         int Slot, unsigned Offset) const = 0;
  /// Nothing if \p Value, of which \p Bytes are spilled, is no such register.
  virtual std::optional<VectorSpill> vectorIn(llvm::MCRegister Value,
                                              unsigned Bytes,
                                              const TargetHooks &T) const = 0;
  /// Copies a part of it to the routines' Value register, or from there.
  virtual void movePart(InsertionPoint At, const TargetHooks &T,
                        VectorSpill Whole, unsigned Part,
                        bool IsSpill) const = 0;

protected:
  /// A call to a load or a store, with the constraints of its two operands. A
  /// loaded value comes before the address, and a stored one after it.
  struct AccessAssembly {
    std::string Text, Address, Value, MoreClobbers;
  };

  /// The constraints that keep two calls to routines from being interleaved.
  std::string clobbers() const;
  llvm::CallInst *emit(llvm::IRBuilderBase &B, SealRoutine Which,
                       const AccessAssembly &Code, llvm::Value *Address,
                       llvm::Value *Stored) const;
};

const SealHooks &x86SealHooks();
const SealHooks &aarch64SealHooks();

} // namespace onsoc

#endif // ONSOC_LLVM_PASS_TARGET_SEALHOOKS_H
