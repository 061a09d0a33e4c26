//===- Routines.cpp - One set of seal routines for a module ---------------===//

#include "llvm_pass/Options.h"
#include "llvm_pass/Seal/Seal.h"
#include "llvm_pass/Target/SealHooks.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/ModuleUtils.h"

using namespace llvm;
using namespace onsoc;

/// As seal_constants lays them out. The round keys are those of the key 0.
static constexpr uint64_t Constants[] = {0x6363636263636362,
                                         0x6363636263636362,
                                         0xaafbfbf9c998989b,
                                         0xaafbfbf9c998989b,
                                         0xfacf6c6950349790,
                                         0x99ac0f0b3357f4f2,
                                         0x81156a877bda06ee,
                                         0x2bee917eb2429e75,
                                         0x093e44f8882b2e7f,
                                         0x90924bf3bb7cda8d,
                                         0x8c752514854b61ec,
                                         0xa79bb46a3709ff99,
                                         0x0b62503587177521,
                                         0x9bf01bc63c6bafac,
                                         0x3861a93b3303f90e,
                                         0x9ffa1d51040a0697,
                                         0xdab97d8ae2d8d4b1,
                                         0x4149664cdeb37b1d,
                                         0x11e2923ecb5befb4,
                                         0x8e188f6fcf51e923,
                                         1,
                                         0,
                                         0xff,
                                         0,
                                         0xffff,
                                         0,
                                         0xffffffff,
                                         0,
                                         UINT64_MAX,
                                         0};

static constexpr SealRoutine Routines[] = {
    {SealRoutine::Load, 1},        {SealRoutine::Load, 2},
    {SealRoutine::Load, 4},        {SealRoutine::Load, 8},
    {SealRoutine::Load, 8, true},  {SealRoutine::Load, 16, true},
    {SealRoutine::Store, 1},       {SealRoutine::Store, 2},
    {SealRoutine::Store, 4},       {SealRoutine::Store, 8},
    {SealRoutine::Store, 8, true}, {SealRoutine::Store, 16, true}};

static Constant *asAddress(Module &M, uint64_t Number) {
  return ConstantExpr::getIntToPtr(
      ConstantInt::get(Type::getInt64Ty(M.getContext()), Number),
      PointerType::getUnqual(M.getContext()));
}

static void addRoutine(SealRoutine Which, const Function &Model, Module &M,
                       const SealHooks &Hooks) {
  IRBuilder<> B(M.getContext());
  FunctionType *Nullary = FunctionType::get(B.getVoidTy(), /*isVarArg=*/false);
  Function &F =
      *Function::Create(Nullary, GlobalValue::InternalLinkage, Which.name(), M);
  for (const auto Own : {Attribute::Naked, Attribute::NoInline,
                         Attribute::NoUnwind, Attribute::NoCfCheck})
    F.addFnAttr(Own);
  for (const Attribute Inherited :
       {Model.getFnAttribute("target-cpu"),
        Model.getFnAttribute("target-features"),
        Model.getFnAttribute("patchable-function-prefix"),
        Model.getFnAttribute(Attribute::UWTable),
        Model.getFnAttribute(Attribute::FnRetThunkExtern)})
    if (Inherited.isValid())
      F.addFnAttr(Inherited);
  F.setAlignment(Model.getAlign());
  TargetHooks::changeFeatures(F, Hooks.routineFeatures());
  B.SetInsertPoint(BasicBlock::Create(M.getContext(), "", &F));
  B.CreateCall(InlineAsm::get(Nullary, Hooks.codeOf(Which, F), "",
                              /*hasSideEffects=*/true));
  B.CreateUnreachable();
}

static void addVariable(Module &M, StringRef Name, Constant *Contents,
                        bool IsConstant) {
  auto *Added = new GlobalVariable(M, Contents->getType(), IsConstant,
                                   GlobalValue::PrivateLinkage, Contents, Name);
  Added->setAlignment(Align(16));
  // Only assembly names it, which no pass sees.
  appendToCompilerUsed(M, Added);
}

/// A program has nothing but the generator, whatever its flags say.
static SealRoutine openerFor(const TargetHooks &T) {
  return {compilingForKernel() && !T.hasGenerator()
              ? SealRoutine::OpenWithKernelKey
              : SealRoutine::Open};
}

void onsoc::openSeal(IRBuilderBase &B, Value *Distance, const TargetHooks &T) {
  const SealRoutine Opener = openerFor(T);
  B.CreateCall(
      InlineAsm::get(FunctionType::get(B.getVoidTy(), Distance->getType(),
                                       /*isVarArg=*/false),
                     T.sealing()->callOf(Opener),
                     "r," + T.sealing()->clobbersOf(Opener),
                     /*hasSideEffects=*/true),
      Distance);
}

void onsoc::addSealRoutines(const Function &Model, Module &M,
                            const TargetHooks &T) {
  const SealHooks &Hooks = *T.sealing();
  if (const SealRoutine Opener = openerFor(T); !M.getFunction(Opener.name())) {
    addRoutine(Opener, Model, M, Hooks);
    if (Opener.Does == SealRoutine::OpenWithKernelKey)
      addVariable(M, SealCalls,
                  ConstantInt::get(Type::getInt64Ty(M.getContext()), 0),
                  /*IsConstant=*/false);
  }
  if (M.getNamedAlias(SealDistance))
    return;
  addVariable(M, SealConstants,
              ConstantDataArray::get(M.getContext(), ArrayRef(Constants)),
              /*IsConstant=*/true);
  GlobalAlias::create(Type::getInt8Ty(M.getContext()), 0,
                      GlobalValue::PrivateLinkage, SealDistance,
                      asAddress(M, 1), &M);
  for (const SealRoutine Which : Routines)
    addRoutine(Which, Model, M, Hooks);
}

void onsoc::setSealDistance(Module &M, uint64_t Bytes) {
  M.getNamedAlias(SealDistance)->setAliasee(asAddress(M, Bytes));
}
