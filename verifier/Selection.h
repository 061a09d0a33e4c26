//===- Selection.h - What to check, in which files --------------*- C++ -*-===//

#ifndef ONSOC_VERIFIER_SELECTION_H
#define ONSOC_VERIFIER_SELECTION_H

#include "verifier/analysis/Analysis.h"

namespace onsoc::verifier {

/// `--resolve SLOT=TARGET`. Each is a symbol or an address.
struct Resolution {
  std::string Slot, Target;
};

llvm::Expected<Resolution> parseResolution(llvm::StringRef Text);

/// One function to check.
struct Task {
  const Program *Subject;
  /// With the Thumb bit.
  uint64_t Start;
  Signature Declared;
};

/// The calling thread's lifter for a target.
Isa &isaFor(Architecture Arch);

llvm::Expected<Program> loadProgram(llvm::MemoryBufferRef Buffer);
llvm::Error applyResolution(const Resolution &Given,
                            llvm::MutableArrayRef<Program> Subjects);

/// The functions that the entries name, or with none, those that the files
/// declare. It is an error if there are none.
llvm::Expected<std::vector<Task>> selectTasks(llvm::ArrayRef<Program> Subjects,
                                              llvm::ArrayRef<Entry> Entries);

} // namespace onsoc::verifier

#endif // ONSOC_VERIFIER_SELECTION_H
