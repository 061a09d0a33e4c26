//===- Prototype.cpp - A function's parameters, as declared ---------------===//

#include "llvm_pass/Declare/Prototype.h"
#include "llvm_pass/IR/Signature.h"
#include "llvm_pass/Target/Convention.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Analysis/TargetTransformInfo.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;
using namespace onsoc;

/// A type to which the C ABI gives no place.
static constexpr StringLiteral Other = "other";

namespace {

class TypeSpeller {
public:
  TypeSpeller(const Function &F, const TargetTransformInfo &CPU)
      : F(F), CPU(CPU), DL(F.getDataLayout()),
        Target(F.getParent()->getTargetTriple()) {}

  StringRef convention() const;
  std::string argument(const Argument &A) const;
  std::string members(Type *Ty) const;

private:
  /// Arm passes doubles in an FPU that computes only with singles.
  bool hasFloats() const {
    return CPU.isTypeLegal(Target.isArch32Bit()
                               ? Type::getFloatTy(F.getContext())
                               : Type::getDoubleTy(F.getContext()));
  }
  bool hasVectors(unsigned Bits) const {
    return CPU.isTypeLegal(
        FixedVectorType::get(Type::getInt32Ty(F.getContext()), Bits / 32));
  }
  std::string scalar(Type *Ty) const;
  std::string vector(FixedVectorType &Ty) const;
  bool isSplit(Type *Ty) const;
  std::string elements(Type *Vector, unsigned Count) const;
  bool isBlock(Type *Ty, ArrayRef<Type *> Leaves) const;

  const Function &F;
  const TargetTransformInfo &CPU;
  const DataLayout &DL;
  const Triple &Target;
};

} // namespace

StringRef TypeSpeller::convention() const {
  if (!Convention::describes(F))
    return Other;
  bool IsHard = hasFloats();
  if (Target.isARM() || Target.isThumb())
    IsHard &= !F.isVarArg() &&
              (F.getCallingConv() == CallingConv::C
                   ? Target.isHardFloatABI()
                   : F.getCallingConv() == CallingConv::ARM_AAPCS_VFP);
  if (Target.isRISCV())
    IsHard &= namedAbiOf(F) != "lp64";
  return IsHard ? "hard-float" : "soft-float";
}

static std::string repeated(StringRef Text, unsigned Count) {
  return join(SmallVector<StringRef>(Count, Text), " ");
}

/// Whether \p Ty is a vector that would take a register if Arm had NEON.
bool TypeSpeller::isSplit(Type *Ty) const {
  return Target.isArch32Bit() && !hasVectors(128) && isa<FixedVectorType>(Ty) &&
         Ty->getScalarSizeInBits() >= 8 &&
         is_contained({64, 128}, DL.getTypeSizeInBits(Ty).getFixedValue());
}

/// Those of \p Count such vectors stay together, and an integer takes a word.
std::string TypeSpeller::elements(Type *Vector, unsigned Count) const {
  Type *Element = Vector->getScalarType();
  return formatv("{0}x{1}{2}:8",
                 Count * cast<FixedVectorType>(Vector)->getNumElements(),
                 Element->isFloatingPointTy() ? "f" : "i",
                 std::max(Element->getScalarSizeInBits(), 32U));
}

std::string TypeSpeller::vector(FixedVectorType &Ty) const {
  const unsigned Bits = DL.getTypeStoreSizeInBits(&Ty);
  if (Ty.getScalarSizeInBits() == 1)
    return Other.str();
  if (isSplit(&Ty))
    return elements(&Ty, 1);
  // Without NEON, the elements of any other are passed one by one.
  if (!hasVectors(128)) {
    if (!Target.isArch32Bit())
      return Other.str();
    const std::string Element = scalar(Ty.getElementType());
    return formatv("{0}:{1} {2}", Element, DL.getABITypeAlign(&Ty).value(),
                   repeated(Element, Ty.getNumElements() - 1));
  }
  if (Bits <= 128)
    return "v" + utostr(Bits);
  for (const unsigned Register : {512, 256, 128})
    if (Bits % Register == 0 && hasVectors(Register))
      return repeated("v" + utostr(Register), Bits / Register);
  return Other.str();
}

