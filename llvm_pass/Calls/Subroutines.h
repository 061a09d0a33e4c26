//===- Subroutines.h - One copy of a helper for many calls ------*- C++ -*-===//
//
// A large helper that inlining would copy many times becomes a subroutine. It
// is reshaped once, by itself, so time and code grow with the source and not
// with the call tree.
//
//===----------------------------------------------------------------------===//

#ifndef ONSOC_LLVM_PASS_CALLS_SUBROUTINES_H
#define ONSOC_LLVM_PASS_CALLS_SUBROUTINES_H

#include "llvm_pass/Calls/Interface.h"
#include "llvm/ADT/SetVector.h"
#include <map>

namespace onsoc {

/// What making a subroutine needs of the inliner.
class HelperSource {
public:
  virtual ~HelperSource() = default;
  /// The body that inlining \p Call would bring in; null if it cannot be done.
  virtual llvm::Function *bodyFor(llvm::CallBase &Call) = 0;
  /// Whether inlining \p Helper brings in annotations.
  virtual bool hasMarks(llvm::Function &Helper) = 0;
  /// Inlines \p Call, and reshapes its caller. Returns all that went into it.
  virtual llvm::SmallVector<llvm::Function *> absorb(llvm::CallBase &Call) = 0;
};

class Subroutines {
public:
  Subroutines(llvm::FunctionAnalysisManager &FAM, HelperSource &Source)
      : FAM(FAM), Source(Source) {}

  /// Notes how many copies of each helper inlining would put into \p F.
  void countCopies(llvm::Function &F);
  /// Whether those of the helper that \p Call calls would be too much code.
  bool isRepeated(llvm::CallBase &Call);

  struct Replacement {
    Shape Form;
    Recipe How;
    /// The helpers that are inlined in the subroutine.
    llvm::SmallVector<llvm::Function *> Helpers;
  };
  /// None if \p Call is better inlined, or can only be.
  std::optional<Replacement> replacementFor(llvm::CallBase &Call,
                                            const Secrecy &S);

  /// The fewest instructions that the helper of \p Call has come to in a draft
  /// of a subroutine; 0 if there has been none.
  uint64_t reshapedSizeOf(llvm::CallBase &Call) {
    return DraftSizes.lookup(Source.bodyFor(Call));
  }

  /// Once every caller is prepared: returns the subroutines that are in use.
  llvm::SmallVector<llvm::Function *> finish();

private:
  struct Made {
    Recipe How;
    llvm::SmallVector<llvm::Function *> Helpers;
  };

  /// A helper's body, and the integers that it is called with, if they count.
  using ProfileKey =
      std::pair<llvm::Function *, std::vector<llvm::ConstantInt *>>;

  Profile measure(llvm::Function &Body);
  /// That of any call to the same helper, and that of this very call.
  const Profile *profileOf(llvm::CallBase &Call);
  const Profile *profileAt(llvm::CallBase &Call);
  void visitCallees(llvm::Function &Body,
                    llvm::SetVector<llvm::Function *> &Order);
  bool isWorthCalling(llvm::Function &Subroutine, uint64_t Count);
  llvm::Function &share(llvm::Function &Subroutine);
  Made make(llvm::CallBase &Call, const Shape &Form);
  void discard(llvm::Function &F);

  llvm::FunctionAnalysisManager &FAM;
  HelperSource &Source;
  std::map<ProfileKey, Profile> Profiles;
  /// By the helper's body.
  llvm::DenseMap<const llvm::Function *, uint64_t> Copies, DraftSizes;
  /// By body, the caller's flags and the shape's key. Failures are kept too.
  std::map<std::tuple<const void *, std::string, std::vector<uint64_t>>, Made>
      Known;
  /// Each after those that it calls.
  llvm::SmallVector<llvm::Function *> All;
};

} // namespace onsoc

#endif // ONSOC_LLVM_PASS_CALLS_SUBROUTINES_H
