//===- Pack.cpp - Values into the registers of a call ---------------------===//

#include "llvm_pass/IR/Subroutine.h"
#include "llvm_pass/Lower/Lower.h"
#include "llvm_pass/Target/TargetHooks.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;
using namespace onsoc;

static constexpr unsigned VectorBits = 128;

namespace {

/// Where each of a list of values lies in a list of registers.
class Layout {
public:
  Layout(ArrayRef<Type *> Types, ArrayRef<Kind> Kinds, const DataLayout &DL,
         unsigned GeneralCount, unsigned VectorCount);

  bool fits() const { return Fits; }
  SmallVector<Value *> pack(IRBuilderBase &B, const TargetHooks &T,
                            ArrayRef<Value *> Values) const;
  SmallVector<Value *> unpack(IRBuilderBase &B, const TargetHooks &T,
                              ArrayRef<Value *> Packed) const;

  SmallVector<Type *> Registers;
  SmallVector<Kind> RegisterKinds;

private:
  /// A value, or a register's worth of a wide one.
  struct Word {
    unsigned Of, From;
    unsigned Register, Lane;
  };

  void place(unsigned Of, unsigned From, Type *Ty, Kind K, bool InVector);

  SmallVector<Type *> Types;
  SmallVector<Word, 0> Words;
  /// For each type of lane, the last word that was put in one.
  SmallDenseMap<Type *, Word> LastLanes;
  bool Fits = true;
};

} // namespace

void Layout::place(unsigned Of, unsigned From, Type *Ty, Kind K,
                   bool InVector) {
  Word W{Of, From, static_cast<unsigned>(Registers.size()), 0};
  if (InVector) {
    const unsigned Lanes = VectorBits / Ty->getIntegerBitWidth();
    if (auto Last = LastLanes.find(Ty);
        Last != LastLanes.end() && Last->second.Lane + 1 < Lanes)
      W = {Of, From, Last->second.Register, Last->second.Lane + 1};
    LastLanes[Ty] = W;
    Ty = FixedVectorType::get(Ty, Lanes);
  }
  Words.push_back(W);
  if (!W.Lane) {
    Registers.push_back(Ty);
    RegisterKinds.push_back(K);
  }
}

Layout::Layout(ArrayRef<Type *> Types, ArrayRef<Kind> Kinds,
               const DataLayout &DL, unsigned GeneralCount,
               unsigned VectorCount)
    : Types(Types) {
  for (const bool AreSecret : {false, true})
    for (auto [Index, Ty, K] : enumerate(Types, Kinds)) {
      if ((K == Kind::Secret) != AreSecret)
        continue;
      const unsigned Bits = DL.getTypeSizeInBits(Ty);
      const unsigned Step = Bits <= 32 ? 32 : DL.getPointerSizeInBits();
      for (unsigned From = 0; From < Bits; From += Step) {
        const bool IsFull = Registers.size() >= GeneralCount;
        Fits &= AreSecret || !IsFull;
        place(Index, From,
              Ty->isPointerTy() ? Ty : Type::getIntNTy(Ty->getContext(), Step),
              K, IsFull && AreSecret);
      }
    }
  Fits &= Registers.size() <= GeneralCount + VectorCount;
}

/// A lane's word passes through a general register here and in unpack(), or the
/// back end would compute with vectors, whose spills cannot be parked.
SmallVector<Value *> Layout::pack(IRBuilderBase &B, const TargetHooks &T,
                                  ArrayRef<Value *> Values) const {
  SmallVector<Value *> Packed(map_range(Registers, Constant::getNullValue));
  for (const Word &W : Words) {
    Value *V = Values[W.Of];
    if (isa<UndefValue>(V))
      continue;
    Value *&Register = Packed[W.Register];
    if (!V->getType()->isPointerTy())
      V = B.CreateZExtOrTrunc(W.From ? B.CreateLShr(V, W.From) : V,
                              Register->getType()->getScalarType());
    if (Register->getType()->isVectorTy())
      V = B.CreateInsertElement(
          Register, isa<Constant>(V) ? V : hideFromOptimiser(B, T, V), W.Lane);
    Register = V;
  }
  return Packed;
}

SmallVector<Value *> Layout::unpack(IRBuilderBase &B, const TargetHooks &T,
                                    ArrayRef<Value *> Packed) const {
  SmallVector<Value *> Values(Types.size());
  for (const Word &W : Words) {
    Value *V = Packed[W.Register];
    if (V->getType()->isVectorTy())
      V = hideFromOptimiser(B, T, B.CreateExtractElement(V, W.Lane));
    if (!V->getType()->isPointerTy())
      V = B.CreateZExtOrTrunc(V, Types[W.Of]);
    Values[W.Of] =
        W.From ? B.CreateOr(Values[W.Of], B.CreateShl(V, W.From)) : V;
  }
  return Values;
}

