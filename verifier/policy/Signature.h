//===- Signature.h - An entry, placed in registers --------------*- C++ -*-===//

#ifndef ONSOC_VERIFIER_POLICY_SIGNATURE_H
#define ONSOC_VERIFIER_POLICY_SIGNATURE_H

#include "verifier/isa/Isa.h"
#include "verifier/policy/Entry.h"

namespace onsoc::verifier {

/// A parameter, and the bytes that carry it.
struct PlacedParameter {
  Parameter Declared;
  llvm::SmallVector<Slice, 2> Registers;
  /// From the first stack argument.
  llvm::SmallVector<ByteRange, 1> Stack;
  /// The rest of the register of a vector whose width is not stated.
  Slice MaybeAlso;
  /// An argument's, for reports: "argument 2".
  std::string Name;
};

struct Signature {
  /// Appends a public argument with no place, named by its position.
  PlacedParameter &addArgument();

  std::string Name;
  std::vector<PlacedParameter> Arguments;
  PlacedParameter Result;
  bool InterruptsOff = false;
};

/// Finds the registers that an entry names, or that the ABI gives it.
llvm::Expected<Signature> place(const Entry &Declared, const Isa &Target);

} // namespace onsoc::verifier

#endif // ONSOC_VERIFIER_POLICY_SIGNATURE_H
