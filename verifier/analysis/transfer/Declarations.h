//===- Declarations.h - Applies what the programmer declared ----*- C++ -*-===//

#ifndef ONSOC_VERIFIER_ANALYSIS_TRANSFER_DECLARATIONS_H
#define ONSOC_VERIFIER_ANALYSIS_TRANSFER_DECLARATIONS_H

#include "verifier/analysis/transfer/Machine.h"

namespace onsoc::verifier {

class Declarations {
public:
  Declarations(Machine &M, State &Now) : M(M), Now(Now) {}

  /// Makes the state that in which the checked function is entered.
  void enter(const Signature &Declared);
  /// The checked function returns.
  void leave(const Signature &Declared);

  /// Around a call to a function that has a declaration, here or elsewhere.
  void applyArguments(const Signature &Callee);
  void applyResult(const Signature &Callee);
  void applyMark(const Mark &Says);

  /// Calls Visit with each part of a value, and keeps what it makes of them.
  void editParts(const PlacedParameter &Of,
                 llvm::function_ref<void(MutableCells)> Visit);

private:
  void declare(const PlacedParameter &Argument);
  void addKind(MutableCells Pointer, Kind Is);
  void declassify(MutableCells Bytes, const llvm::Twine &What);

  Machine &M;
  State &Now;
};

} // namespace onsoc::verifier

#endif // ONSOC_VERIFIER_ANALYSIS_TRANSFER_DECLARATIONS_H
