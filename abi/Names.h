//===- Names.h - What a function may be called in a policy ------*- C++ -*-===//

#ifndef ONSOC_ABI_NAMES_H
#define ONSOC_ABI_NAMES_H

#include "llvm/ADT/StringExtras.h"
#include "llvm/Demangle/Demangle.h"

namespace onsoc {

/// \p Name without its template arguments, or its generic ones in Rust.
inline std::string withoutArguments(llvm::StringRef Name) {
  std::string Plain;
  unsigned Depth = 0;
  for (const char C : Name)
    if (C == '<' && !Depth++ && llvm::StringRef(Plain).ends_with("::"))
      Plain.resize(Plain.size() - 2);
    else if (C == '>' && Depth)
      --Depth;
    else if (!Depth)
      Plain += C;
  return Plain;
}

/// The names that mean the function \p Symbol, in -fonsoc-require and in a
/// policy. In C++ and Rust one is the qualified name, which covers overloads
/// and instances.
inline llvm::SmallVector<std::string, 2> namesOf(llvm::StringRef Symbol) {
  std::string Qualified;
  if (!llvm::nonMicrosoftDemangle(Symbol, Qualified,
                                  /*CanHaveLeadingDot=*/false,
                                  /*ParseParams=*/false))
    return {Symbol.str()};
  // Rust's legacy mangling adds a hash, which changes from build to build.
  const auto [Path, Hash] = llvm::StringRef(Qualified).rsplit("::h");
  const bool HasHash = Hash.size() == 16 && all_of(Hash, llvm::isHexDigit);
  llvm::SmallVector<std::string, 2> Names = {Symbol.str(),
                                             HasHash ? Path.str() : Qualified};
  if (const llvm::StringRef Name = Names.back(); Name.contains('<') &&
                                                 !Name.starts_with("<") &&
                                                 !Name.contains("operator"))
    Names.push_back(withoutArguments(Name));
  return Names;
}

inline bool goesBy(llvm::StringRef Symbol, llvm::StringRef Name) {
  return llvm::is_contained(namesOf(Symbol), Name);
}

} // namespace onsoc

#endif // ONSOC_ABI_NAMES_H
