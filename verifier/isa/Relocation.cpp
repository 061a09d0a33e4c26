//===- Relocation.cpp - The relocations of object files -------------------===//

#include "verifier/isa/Relocation.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/Endian.h"
#include "llvm/Support/MathExtras.h"

using namespace llvm;
using namespace llvm::support::endian;

namespace onsoc::verifier {

constexpr RelocatedField Word32 = {
    4,
    [](uint8_t *Bytes, int64_t Result, uint64_t) {
      write32le(Bytes, Result);
      return isInt<32>(Result);
    },
    [](const uint8_t *Bytes) { return SignExtend64<32>(read32le(Bytes)); }};

constexpr RelocatedField Word64 = {
    8,
    [](uint8_t *Bytes, int64_t Result, uint64_t) {
      write64le(Bytes, Result);
      return true;
    },
    [](const uint8_t *Bytes) { return int64_t(read64le(Bytes)); }};

const RelocationType *RelocationTable::findStatic(uint32_t Type) const {
  for (const RelocationRow &Each : Static)
    if (Each.Type == Type)
      return &Each.Means;
  return nullptr;
}

DynamicRelocation RelocationTable::findDynamic(uint32_t Type) const {
  return static_cast<DynamicRelocation>(find(Dynamic, Type) - Dynamic.begin());
}

uint32_t bits(uint64_t From, unsigned Low, unsigned Count) {
  return (From >> Low) & maskTrailingOnes<uint32_t>(Count);
}

void setBits(uint8_t *Bytes, unsigned Low, unsigned Count, uint64_t To) {
  const uint32_t Mask = maskTrailingOnes<uint32_t>(Count) << Low;
  write32le(Bytes, (read32le(Bytes) & ~Mask) | ((To << Low) & Mask));
}

} // namespace onsoc::verifier
