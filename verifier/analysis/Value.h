//===- Value.h - What a word may be -----------------------------*- C++ -*-===//
//
// A value is one of a few forms. A form is a number plus and minus the
// addresses of regions of memory, so that `in + (out - in)` comes out as a
// pointer into `out`. Any other arithmetic on an address leaves only the memory
// of where the bits came from; a pointer like that may lead there, or anywhere
// else.
//
// Secrecy is not part of a value. It belongs to each byte: see Cell.h.
//
//===----------------------------------------------------------------------===//

#ifndef ONSOC_VERIFIER_ANALYSIS_VALUE_H
#define ONSOC_VERIFIER_ANALYSIS_VALUE_H

#include "verifier/analysis/Interval.h"
#include "verifier/isa/Effect.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/SmallVector.h"

namespace onsoc::verifier {

/// A buffer, or all the buffers of some sort. Each has a bit of a RegionSet.
using RegionId = unsigned;
using RegionSet = uint64_t;

constexpr RegionSet setOf(RegionId Region) { return RegionSet(1) << Region; }
constexpr RegionSet setOf(RegionId Begin, RegionId End) {
  return (setOf(End - 1) << 1) - setOf(Begin);
}

namespace region {
enum : RegionId {
  /// The file's own code and data. Offsets are addresses.
  Image,
  /// Where the checked function returns to. In a provenance, also any other
  /// place in the middle of a function.
  Caller,
  /// Added to a pointer that an annotation has given a kind.
  SecretMark,
  OutputMark,
  OnChipMark,
  /// Says that an address may have been taken away, as well as added.
  Subtracted,
  /// The stack, and then each part that starts at an offset that is not known.
  Stack,
  /// The arguments that are declared as pointers.
  FirstDeclared = Stack + 8,
  /// Behind a pointer that came out of public memory or from other code.
  Foreign = 48,
  /// Says that it may be a byte of a pointer to secrets, read from the stack by
  /// an access that is taken not to move pointers.
  Spared,
  /// Behind a system register.
  Thread,
  /// Behind a public argument, should it be a pointer.
  FirstPublic,
  End = 64,
};

constexpr RegionSet Marks = setOf(SecretMark, Subtracted);
constexpr RegionSet Stacks = setOf(Stack, FirstDeclared);
constexpr RegionSet Declared = setOf(FirstDeclared, Foreign);
/// The regions whose pointers must not be lost sight of.
constexpr RegionSet Tracked = setOf(Image, Foreign);
} // namespace region

/// Which of the file's variables a pointer into the image may have been made
/// for. Once an index is added, its offset no longer tells.
enum GlobalKinds : uint8_t {
  MayReadSecrets = 1,
  MayRefuseSecrets = 2,
  MayBeOffChip = 4,
  /// Not a variable, but an instruction within a function.
  MayBeLabel = 8,
  OrdinaryGlobal = MayRefuseSecrets | MayBeOffChip,
};

struct Form {
  explicit Form(Interval Offset) : Offset(Offset) {}
  Form(RegionId Base, Interval Offset)
      : Plus(setOf(Base)), Offset(Offset), Anchor(Offset.signedFirst()) {}

  bool isNumber() const { return !Plus && !Minus; }
  bool hasBasesOf(const Form &Other) const {
    return Plus == Other.Plus && Minus == Other.Minus;
  }
  bool isExactlyIn(RegionId Region) const {
    return Plus == setOf(Region) && !Minus && Offset.isExact();
  }
  bool operator==(const Form &Other) const;

  RegionSet Plus = 0, Minus = 0;
  Interval Offset;
  /// The offset without the indices that have no known bound: a guess at where
  /// the buffer starts or, if Descends, at some place within it.
  int64_t Anchor = 0;
  bool Descends = false;
  /// What the whole address has been rounded to a multiple of.
  uint16_t AlignedTo = 1;
  uint8_t Globals = 0;
};

class Value {
public:
  Value(Form Only, RegionSet DerivedFrom = 0)
      : Forms{Only}, DerivedFrom(DerivedFrom) {}
  static Value number(Interval Range, RegionSet DerivedFrom = 0) {
    return {Form(Range), DerivedFrom};
  }
  static Value exactly(uint64_t Number, unsigned Size) {
    return number(Interval::exactly(Number, Size));
  }
  static Value any(unsigned Size, RegionSet DerivedFrom = 0) {
    return number(Interval::any(Size), DerivedFrom);
  }

  unsigned size() const { return Forms.front().Offset.size(); }
  bool isNumber() const;
  /// The form, if there is only one.
  const Form *only() const {
    return Forms.size() == 1 ? Forms.data() : nullptr;
  }
  std::optional<uint64_t> constant() const;
  /// Everything that it may be, as a plain number.
  Interval range() const;
  /// Every region whose address has gone into it.
  RegionSet provenance() const;
  /// Whether it is too close to zero to be an address.
  bool isSmall() const;

  bool covers(const Value &Other) const;
  bool operator==(const Value &Other) const {
    return DerivedFrom == Other.DerivedFrom && Forms == Other.Forms;
  }

  /// Makes it also Other. Addresses stay apart while there are few of them.
  void join(const Value &Other);
  /// Likewise, but leaps ahead, so that a loop's analysis ends: to the nearest
  /// of Limits, or else all the way.
  void widen(const Value &Other, llvm::ArrayRef<uint64_t> Limits);
  /// Leaves one form for each combination of bases.
  void merge();

  /// Some of its bytes, as a number.
  Value bytes(unsigned First, unsigned Size) const;
  Value extend(unsigned Size, bool Signed) const;

  llvm::SmallVector<Form, 1> Forms;
  RegionSet DerivedFrom = 0;
};

/// Does is one of the arithmetic operations, from Add to RotateRight.
Value compute(Op Does, const Value &A, const Value &B);

} // namespace onsoc::verifier

#endif // ONSOC_VERIFIER_ANALYSIS_VALUE_H
