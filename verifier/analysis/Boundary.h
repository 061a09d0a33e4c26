//===- Boundary.h - Where control enters and leaves -------------*- C++ -*-===//

#ifndef ONSOC_VERIFIER_ANALYSIS_BOUNDARY_H
#define ONSOC_VERIFIER_ANALYSIS_BOUNDARY_H

#include "verifier/analysis/Access.h"
#include "verifier/analysis/Library.h"
#include "verifier/policy/Annotations.h"

namespace onsoc::verifier {

struct Import;

/// Applies declarations, and stands in for code that is not analysed.
class Boundary {
public:
  Boundary(Context &Ctx, Access &Accesses) : Ctx(Ctx), Accesses(Accesses) {}

  State enter(const Signature &Declared);
  void declareArguments(State &Now, const Signature &Declared);
  void leave(const State &Now, const Signature &Declared);

  /// Around a call to a function that has a declaration, here or elsewhere.
  void applyArguments(State &Now, const Signature &Callee);
  void applyResult(State &Now, const Signature &Callee);
  void applyMark(State &Now, const Mark &Says);

  /// Does all that the callee would, but for returning. Callee is null if even
  /// its name is not known. Says whether it returns.
  bool callOutside(State &Now, const Import *Callee);
  void systemCall(State &Now);
  /// Once all paths have been followed: judges Context::ExposedSlots.
  void checkExposedSlots();
  /// Makes the state at a call into that in which the callee throws.
  void unwind(State &Now);

private:
  void declare(State &Now, const PlacedParameter &Argument, unsigned Number);
  void addKind(const State &Now, MutableCells Pointer, Kind Is);
  void declassify(MutableCells Bytes);
  /// Calls Visit with each part of a value, and keeps what it makes of them.
  void editParts(State &Now, const PlacedParameter &Of,
                 llvm::function_ref<void(MutableCells)> Visit);

  void callDeclared(State &Now, const Signature &Callee);
  void callKnown(State &Now, Model Does, llvm::StringRef Name);
  void lend(State &Now, llvm::ArrayRef<Value> Pointers,
            const llvm::Twine &Callee);
  void exposeMemory(State &Now, int64_t ArgumentsEnd,
                    const llvm::Twine &Callee);
  void callUnknown(State &Now, const llvm::Twine &Callee);
  /// Overwrites the registers that a callee need not keep. A secret stays in
  /// them, or is put there if Leftover is one.
  void clobber(State &Now, Inputs Result, NodeId Leftover = 0);

  Context &Ctx;
  Access &Accesses;
};

} // namespace onsoc::verifier

#endif // ONSOC_VERIFIER_ANALYSIS_BOUNDARY_H
