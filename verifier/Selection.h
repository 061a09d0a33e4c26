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

struct Selection {
  std::vector<Task> Tasks;
  /// The names of the objects that hold none of them.
  std::vector<std::string> Unchecked;
};

/// The calling thread's lifter for a target.
Isa &isaFor(Architecture Arch);

llvm::Expected<Program> loadProgram(llvm::MemoryBufferRef Buffer);
llvm::Error applyResolution(const Resolution &Given,
                            llvm::MutableArrayRef<Program> Subjects);

/// The functions that the entries name, or with none, those that the files
/// declare. It is an error if there are none at all, or none in a linked file.
llvm::Expected<Selection> selectTasks(llvm::ArrayRef<Program> Subjects,
                                      llvm::ArrayRef<Entry> Entries);

/// Fails if a waiver's function is neither a task nor a symbol of code.
llvm::Error checkWaivers(llvm::ArrayRef<Waiver> Waivers,
                         llvm::ArrayRef<Program> Subjects,
                         llvm::ArrayRef<Task> Tasks);

} // namespace onsoc::verifier

#endif // ONSOC_VERIFIER_SELECTION_H
