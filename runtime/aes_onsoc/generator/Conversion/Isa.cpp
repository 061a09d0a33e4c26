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

static Value position(Isa::Emitter &B, int64_t Index) {
  return LLVM::ConstantOp::create(B, B.getI32Type(), Index);
}

SmallVector<Value> Isa::toWords(Emitter &B, Value Block) const {
  Value Vector = viewAs(B, Block, getPointerBits());
  SmallVector<Value> Words;
  for (int64_t I : llvm::seq(getParkedType(B.getContext()).getNumElements()))
    Words.push_back(inGeneralRegister(
        B, LLVM::ExtractElementOp::create(B, Vector, position(B, I))));
  return Words;
}

Value Isa::fromWords(Emitter &B, ValueRange Words) const {
  Value Vector = LLVM::PoisonOp::create(
      B, VectorType::get(int64_t(Words.size()), Words.front().getType()));
  for (auto [I, Word] : llvm::enumerate(Words)) {
    Value Copy = inGeneralRegister(B, Word);
    Vector = LLVM::InsertElementOp::create(B, Vector, Copy, position(B, I));
  }
  return viewAs(B, Vector, 8);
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
