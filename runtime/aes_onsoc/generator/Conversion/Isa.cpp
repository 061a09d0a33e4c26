//===- Isa.cpp - What the instruction sets share --------------------------===//

#include "runtime/aes_onsoc/generator/Conversion/Isa.h"

using namespace mlir;
using namespace onsoc::aes;

SmallVector<Value> onsoc::aes::emitAssembly(Isa::Emitter &B, Type Each,
                                            unsigned Count, StringRef Text,
                                            const Twine &Constraints,
                                            ValueRange Inputs) {
  Type Result = Count == 1
                    ? Each
                    : LLVM::LLVMStructType::getLiteral(
                          B.getContext(), SmallVector<Type>(Count, Each));
  Value All = LLVM::InlineAsmOp::create(
                  B, Result, Inputs, Text, Constraints.str(),
                  /*has_side_effects=*/true, /*is_align_stack=*/false,
                  LLVM::TailCallKind::None, LLVM::AsmDialectAttr(), ArrayAttr())
                  .getRes();
  if (Count == 1)
    return {All};
  return llvm::map_to_vector(llvm::seq<int64_t>(Count),
                             [&](int64_t I) -> Value {
                               return LLVM::ExtractValueOp::create(B, All, I);
                             });
}

Value Isa::opaque(Emitter &B, Value Vector) const {
  return emitAssembly(B, Vector.getType(), 1, "",
                      "=" + getVectorConstraint() + ",0", Vector)
      .front();
}

Value Isa::blend(Emitter &B, Value Mask, Value Set, Value Clear) const {
  Value Difference = LLVM::XOrOp::create(B, Set, Clear);
  return LLVM::XOrOp::create(B, LLVM::AndOp::create(B, Difference, Mask),
                             Clear);
}
