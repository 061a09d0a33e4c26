//===- Place.cpp - Where in an object a pointer may point -----------------===//

#include "llvm_pass/Link/Place.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/GetElementPtrTypeIterator.h"
#include "llvm/IR/Operator.h"
#include "llvm/Support/MathExtras.h"
#include <numeric>

using namespace llvm;
using namespace onsoc;

static int64_t sizeOf(Type *Ty, const DataLayout &DL) {
  return static_cast<int64_t>(DL.getTypeAllocSize(Ty).getKnownMinValue());
}

Place Place::after(const GEPOperator &Step, const DataLayout &DL,
                   int64_t ObjectSize, bool Repeats) const {
  const Place Anywhere = {0, 1, 0, ObjectSize};
  if (Step.getSourceElementType()->isScalableTy())
    return Anywhere;
  Place P = *this;
  auto LeaveArray = [&] { std::tie(P.Low, P.High) = std::pair(0, ObjectSize); };
  Type *Outer = nullptr;
  for (auto It = gep_type_begin(Step); It != gep_type_end(Step);
       Outer = It.getIndexedType(), ++It) {
    const auto *Index = dyn_cast<ConstantInt>(It.getOperand());
    if (StructType *Struct = It.getStructTypeOrNull()) {
      // The address of a first member may be cast back to that of its struct.
      if (sizeOf(Struct, DL) > P.High - P.Low)
        LeaveArray();
      P.Offset += static_cast<int64_t>(
          DL.getStructLayout(Struct)->getElementOffset(Index->getZExtValue()));
      continue;
    }
    // A last member of one element or none may be a flexible array.
    if (auto *Array = dyn_cast_if_present<ArrayType>(Outer);
        Array && Array->getNumElements() > 1 && !P.Stride)
      std::tie(P.Low, P.High) =
          std::pair(P.Offset, P.Offset + sizeOf(Array, DL));
    const int64_t Element = sizeOf(It.getIndexedType(), DL);
    if (!Index || !Index->getValue().isSignedIntN(32)) {
      P.Stride = std::gcd(P.Stride, Element);
      continue;
    }
    P.Offset += Index->getSExtValue() * Element;
    // As container_of does.
    if (Index->getSExtValue() < -1 && Element == 1)
      LeaveArray();
  }
  // Callers are not told apart, so a step that another's longer buffer takes
  // may seem to leave this one.
  if (Repeats || (!P.Stride && (P.Offset < P.Low || P.Offset >= P.High)))
    P.Stride = std::gcd(P.Stride, P.Offset - Offset);
  if (P.Low < 0 || P.High > ObjectSize)
    return Anywhere;
  if (P.Stride)
    P.Offset = P.Low + mod(P.Offset - P.Low, P.Stride);
  return P;
}

/// The first byte that \p F may touch, and the one after the last.
static std::pair<int64_t, int64_t> extentOf(const Footprint &F) {
  const int64_t Begin = F.At.Offset + F.Skip;
  if (F.Size == Footprint::UnknownSize)
    return {Begin, F.At.High};
  return {Begin, std::max(Begin + F.Size, F.At.Stride ? F.At.High : 0)};
}

bool Footprint::overlaps(const Footprint &Other) const {
  const auto [Begin, End] = extentOf(*this);
  const auto [OtherBegin, OtherEnd] = extentOf(Other);
  if (End <= OtherBegin || OtherEnd <= Begin)
    return false;
  const int64_t Period = std::gcd(At.Stride, Other.At.Stride);
  if (!Period || Size == UnknownSize || Other.Size == UnknownSize)
    return true;
  return mod(OtherBegin - Begin, Period) < Size ||
         mod(Begin - OtherBegin, Period) < Other.Size;
}
