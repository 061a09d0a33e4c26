//===- Value.h - What a word may be -----------------------------*- C++ -*-===//
//
// A value is one of a few forms. A form is a number plus and minus the
// addresses of regions of memory, so that `in + (out - in)` comes out as a
// pointer into `out`. Any other arithmetic on an address leaves a number whose
// provenance names the regions that its bits came from. Used as a pointer, it
// may lead to any of those, or to public memory.
//
// Secrecy is not part of a value. It belongs to each byte: see Cell.h.
//
//===----------------------------------------------------------------------===//

#ifndef ONSOC_VERIFIER_ANALYSIS_DOMAIN_VALUE_H
#define ONSOC_VERIFIER_ANALYSIS_DOMAIN_VALUE_H

#include "verifier/analysis/domain/Interval.h"
#include "verifier/isa/Effect.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SmallVector.h"

namespace onsoc::verifier {

/// A buffer, or all the buffers of some sort. Each has a bit of a RegionSet,
/// and so has each of a few remarks on how an address was made.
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
  /// Remark: an address may have been subtracted, as well as added.
  Subtracted,
  /// The stack, and then each area of it that starts at an unknown offset.
  Stack,
  /// The arguments that are declared as pointers.
  FirstDeclared = Stack + 8,
  /// Remark: it may be a plain integer, and no pointer plus an offset.
  Forged = 48,
  /// Remark: a constant in it is large enough to be an address in the image,
  /// or it was read from memory that such a word has escaped to.
  Absolute,
  /// Remark: it is the stack protector's guard.
  Canary,
  /// As a base: the distance to an address in the image from another, which
  /// only the linker knows.
  Distance,
  /// Behind a pointer that came out of public memory or from other code.
  Foreign,
  /// Behind a system register.
  Thread,
  /// Behind a public argument that is declared as a pointer.
  FirstPublic,
  /// Behind any other, should it be one all the same.
  FirstInteger = 60,
  End = 64,
};

constexpr RegionSet Marks = setOf(SecretMark, Subtracted);
constexpr RegionSet Stacks = setOf(Stack, FirstDeclared);
constexpr RegionSet Declared = setOf(FirstDeclared, Forged);
/// The regions whose pointers must not be lost sight of.
constexpr RegionSet Tracked = setOf(Image, Forged);
/// Those of them where it matters that an unknown pointer may lead there.
constexpr RegionSet Guarded = Marks | Stacks | Declared;
constexpr RegionSet Public = setOf(Foreign, End);
/// Where no secret is declared, but for some variables of the image.
constexpr RegionSet Undeclared = Public | setOf(Image);
constexpr RegionSet Integers = setOf(FirstInteger, End);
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
    return Plus == Other.Plus && Minus == Other.Minus && Unit == Other.Unit &&
           Output == Other.Output;
  }
  bool isExactlyIn(RegionId Region) const {
    return Plus == setOf(Region) && !Minus && Offset.isExact();
  }
  bool operator==(const Form &Other) const {
    return hasBasesOf(Other) && Offset == Other.Offset &&
           Anchor == Other.Anchor && Descends == Other.Descends &&
           AlignedTo == Other.AlignedTo && Globals == Other.Globals;
  }

  RegionSet Plus = 0, Minus = 0;
  Interval Offset;
  /// The offset without the indices that have no known bound: a guess at where
  /// the buffer starts or, if Descends, at some place within it.
  int64_t Anchor = 0;
  /// The part of the image that a linker places as a whole. Offsets in two
  /// units cannot be compared.
  uint32_t Unit = 0;
  /// With region::OutputMark, tells one marked output from another.
  uint32_t Output = 0;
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
  bool isNumber() const {
    RegionSet Bases = 0;
    for (const Form &Each : Forms)
      Bases |= Each.Plus | Each.Minus;
    return !Bases;
  }
  /// The form, if there is only one.
  const Form *only() const {
    return Forms.size() == 1 ? Forms.data() : nullptr;
  }
  std::optional<uint64_t> constant() const {
    if (const Form *Only = only();
        Only && Only->isNumber() && Only->Offset.isExact())
      return Only->Offset.first();
    return std::nullopt;
  }
  /// Everything that it may be, as a plain number.
  Interval range() const;
  /// Every region whose address has gone into it.
  RegionSet provenance() const;
  /// Whether it is too close to zero to be an address.
  bool isSmall() const;
  /// Whether it may be an integer that is based on no pointer or argument.
  bool mayBeForged() const;

  /// The order of the lattice: whether it stands for all that Other does.
  bool covers(const Value &Other) const;
  bool operator==(const Value &Other) const {
    return DerivedFrom == Other.DerivedFrom && Forms == Other.Forms;
  }

  /// Makes it cover Other too. Addresses stay apart while there are few.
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

/// The provenance that Index loses when it is added to Base. A small index does
/// not change what a pointer leads to, wherever its bits came from.
RegionSet lostAsIndex(const Value &Index, const Value &Base);

/// All that the domain needs to know of the file's addresses.
class AddressSpace {
public:
  virtual ~AddressSpace() = default;

  /// In code that is not position-independent, an address is a plain number.
  /// Turns each number that could be one into a pointer.
  virtual Value withAddresses(Value Word) const = 0;
  /// Takes an imported variable to its definition, and sets Form::Globals if
  /// the form is an exact address in the image.
  virtual void classify(Form &Pointer) const = 0;
};

} // namespace onsoc::verifier

#endif // ONSOC_VERIFIER_ANALYSIS_DOMAIN_VALUE_H
