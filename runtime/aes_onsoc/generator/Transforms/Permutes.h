//===- Permutes.h - AES rounds as lookups within registers ------*- C++ -*-===//

#ifndef ONSOC_AES_TRANSFORMS_PERMUTES_H
#define ONSOC_AES_TRANSFORMS_PERMUTES_H

#include "runtime/aes_onsoc/generator/Passes.h"
#include "runtime/aes_onsoc/generator/Transforms/ByteField.h"

namespace onsoc::aes {

/// The S-box inverts bytes in gf::Tower's form. States that share their round
/// keys stay in that form from round to round, and each key is converted once.
class Permutes {
public:
  using Value = mlir::Value;
  using States = llvm::SmallVector<Value>;

  Permutes(Emitter &B, const Backend &Target) : B(B), Target(Target) {}

  /// One round, from plain bytes to plain bytes.
  Value round(RoundOp Op);
  Value inverseMixColumns(Value Key);

  States toTower(RoundOp Kind, mlir::ValueRange Blocks);
  /// Only a last round gives plain bytes.
  States roundInTower(RoundOp Kind, mlir::ValueRange Inputs, Value Key);

private:
  using ByteFunction = llvm::function_ref<uint8_t(uint8_t)>;
  /// Two registers whose bytes index a table each.
  struct Indices {
    Value First, Second;
  };

  Value add(Value X, Value Y) { return XorOp::create(B, X, Y); }
  Value lookUp(Value Nibbles, ByteFunction Entry);
  Value addLookups(Indices In, ByteFunction First, ByteFunction Second);
  Indices split(Value Bytes);
  Value convert(Value Bytes, bool Inverse, uint8_t Addend);
  Indices invert(Indices Nibbles);
  Value mix(bool Inverse, llvm::function_ref<Value(uint8_t)> Multiple);
  Value unkeyedRound(RoundOp Kind, Value State, bool StaysInTower);

  Emitter &B;
  const Backend &Target;
  const gf::Tower Field;
  /// Whether only the first column is being computed.
  bool OneColumn = false;
};

} // namespace onsoc::aes

#endif // ONSOC_AES_TRANSFORMS_PERMUTES_H
