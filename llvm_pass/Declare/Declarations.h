//===- Declarations.h - What the programmer declared ------------*- C++ -*-===//
//
// The last step of the front end. Before any pass has changed the IR, its
// annotations are written out as module-level assembly, which the optimiser and
// the back end copy without reading. The verifier holds the code to them, so
// this folder is trusted, and uses none of the compiler's analyses.
//
//===----------------------------------------------------------------------===//

#ifndef ONSOC_LLVM_PASS_DECLARE_DECLARATIONS_H
#define ONSOC_LLVM_PASS_DECLARE_DECLARATIONS_H

#include "llvm_pass/IR/Signature.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/IR/PassManager.h"

namespace llvm {
class CallInst;
} // namespace llvm

namespace onsoc {

class Declarations {
public:
  /// Writes the declarations of \p M, and adds the attributes of Declared.h.
  Declarations(llvm::Module &M, llvm::FunctionAnalysisManager &FAM);

  /// Whether the source of \p F has it confined, whatever is inlined.
  bool isConfined(llvm::Function &F) const;

  /// Says which declarations the records of the confined function \p F are
  /// about, given what has been inlined into it.
  void bind(llvm::Function &F, llvm::ArrayRef<llvm::Function *> Inlined) const;
  /// The list for AccountsForAttribute.
  std::string accountedBy(llvm::Function &F,
                          llvm::ArrayRef<llvm::Function *> Inlined) const;

private:
  struct DeclaredFunction {
    unsigned Number = 0;
    bool IsConfined = false;
    /// The values that its body annotates.
    llvm::SetVector<unsigned> Values;
    /// Its annotated parameters and result, which need marks where it is
    /// inlined.
    llvm::SetVector<unsigned> Boundary;
    /// The declared functions that it may call.
    llvm::SetVector<llvm::Function *> Callees;
  };

  void selectFunctions(llvm::Module &M);
  unsigned declareValue(Kind K, const llvm::Twine &Description);
  void declareMarker(llvm::CallInst &Call, DeclaredFunction &Holder);
  void declareBoundary(llvm::Function &F, DeclaredFunction &Declared);
  void write(llvm::Module &M, llvm::FunctionAnalysisManager &FAM);

  llvm::MapVector<llvm::Function *, DeclaredFunction> Functions;
  /// By "KIND DESCRIPTION". They are numbered after the functions.
  llvm::StringMap<unsigned> ValueNumbers;
  llvm::SmallVector<llvm::StringRef> Values;
  std::string Label;
};

} // namespace onsoc

#endif // ONSOC_LLVM_PASS_DECLARE_DECLARATIONS_H
