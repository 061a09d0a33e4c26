//===- Prefixes.h - What an x86-64 instruction's prefixes say ---*- C++ -*-===//
//
// They are read from the bytes, because Capstone loses some broadcasts and
// repeats.
//
//===----------------------------------------------------------------------===//

#ifndef ONSOC_VERIFIER_ISA_X86_PREFIXES_H
#define ONSOC_VERIFIER_ISA_X86_PREFIXES_H

#include "verifier/isa/Effect.h"
#include "llvm/ADT/ArrayRef.h"
#include <optional>

namespace onsoc::verifier::x86 {

inline constexpr uint8_t OperandSizePrefix = 0x66, RepeatPrefix = 0xf3,
                         RepeatUnequalPrefix = 0xf2;

struct Encoding {
  enum class Repeat : uint8_t { Once, WhileEqual, WhileUnequal };

  Repeat Repeats = Repeat::Once;
  /// The operand-size prefix, and REX.W or EVEX.W, which overrides it.
  bool ShortOperands = false, Wide = false;
  bool ShortAddresses = false;
  bool Locked = false;
  /// An FS or GS prefix.
  bool Segmented = false;
  /// How many prefixes come before an opcode that starts with 0F.
  unsigned EscapeAt = 0;
  /// VEX, XOP or EVEX: a write clears the rest of a vector register.
  bool Extended = false;

  /// AVX-512's write mask, if there is one.
  Operand Mask;
  bool ZeroMasked = false;
  /// If not 0, a memory operand is one element, repeated to this size.
  unsigned BroadcastTo = 0;

  bool repeats() const { return Repeats != Repeat::Once; }
  bool hasWordOperands() const { return ShortOperands && !Wide; }
};

/// Fails on the orders that no assembler writes, which Capstone may misread.
std::optional<Encoding> readPrefixes(llvm::ArrayRef<uint8_t> Bytes);

} // namespace onsoc::verifier::x86

#endif // ONSOC_VERIFIER_ISA_X86_PREFIXES_H
