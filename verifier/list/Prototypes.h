//===- Prototypes.h - Functions, as debug information has them --*- C++ -*-===//

#ifndef ONSOC_VERIFIER_LIST_PROTOTYPES_H
#define ONSOC_VERIFIER_LIST_PROTOTYPES_H

#include "verifier/loader/Image.h"

namespace onsoc::verifier {

struct SourceType {
  enum class Class : uint8_t {
    Void,
    Integer,
    Pointer,
    /// Also a vector.
    Float,
    /// A struct that holds only integers and pointers.
    Words,
    /// A C++ class that is always passed and returned in memory.
    Referenced,
    /// Any other struct.
    Mixed,
    /// Nothing is known of how it is passed.
    Other,
  };

  Class Is = Class::Void;
  uint64_t Size = 0;
  /// With the parameter's name, if there is one.
  std::string Spelling = "void";
};

struct SourcePrototype {
  SourceType Result;
  std::vector<SourceType> Parameters;
  bool IsVariadic = false;
};

/// By symbol. Broken debug information gives fewer, and no error.
using Prototypes = llvm::StringMap<SourcePrototype>;

Prototypes readDwarf(const Image &File);
/// A module's BTF only adds to that of its kernel, which is then needed.
Prototypes readBtf(const Image &File, const Image *Kernel);

/// `char *` and `p` give `char *p`.
inline std::string spellDeclaration(llvm::StringRef Type,
                                    llvm::StringRef Name) {
  const bool Joins = Name.empty() || Type.ends_with("*") || Type.ends_with("&");
  return (Type + (Joins ? "" : " ") + Name).str();
}

} // namespace onsoc::verifier

#endif // ONSOC_VERIFIER_LIST_PROTOTYPES_H
