//===- Isa.h - The instructions that differ between CPUs --------*- C++ -*-===//

#ifndef ONSOC_AES_CONVERSION_ISA_H
#define ONSOC_AES_CONVERSION_ISA_H

#include "runtime/aes_onsoc/generator/Backend.h"
#include "runtime/aes_onsoc/generator/IR/Aes.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"

#include <memory>

namespace onsoc::aes {

/// Emits operations of the aes dialect in the LLVM dialect. Operands and
/// results are vectors of bytes. A null result says that there is no such
/// instruction.
class Isa {
public:
  using Emitter = mlir::ImplicitLocOpBuilder;
  using Value = mlir::Value;

  virtual ~Isa() = default;

  virtual llvm::StringRef getTriple() const = 0;
  virtual unsigned getPointerBits() const { return 64; }

  /// The words of one block.
  mlir::LLVM::LLVMArrayType getParkedType(mlir::MLIRContext *Context) const {
    return mlir::LLVM::LLVMArrayType::get(
        mlir::IntegerType::get(Context, getPointerBits()),
        128 / getPointerBits());
  }

  /// A copy that LLVM cannot see through.
  Value opaque(Emitter &B, Value Vector) const;
  virtual Value lookup(Emitter &B, Value Table, Value Indices) const = 0;
  virtual Value lookupLowerHalf(Emitter &B, Value Table, Value Indices) const {
    return lookup(B, Table, Indices);
  }
  virtual Value blend(Emitter &B, Value Mask, Value Set, Value Clear) const;
  /// The layout is that of <onsoc/aes_backend.h>. No general register keeps any
  /// of the key afterwards, because a non-maskable interrupt would save it.
  virtual std::array<Value, 2> readDebugRegisters(Emitter &B) const = 0;

  virtual Value round(Emitter &, Value /*State*/, Value /*Key*/,
                      bool /*Inverse*/, bool /*Last*/) const {
    return {};
  }
  /// Optional: one of two lanes, in both.
  virtual Value duplicateLane(Emitter &, Value, unsigned /*Lane*/) const {
    return {};
  }
  virtual llvm::SmallVector<Value> circuit(Emitter &, CircuitOp,
                                           mlir::ValueRange /*Inputs*/) const {
    return {Value()};
  }
  virtual Value inverseMixColumns(Emitter &, Value) const { return {}; }
  virtual Value test(Emitter &, Value, Value) const { return {}; }
  virtual Value multiplyHigh(Emitter &, Value, Value) const { return {}; }
  /// The operands have eight bytes each.
  virtual Value multiplyBytes(Emitter &, Value, Value) const { return {}; }
  virtual Value carrylessMultiply(Emitter &, Value, Value, bool /*UpperOfX*/,
                                  bool /*UpperOfY*/) const {
    return {};
  }

private:
  /// The inline-assembly constraint for any vector register.
  virtual llvm::StringRef getVectorConstraint() const = 0;
};

std::unique_ptr<Isa> createX86(const Backend &Target);
std::unique_ptr<Isa> createAArch64();
std::unique_ptr<Isa> createArm();

inline mlir::VectorType getBytesType(mlir::Builder &B, unsigned Bytes) {
  return mlir::VectorType::get(Bytes, B.getI8Type());
}

inline unsigned getSizeInBits(mlir::Value Vector) {
  auto Type = llvm::cast<mlir::VectorType>(Vector.getType());
  return Type.getNumElements() * Type.getElementTypeBitWidth();
}

/// The same register, as elements of \p Bits bits.
inline mlir::Value viewAs(Isa::Emitter &B, mlir::Value Vector, unsigned Bits) {
  auto Type = mlir::VectorType::get(getSizeInBits(Vector) / Bits,
                                    B.getIntegerType(Bits));
  return B.createOrFold<mlir::LLVM::BitcastOp>(Type, Vector);
}

/// Calls an intrinsic whose result has the type of its first argument.
inline mlir::Value callIntrinsic(Isa::Emitter &B, const llvm::Twine &Name,
                                 mlir::ValueRange Arguments) {
  return mlir::LLVM::CallIntrinsicOp::create(B, Arguments.front().getType(),
                                             B.getStringAttr(Name), Arguments)
      .getResult(0);
}

/// Calls one that multiplies eight bytes by eight, into 16 bits each.
inline mlir::Value callWidening(Isa::Emitter &B, llvm::StringRef Name,
                                mlir::ValueRange Arguments) {
  auto Products = mlir::LLVM::CallIntrinsicOp::create(
      B, mlir::VectorType::get(8, B.getI16Type()), B.getStringAttr(Name),
      Arguments);
  return viewAs(B, Products.getResult(0), 8);
}

/// Inline assembly that stays where it is, and gives \p Count values of one
/// type.
llvm::SmallVector<mlir::Value> emitAssembly(Isa::Emitter &B, mlir::Type Each,
                                            unsigned Count,
                                            llvm::StringRef Text,
                                            const llvm::Twine &Constraints,
                                            mlir::ValueRange Inputs = {});

} // namespace onsoc::aes

#endif // ONSOC_AES_CONVERSION_ISA_H
