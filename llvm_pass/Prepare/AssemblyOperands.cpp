//===- AssemblyOperands.cpp - Registers for "rm" operands -----------------===//

#include "llvm_pass/Prepare/Steps.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/InstIterator.h"

using namespace llvm;
using namespace onsoc;

/// The letter among \p Codes for a register that holds a \p Ty, if any.
static std::optional<char> registerAmong(StringRef Codes, Type *Ty,
                                         const DataLayout &DL) {
  // These start the names of registers, and codes of several letters.
  if (Codes.find_first_of("{^@") != StringRef::npos || !Ty->isSingleValueType())
    return std::nullopt;
  const bool FitsGeneral = !Ty->isVectorTy() && DL.getTypeSizeInBits(Ty) <= 64;
  size_t Found =
      FitsGeneral ? Codes.find_first_of("rqlRabcdSD") : StringRef::npos;
  if (Found == StringRef::npos)
    Found = Codes.find_first_of("xvwt");
  return Found == StringRef::npos ? std::nullopt : std::optional(Codes[Found]);
}

/// \p Constraint with a register in each alternative; empty if it has no choice
/// between a register and memory.
static std::string forRegister(StringRef Constraint, Type *Ty,
                               const DataLayout &DL) {
  const StringRef Codes = Constraint.ltrim("=*&%");
  const std::optional<char> Letter = registerAmong(Codes, Ty, DL);
  if (!Letter || Codes.find_first_of("moVQ") == StringRef::npos)
    return "";
  std::string Result = Constraint.drop_back(Codes.size()).str();
  erase(Result, '*');
  Result += *Letter;
  for (size_t Left = Codes.count('|'); Left; --Left)
    Result += {'|', *Letter};
  return Result;
}

static SmallVector<Value *> resultsOf(IRBuilderBase &B, CallInst &Call,
                                      unsigned Count) {
  if (Count == 1)
    return {&Call};
  return map_to_vector(
      seq(Count), [&](unsigned N) { return B.CreateExtractValue(&Call, N); });
}

static bool rewrite(CallInst &Call, const Secrecy &S) {
  const auto &Old = *cast<InlineAsm>(Call.getCalledOperand());
  const bool SeesSecrets = any_of(Call.args(), [&](const Value *V) {
    return S.isSecret(V) || S.readsSecret(V);
  });
  if (!SeesSecrets)
    return false;

  LLVMContext &Context = Call.getContext();
  const AttributeList Attributes = Call.getAttributes();
  SmallVector<std::string> Constraints;
  SmallVector<Value *> Arguments;
  SmallVector<AttributeSet> ArgumentAttributes;
  // For each new result, its type, and its address if it was in memory.
  SmallVector<Type *> Types;
  SmallVector<Value *> Addresses;
  unsigned NextArgument = 0, NextResult = 0;
  bool Changed = false;
  SmallVector<StringRef> Texts;
  Old.getConstraintString().split(Texts, ',');
  for (auto [Info, Text] : zip(Old.ParseConstraints(), Texts)) {
    Constraints.push_back(Text.str());
    const bool IsOutput = Info.Type == InlineAsm::isOutput;
    if (IsOutput && !Info.isIndirect) {
      Type *Ty = Call.getType();
      Types.push_back(Ty->isStructTy() ? Ty->getStructElementType(NextResult++)
                                       : Ty);
      Addresses.push_back(nullptr);
    }
    if (!Info.hasArg())
      continue;
    const unsigned Index = NextArgument++;
    Value *Argument = Call.getArgOperand(Index);
    Type *Ty = IsOutput ? Call.getParamElementType(Index) : Argument->getType();
    const std::string Narrowed =
        IsOutput || (!Info.isIndirect && S.isSecret(Argument))
            ? forRegister(Text, Ty, Call.getDataLayout())
            : "";
    if (!Narrowed.empty()) {
      Constraints.back() = Narrowed;
      Changed = true;
    }
    if (!Narrowed.empty() && IsOutput) {
      Types.push_back(Ty);
      Addresses.push_back(Argument);
    } else {
      Arguments.push_back(Argument);
      ArgumentAttributes.push_back(Attributes.getParamAttrs(Index));
    }
  }
  if (!Changed)
    return false;

  IRBuilder<> B(&Call);
  Type *Result = Types.empty()       ? B.getVoidTy()
                 : Types.size() == 1 ? Types.front()
                                     : StructType::get(Context, Types);
  auto *Ty = FunctionType::get(
      Result, map_to_vector(Arguments, std::mem_fn(&Value::getType)),
      /*isVarArg=*/false);
  CallInst *New = B.CreateCall(
      InlineAsm::get(Ty, Old.getAsmString(), join(Constraints, ","),
                     Old.hasSideEffects(), Old.isAlignStack(), Old.getDialect(),
                     Old.canThrow()),
      Arguments);
  New->setAttributes(AttributeList::get(Context, Attributes.getFnAttrs(), {},
                                        ArgumentAttributes));
  New->copyMetadata(Call);
  Value *Replacement =
      Call.getType()->isStructTy() ? PoisonValue::get(Call.getType()) : nullptr;
  NextResult = 0;
  for (auto [Part, Address] :
       zip(resultsOf(B, *New, Types.size()), Addresses)) {
    if (Address)
      B.CreateAlignedStore(Part, Address, Align(1));
    else
      Replacement = Call.getType()->isStructTy()
                        ? B.CreateInsertValue(Replacement, Part, NextResult++)
                        : Part;
  }
  if (Replacement)
    Call.replaceAllUsesWith(Replacement);
  Call.eraseFromParent();
  return true;
}

bool onsoc::preferRegisterOperands(Function &F, const Secrecy &S) {
  bool Changed = false;
  for (Instruction &I : make_early_inc_range(instructions(F)))
    if (auto *Call = dyn_cast<CallInst>(&I); Call && Call->isInlineAsm())
      Changed |= rewrite(*Call, S);
  return Changed;
}
