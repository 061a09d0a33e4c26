//===- Selection.h - What to check, in which files --------------*- C++ -*-===//

#ifndef ONSOC_VERIFIER_SELECTION_H
#define ONSOC_VERIFIER_SELECTION_H

#include "verifier/Inputs.h"
#include "verifier/policy/Policy.h"

namespace onsoc::verifier {

/// One function to check.
struct Task {
  const Input *In;
  /// With the Thumb bit.
  uint64_t Start;
  Signature Declared;
  std::string Label = {};
};

struct Selection {
  std::vector<Task> Tasks;
  /// The names of the files that hold none of them.
  std::vector<std::string> Unchecked;
  /// The optional entries that were left out.
  std::vector<std::string> Absent;
};

/// The functions that the entries name, or with none, those that the files
/// declare. It is an error if there are none at all, or none in a linked file
/// that no other imports from; or if a waiver names no function.
llvm::Expected<Selection> selectTasks(llvm::ArrayRef<Input> Given,
                                      const Policy &Wanted);

} // namespace onsoc::verifier

#endif // ONSOC_VERIFIER_SELECTION_H
