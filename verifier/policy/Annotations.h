//===- Annotations.h - What a file declares of itself -----------*- C++ -*-===//
//
// Reads the sections that docs/annotation-section.md specifies.
//
//===----------------------------------------------------------------------===//

#ifndef ONSOC_VERIFIER_POLICY_ANNOTATIONS_H
#define ONSOC_VERIFIER_POLICY_ANNOTATIONS_H

#include "verifier/policy/Rule.h"
#include "verifier/policy/Signature.h"
#include "llvm/ADT/StringMap.h"
#include <map>

namespace onsoc::verifier {

class Image;

/// An object whose address is a pointer of some kind.
struct DeclaredGlobal {
  std::string Name;
  uint64_t Address, Size;
  Parameter Declared;
};

/// From some instruction on, a register holds a value of this kind.
struct Mark {
  Kind Is;
  Slice Register;
  /// What it stands for, if that is known: "the value at aes.c:12".
  std::string Source = {};
  /// Whether it stands for a secret local that has stayed on the stack.
  bool IsAddressOfLocal = false;
};

/// How far the records of a function could be checked.
struct RecordTrust {
  /// Each is a reason for the verdict `unknown`.
  std::vector<std::string> Doubts;
  /// What is left to the compiler's word.
  std::vector<std::string> Assumptions;
};

struct Annotations {
  /// By address, with the Thumb bit.
  std::map<uint64_t, Signature> Functions;
  /// Further declarations of functions that a linker has folded into one.
  std::vector<std::pair<uint64_t, Signature>> Aliases;
  /// Those that the file defines are among Functions too.
  llvm::StringMap<Signature> Externs;
  std::vector<DeclaredGlobal> Globals;
  /// By address, without the Thumb bit.
  std::multimap<uint64_t, Mark> Marks;
  /// By the function's address, with the Thumb bit.
  std::multimap<uint64_t, Rule> RecordedWaivers;
  /// By the function's address, with the Thumb bit.
  std::map<uint64_t, RecordTrust> Trust;
  /// Whether some of it was compiled as kernel code.
  bool IsKernel = false;
};

llvm::Expected<Annotations> readAnnotations(const Image &File, Isa &Target);

} // namespace onsoc::verifier

#endif // ONSOC_VERIFIER_POLICY_ANNOTATIONS_H
