//===- Lookup.h - From the names that a user gives to addresses -*- C++ -*-===//

#ifndef ONSOC_VERIFIER_LOOKUP_H
#define ONSOC_VERIFIER_LOOKUP_H

#include "verifier/Inputs.h"
#include "verifier/policy/Policy.h"
#include "llvm/ADT/MapVector.h"

namespace onsoc::verifier {

/// Whether Name is `0x1a40` or `symbol+0x10`.
bool namesPlace(llvm::StringRef Name);

/// What a symbol, `symbol+0x10` or an address of the file stands for.
Targets lookUp(const Image &File, llvm::StringRef Name, bool OnlyCode);
/// The same in a program: in Near if that has it, or else in the other files.
/// Code has its Thumb bit.
Targets lookUp(const Program &Subject, const Image &Near, llvm::StringRef Name);

/// Finds the functions that an entry names, without asking each file.
class FunctionIndex {
public:
  struct Match {
    const Input *In;
    /// A name that lookUp() takes.
    llvm::StringRef Name;
  };

  explicit FunctionIndex(llvm::ArrayRef<Input> Given);

  /// Tries Name as a symbol or a place, as a demangled name, and as a glob.
  llvm::Expected<std::vector<Match>> find(llvm::StringRef Name);

private:
  void demangleAll();

  llvm::ArrayRef<Input> Given;
  llvm::MapVector<llvm::StringRef, llvm::SmallVector<const Input *, 1>>
      BySymbol;
  /// The symbols by each name that they go by. Filled on first use.
  std::map<std::string, llvm::SmallVector<llvm::StringRef, 1>, std::less<>>
      ByAnyName;
};

/// Stops calls to the functions of that name or glob from being followed.
llvm::Error makeOpaque(llvm::StringRef Name, Inputs &Files);
llvm::Error applyResolution(const Resolution &Given, Inputs &Files);

} // namespace onsoc::verifier

#endif // ONSOC_VERIFIER_LOOKUP_H
