//===- LowerToLlvm.cpp - Hand the routines to onsoc-cc --------------------===//

#include "runtime/aes_onsoc/generator/Conversion/OpLowering.h"
#include "runtime/aes_onsoc/generator/Passes.h"

#include "mlir/Conversion/ArithToLLVM/ArithToLLVM.h"
#include "mlir/Conversion/ControlFlowToLLVM/ControlFlowToLLVM.h"
#include "mlir/Conversion/FuncToLLVM/ConvertFuncToLLVM.h"
#include "mlir/Conversion/LLVMCommon/ConversionTarget.h"
#include "mlir/Conversion/LLVMCommon/TypeConverter.h"

namespace onsoc::aes {
#define GEN_PASS_DEF_LOWERTOLLVM
#include "Passes.h.inc"
} // namespace onsoc::aes

using namespace mlir;
using namespace onsoc::aes;

static std::unique_ptr<Isa> createIsa(const Backend &Target) {
  switch (Target.Arch) {
  case Architecture::X86:
    return createX86(Target);
  case Architecture::AArch64:
    return createAArch64();
  case Architecture::Arm:
    return createArm();
  }
  llvm_unreachable("every architecture is handled");
}

static std::string describeArgument(Type Argument) {
  auto Buffer = dyn_cast<BufferType>(Argument);
  if (Buffer && Buffer.getKind() != BufferKind::Public)
    return (stringifyBufferKind(Buffer.getKind()) + "*").str();
  return isa<SecretType>(Argument) ? "secret" : "public";
}

/// The "onsoc" attribute of docs/ir-contract.md.
static std::string describeSignature(FunctionType Signature, bool IrqsOff) {
  auto Kinds = llvm::map_to_vector(Signature.getInputs(), describeArgument);
  std::string Text = "(" + llvm::join(Kinds, ", ") + ")";
  if (llvm::any_of(Signature.getResults(), llvm::IsaPred<SecretType>))
    Text += " -> secret";
  return IrqsOff ? Text + " irqs-off" : Text;
}

static LogicalResult convert(ModuleOp Module, const Isa &Instructions) {
  MLIRContext *Context = Module.getContext();
  LowerToLLVMOptions Options(Context);
  Options.overrideIndexBitwidth(Instructions.getPointerBits());
  LLVMTypeConverter Types(Context, Options);
  Types.addConversion([&](SecretType Secret) {
    return VectorType::get(BlockSize * Secret.getLanes(),
                           IntegerType::get(Context, 8));
  });
  Types.addConversion(
      [&](ParkedType) { return Instructions.getParkedType(Context); });
  Types.addConversion(
      [&](BufferType) { return LLVM::LLVMPointerType::get(Context); });

  ConstantPool Constants;
  RewritePatternSet Patterns(Context);
  addOpLowerings(Patterns, Types, Instructions, Constants);
  arith::populateArithToLLVMConversionPatterns(Types, Patterns);
  cf::populateControlFlowToLLVMConversionPatterns(Types, Patterns);
  populateFuncToLLVMConversionPatterns(Types, Patterns);
  LLVMConversionTarget Legal(*Context);
  Legal.addLegalOp<ModuleOp>();
  if (failed(applyFullConversion(Module, Legal, std::move(Patterns))))
    return failure();
  Constants.emitGlobal(Module);
  return success();
}

namespace {

struct LowerToLlvm : onsoc::aes::impl::LowerToLlvmBase<LowerToLlvm> {
  using Base::Base;

  void runOnOperation() override {
    ModuleOp Module = getOperation();
    const Backend *Target = getBackend(Module);
    if (!Target)
      return signalPassFailure();
    llvm::StringMap<std::string> Signatures;
    for (auto Function : Module.getOps<func::FuncOp>())
      Signatures[Function.getName()] =
          describeSignature(Function.getFunctionType(), IrqsOff);

    std::unique_ptr<Isa> Instructions = createIsa(*Target);
    if (failed(convert(Module, *Instructions)))
      return signalPassFailure();
    Module->setAttr(LLVM::LLVMDialect::getTargetTripleAttrName(),
                    StringAttr::get(&getContext(), Instructions->getTriple()));
    for (auto Function : Module.getOps<LLVM::LLVMFuncOp>())
      if (!Function.isExternal())
        annotate(Function, *Target, Signatures[Function.getName()]);
  }

  void annotate(LLVM::LLVMFuncOp Function, const Backend &Target,
                StringRef Signature) {
    mlir::Builder B(&getContext());
    Function.setName(Prefix + Function.getName().str());
    Function.setDsoLocal(true);
    Function.setVisibility_(LLVM::Visibility::Hidden);
    Function.setNoUnwind(true);
    Function.setTargetFeaturesAttr(
        LLVM::TargetFeaturesAttr::get(&getContext(), Target.Features));
    Function.setPassthroughAttr(
        B.getArrayAttr({B.getStrArrayAttr({"onsoc", Signature}),
                        B.getStringAttr("onsoc-scheduled")}));
  }
};

} // namespace
