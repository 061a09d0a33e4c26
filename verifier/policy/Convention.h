//===- Convention.h - From declared types to registers ----------*- C++ -*-===//
//
// The rules of each target's C ABI, for arguments that the front end has
// already classified. The compiler has no say in where a declared argument is
// looked for.
//
//===----------------------------------------------------------------------===//

#ifndef ONSOC_VERIFIER_POLICY_CONVENTION_H
#define ONSOC_VERIFIER_POLICY_CONVENTION_H

#include "verifier/isa/Platform.h"
#include "verifier/policy/Signature.h"

namespace onsoc::verifier {

/// What the ABI assigns as a whole.
struct PassedType {
  enum class Class : uint8_t {
    Integer,
    Pointer,
    Float,
    Vector,
    /// A struct that is copied into the arguments.
    Memory,
    /// Where a result in memory goes.
    ResultAddress,
    /// The ABI has no rule for it.
    Other,
  };

  Class Is = Class::Other;
  /// In bytes, of one element. An alignment of 0 is the natural one.
  unsigned Size = 0, Alignment = 0;
  unsigned Elements = 1;
};

struct Prototype {
  enum class Convention : uint8_t { HardFloat, SoftFloat, Other };

  struct Typed {
    Parameter Declared;
    llvm::SmallVector<PassedType, 1> Types;
    /// Of the parameter in the source, from 1. It is 0 for a hidden one.
    unsigned Position = 0;
  };

  Convention Follows = Convention::Other;
  std::vector<Typed> Arguments;
  Typed Result;
  bool InterruptsOff = false;
};

llvm::Expected<PassedType> parseType(llvm::StringRef Text);
llvm::Expected<Prototype::Convention> parseConvention(llvm::StringRef Text);

/// The signature has the source's parameters in order, and then the hidden
/// ones. Fails if the ABI does not say where an annotated value is.
llvm::Expected<Signature> place(const Prototype &Declared, Architecture Arch,
                                const Isa &Target);

} // namespace onsoc::verifier

#endif // ONSOC_VERIFIER_POLICY_CONVENTION_H