static std::pair<Layout, Layout> layoutsOf(const Function &F,
                                           const TargetHooks &T) {
  const abi::SubroutineConvention &C = T.subroutineRegisters();
  const bool HasVectors =
      !T.vectorConstraint(VectorBits / 8).empty() && T.vectorBytes();
  const Signature Kinds = Signature::of(F);
  const ArrayRef<Type *> Results = F.getReturnType()->subtypes();
  return {Layout(F.getFunctionType()->params(),
                 map_to_vector(Kinds.Parameters, std::mem_fn(&Parameter::K)),
                 F.getDataLayout(), C.Arguments.size(),
                 HasVectors ? C.VectorArguments + C.ExtraArguments.size() : 0),
          Layout(Results, SmallVector<Kind>(Results.size(), Kinds.Result),
                 F.getDataLayout(), C.Results.size(),
                 HasVectors ? C.VectorResults : 0)};
}

bool onsoc::interfaceFits(const Function &Subroutine, const TargetHooks &T) {
  const auto [In, Out] = layoutsOf(Subroutine, T);
  return In.fits() && Out.fits();
}

static SmallVector<Value *> fieldsOf(IRBuilderBase &B, Value *Struct) {
  return map_to_vector(
      seq(Struct->getType()->getNumContainedTypes()), [&](unsigned Index) {
        Value *Known = FindInsertedValue(Struct, Index);
        return Known ? Known : B.CreateExtractValue(Struct, Index);
      });
}

static Value *structOf(IRBuilderBase &B, Type *Ty, ArrayRef<Value *> Fields) {
  Value *Struct = PoisonValue::get(Ty);
  for (auto [Index, Field] : enumerate(Fields))
    Struct = B.CreateInsertValue(Struct, Field, Index);
  return Struct;
}

static void packCall(CallInst &Call, Function &New, const Layout &In,
                     const Layout &Out, const TargetHooks &T) {
  IRBuilder<> B(&Call);
  CallInst *Packed =
      B.CreateCall(&New, In.pack(B, T, to_vector_of<Value *>(Call.args())));
  Packed->setCallingConv(New.getCallingConv());
  const SmallVector<Value *> Results = Out.unpack(B, T, fieldsOf(B, Packed));
  for (User *Reader : make_early_inc_range(Call.users()))
    if (auto *Extract = dyn_cast<ExtractValueInst>(Reader)) {
      Extract->replaceAllUsesWith(Results[Extract->getIndices()[0]]);
      Extract->eraseFromParent();
    }
  if (!Call.use_empty())
    Call.replaceAllUsesWith(structOf(B, Call.getType(), Results));
  T.tuneForSubroutines(*Call.getFunction());
  Call.eraseFromParent();
}

Function &onsoc::packSubroutine(Function &Old, const TargetHooks &T) {
  const auto [In, Out] = layoutsOf(Old, T);
  Type *Result = Out.Registers.empty()
                     ? Old.getReturnType()
                     : StructType::get(Old.getContext(), Out.Registers);
  Signature Kinds = Signature::of(Old);
  Function &New = moveBody(Old, FunctionType::get(Result, In.Registers, false));
  Kinds.Parameters.clear();
  for (const Kind K : In.RegisterKinds)
    Kinds.Parameters.push_back({K});
  New.addFnAttr(SignatureAttribute, Kinds.str());
  New.setCallingConv(T.subroutineConvention());
  New.addFnAttr("no-realign-stack");

  IRBuilder<> B(&*New.getEntryBlock().getFirstInsertionPt());
  const SmallVector<Value *> Arguments =
      In.unpack(B, T, to_vector_of<Value *>(make_pointer_range(New.args())));
  for (auto [A, V] : zip_equal(Old.args(), Arguments))
    A.replaceAllUsesWith(V);
  for (BasicBlock &BB : New)
    if (auto *Return = dyn_cast<ReturnInst>(BB.getTerminator());
        Return && Return->getReturnValue()) {
      B.SetInsertPoint(Return);
      Value *Before = Return->getReturnValue();
      Return->setOperand(
          0, structOf(B, Result, Out.pack(B, T, fieldsOf(B, Before))));
      RecursivelyDeleteTriviallyDeadInstructions(Before);
    }
  for (User *U : make_early_inc_range(Old.users()))
    if (auto *Call = dyn_cast<CallInst>(U))
      packCall(*Call, New, In, Out, T);
  T.tuneForSubroutines(New);
  Old.replaceAllUsesWith(&New);
  Old.eraseFromParent();
  return New;
}
