//===- Layout.cpp - Where in a struct an address is -----------------------===//

#include "llvm_pass/Prepare/Layout.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Instructions.h"

using namespace llvm;
using namespace onsoc;

std::optional<int64_t> onsoc::offsetFrom(const Value &Base, Value *Pointer) {
  int64_t Offset = 0;
  while (Pointer && Pointer != &Base)
    Pointer = stepBack(*Pointer, Offset);
  return Pointer ? std::optional(Offset) : std::nullopt;
}

int64_t onsoc::sizeOfMember(const CallInst &Member) {
  int64_t Size = 0;
  return noteOf(Member).getAsInteger(10, Size) ? 0 : Size;
}

std::optional<ByteRange> onsoc::memberAround(const Value *Pointer,
                                             const Value &Struct) {
  SmallVector<const Value *> Objects;
  getUnderlyingObjects(Pointer, Objects, nullptr, /*MaxLookup=*/0);
  std::optional<ByteRange> Hull;
  for (const Value *Object : Objects) {
    if (markerOf(*Object) != Marker::Member)
      return std::nullopt;
    const auto &Member = *cast<CallInst>(Object);
    const int64_t Begin =
        offsetFrom(Struct, Member.getArgOperand(0)).value_or(-1);
    if (Begin < 0 || !sizeOfMember(Member))
      return std::nullopt;
    const ByteRange Own = {Begin, Begin + sizeOfMember(Member)};
    Hull = {std::min(Own.Begin, Hull.value_or(Own).Begin),
            std::max(Own.End, Hull.value_or(Own).End)};
  }
  return Hull;
}