std::string TypeSpeller::scalar(Type *Ty) const {
  if (auto *Vector = dyn_cast<FixedVectorType>(Ty))
    return vector(*Vector);
  // The x87 without SSE has no place in the ABI.
  const bool IsFloat = Ty->isFloatingPointTy() &&
                       !(Target.isX86() && hasFloats() && !hasVectors(128));
  if (!IsFloat && !Ty->isIntOrPtrTy())
    return Other.str();
  return (IsFloat             ? "f"
          : Ty->isPointerTy() ? "p"
                              : "i") +
         utostr(DL.getTypeStoreSizeInBits(Ty));
}

std::string TypeSpeller::members(Type *Ty) const {
  return join(map_range(leavesOf(Ty), [&](Type *Leaf) { return scalar(Leaf); }),
              " ");
}

/// Whether \p Ty is how Clang spells a composite that Arm's ABIs keep together.
bool TypeSpeller::isBlock(Type *Ty, ArrayRef<Type *> Leaves) const {
  if (Target.isX86() || !Ty->isAggregateType() || Leaves.empty() ||
      !all_equal(Leaves) || StringRef(scalar(Leaves[0])).contains(' '))
    return false;
  if (Leaves[0]->isIntOrPtrTy())
    return Ty->isArrayTy() &&
           DL.getTypeStoreSize(Leaves[0]) >= DL.getPointerSize();
  return Target.isArch32Bit() ? Leaves.size() <= 4 : Ty->isArrayTy();
}

std::string TypeSpeller::argument(const Argument &A) const {
  for (const Attribute::AttrKind Special :
       {Attribute::InReg, Attribute::Nest, Attribute::InAlloca,
        Attribute::Preallocated, Attribute::SwiftSelf, Attribute::SwiftAsync,
        Attribute::SwiftError})
    if (A.hasAttribute(Special))
      return Other.str();
  if (A.hasStructRetAttr())
    return "sret";
  if (Type *Copied = A.getParamByValType())
    return formatv(
        "m{0}:{1}", DL.getTypeAllocSizeInBits(Copied).getFixedValue(),
        A.getParamAlign().value_or(DL.getABITypeAlign(Copied)).value());

  const SmallVector<Type *> Leaves = leavesOf(A.getType());
  if (!Leaves.empty() && Leaves.size() <= 4 && all_equal(Leaves) &&
      isSplit(Leaves[0]))
    return elements(Leaves[0], Leaves.size());
  if (!isBlock(A.getType(), Leaves))
    return members(A.getType());
  const std::string Block = utostr(Leaves.size()) + "x" + scalar(Leaves[0]);
  const MaybeAlign Stated = A.getParamStackAlign();
  return Stated ? Block + ":" + utostr(Stated->value()) : Block;
}

SmallVector<std::string>
onsoc::declarePrototype(const Function &F, const TargetTransformInfo &CPU) {
  const TypeSpeller Types(F, CPU);
  const Signature Declared = Signature::of(F);
  SmallVector<std::string> Lines = {("convention " + Types.convention()).str()};
  for (auto [A, P, Position] :
       zip_equal(F.args(), Declared.Parameters, sourcePositionsOf(F)))
    Lines.push_back(formatv("parameter {0} {1}{2} {3}", Position, spell(P.K),
                            spell(P.Ranges), Types.argument(A)));
  if (!F.getReturnType()->isVoidTy())
    Lines.push_back(formatv("result {0} {1}", spell(Declared.Result),
                            Types.members(F.getReturnType())));
  if (Declared.IrqsOff)
    Lines.emplace_back("irqs-off");
  return Lines;
}
