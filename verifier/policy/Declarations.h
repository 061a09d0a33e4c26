//===- Declarations.h - What the front end wrote down -----------*- C++ -*-===//
//
// Reads the units of .onsoc.declarations. They are the programmer's word, and
// all that the verifier takes from the compiler unchecked.
//
//===----------------------------------------------------------------------===//

#ifndef ONSOC_VERIFIER_POLICY_DECLARATIONS_H
#define ONSOC_VERIFIER_POLICY_DECLARATIONS_H

#include "verifier/policy/Convention.h"
#include <map>

namespace onsoc::verifier {

enum class Linkage : uint8_t {
  Local,
  Global,
  /// Defined in the unit, but the linker may choose another definition.
  Weak,
  Extern,
};

struct FunctionDeclaration {
  llvm::StringRef Name;
  Linkage Links = Linkage::Extern;
  /// Whether its code, if it has any, must have a record.
  bool IsConfined = false;
  /// Absent if it is not annotated.
  std::optional<Prototype> Annotated;
  /// The values in its body, and the functions that it may call.
  std::vector<unsigned> Uses;
  /// The values that its parameters and result become where it is inlined.
  std::vector<unsigned> Boundary;
};

/// Something that only a mark can locate: a local, a field, a declassification.
struct ValueDeclaration {
  Kind Is;
  llvm::StringRef Description;
};

struct GlobalDeclaration {
  Linkage Links;
  uint32_t Size;
  Parameter Declared;
};

/// The declarations of one translation unit. Functions and values share one
/// series of numbers.
struct Unit {
  bool IsKernel = false;
  std::map<unsigned, FunctionDeclaration> Functions;
  std::map<unsigned, ValueDeclaration> Values;
  std::map<llvm::StringRef, GlobalDeclaration> Globals;
};

/// Fails unless \p Bytes start with a header of this version, of \p Size bytes.
llvm::Error checkHeader(llvm::StringRef Bytes, uint32_t Version, size_t Size);

/// Removes the first word from \p Text.
llvm::StringRef takeWord(llvm::StringRef &Text);

/// Adds the units of a section at \p Address to \p Units, by their addresses.
/// They point into \p Bytes.
llvm::Error readUnits(llvm::StringRef Bytes, uint64_t Address,
                      std::map<uint64_t, Unit> &Units);

} // namespace onsoc::verifier

#endif // ONSOC_VERIFIER_POLICY_DECLARATIONS_H
