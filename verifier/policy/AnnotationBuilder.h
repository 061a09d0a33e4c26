//===- AnnotationBuilder.h - What both versions have in common --*- C++ -*-===//

#ifndef ONSOC_VERIFIER_POLICY_ANNOTATIONBUILDER_H
#define ONSOC_VERIFIER_POLICY_ANNOTATIONBUILDER_H

#include "verifier/policy/Annotations.h"
#include <set>

namespace onsoc::verifier {

/// A linked file may have annotations of both versions.
class AnnotationBuilder {
public:
  AnnotationBuilder(const Image &File, Isa &Target)
      : File(File), Target(Target) {}

  /// \p Start has the Thumb bit, here and below.
  void addFunction(uint64_t Start, Signature Placed);
  /// With the address 0, it is looked up by its name.
  llvm::Error addGlobal(llvm::StringRef Name, uint64_t Address, uint32_t Size,
                        const Parameter &Declared);
  void doubt(uint64_t Start, const llvm::Twine &Reason);
  void assume(uint64_t Start, const llvm::Twine &Sentence);
  llvm::Expected<Annotations> finish();

  const Image &File;
  Isa &Target;
  Annotations Result;

private:
  std::set<std::tuple<llvm::StringRef, uint64_t, Kind, uint64_t>> KnownGlobals;
  std::set<llvm::StringRef> FoundGlobals, SoughtGlobals;
};

} // namespace onsoc::verifier

#endif // ONSOC_VERIFIER_POLICY_ANNOTATIONBUILDER_H
