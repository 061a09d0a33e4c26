//===- Cell.h - What one byte holds -----------------------------*- C++ -*-===//
//
// A byte of a register or of memory is a known constant, or byte N of a node:
// the result of one execution of one effect. Copying bytes therefore keeps all
// that is known of them, in whatever pieces and through whatever lanes and
// slots they travel, and two bytes that are the same cell are equal.
//
//===----------------------------------------------------------------------===//

#ifndef ONSOC_VERIFIER_ANALYSIS_DOMAIN_CELL_H
#define ONSOC_VERIFIER_ANALYSIS_DOMAIN_CELL_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SmallVector.h"
#include <cstdint>

namespace onsoc::verifier {

using NodeId = uint32_t;

class Cell {
public:
  /// The most bytes that one node has.
  static constexpr unsigned MaxIndex = 64;
  static constexpr NodeId FirstNode = 6, NodeLimit = 1 << 25;

  /// Public, and otherwise not known, not even to equal itself.
  constexpr Cell() = default;
  constexpr Cell(NodeId Node, unsigned Index, bool Secret)
      : Bits(Node * MaxIndex + Index + (Secret ? SecretBit : 0)) {}
  static constexpr Cell constant(uint8_t Byte) { return {0, Byte, false}; }
  /// In memory that has not been written, and holds what it held on entry.
  static constexpr Cell untouched() { return {5, 0, false}; }

  bool isSecret() const { return Bits & SecretBit; }
  bool isConstant() const { return Bits < UnknownBits; }
  bool isUntouched() const { return *this == untouched(); }
  bool hasNode() const { return node() >= FirstNode; }
  bool hasIdentity() const { return isConstant() || hasNode(); }
  uint8_t byte() const { return Bits; }
  NodeId node() const { return (Bits & ~SecretBit) / MaxIndex; }
  unsigned index() const { return Bits % MaxIndex; }
  /// Whether this is the byte of the same node that comes after Previous.
  bool follows(Cell Previous) const {
    return hasNode() && node() == Previous.node() &&
           index() == Previous.index() + 1;
  }

  /// Its node and its secrecy. Constants have those of no node.
  uint32_t group() const { return Bits / MaxIndex; }

  bool operator==(Cell Other) const { return Bits == Other.Bits; }
  bool operator!=(Cell Other) const { return Bits != Other.Bits; }

private:
  static constexpr uint32_t SecretBit = 1U << 31, UnknownBits = 256;

  uint32_t Bits = UnknownBits;
};

using Cells = llvm::ArrayRef<Cell>;
using MutableCells = llvm::MutableArrayRef<Cell>;
using CellBuffer = llvm::SmallVector<Cell, Cell::MaxIndex>;

inline bool anySecret(Cells Bytes) {
  // With no early exit, it is vectorised.
  bool Any = false;
  for (const Cell Each : Bytes)
    Any |= Each.isSecret();
  return Any;
}

/// Bit N says whether byte N is secret.
inline unsigned secretBytesOf(Cells Word) {
  unsigned Mask = 0;
  for (auto [I, Byte] : llvm::enumerate(Word))
    Mask |= Byte.isSecret() << I;
  return Mask;
}

/// Whether the two are known to be equal.
inline bool identical(Cells A, Cells B) {
  return A == B &&
         llvm::all_of(A, [](Cell Each) { return Each.hasIdentity(); });
}

/// How many cells at the start of Word are consecutive bytes of one node.
inline unsigned runLength(Cells Word) {
  unsigned Length = 1;
  while (Length < Word.size() && Word[Length].follows(Word[Length - 1]))
    ++Length;
  return Length;
}

/// How many cells at the start of Bytes are in the group of the first.
inline size_t groupLength(Cells Bytes) {
  // Whole words and vectors are the rule, and this test is vectorised.
  constexpr size_t Chunk = 8;
  const uint32_t Group = Bytes.front().group();
  size_t Length = 0;
  for (; Length + Chunk <= Bytes.size(); Length += Chunk) {
    uint32_t Difference = 0;
    for (const Cell Each : Bytes.slice(Length, Chunk))
      Difference |= Each.group() ^ Group;
    if (Difference)
      break;
  }
  while (Length < Bytes.size() && Bytes[Length].group() == Group)
    ++Length;
  return Length;
}

/// The number that up to 8 cells spell, if all are constants.
inline std::optional<uint64_t> constantIn(Cells Word) {
  uint64_t Number = 0;
  for (Cell Each : llvm::reverse(Word)) {
    if (!Each.isConstant())
      return std::nullopt;
    Number = Number << 8 | Each.byte();
  }
  return Number;
}

/// Cuts or sign-extends Number to fit.
inline void spell(int64_t Number, MutableCells Into) {
  for (Cell &Each : Into) {
    Each = Cell::constant(Number);
    Number >>= 8;
  }
}

} // namespace onsoc::verifier

#endif // ONSOC_VERIFIER_ANALYSIS_DOMAIN_CELL_H
