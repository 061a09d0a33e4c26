//===- Annotations.h - What a file declares of itself -----------*- C++ -*-===//
//
// Reads the section that docs/annotation-section.md specifies.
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
};

llvm::Expected<Annotations> readAnnotations(const Image &File,
                                            const Isa &Target);

} // namespace onsoc::verifier

#endif // ONSOC_VERIFIER_POLICY_ANNOTATIONS_H
