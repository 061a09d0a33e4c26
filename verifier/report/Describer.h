//===- Describer.h - From an analysis to a report ---------------*- C++ -*-===//

#ifndef ONSOC_VERIFIER_REPORT_DESCRIBER_H
#define ONSOC_VERIFIER_REPORT_DESCRIBER_H

#include "verifier/analysis/Analysis.h"
#include "verifier/report/Report.h"

namespace onsoc::verifier {

/// Puts positions in one file into words.
class Describer {
public:
  Describer(const Image &File, Isa &Target)
      : File(File), Target(Target), Lines(File) {}

  SiteRef describe(Position At);
  Finding describe(const Violation &Found);
  std::vector<ListingLine> listingOf(const Outcome &Result);

private:
  std::string disassemble(Position At, const Section &Holder);
  std::vector<std::string> namesOf(llvm::ArrayRef<Slice> Registers) const;

  const Image &File;
  Isa &Target;
  SourceLines Lines;
  std::map<Position, SiteRef> Sites;
};

} // namespace onsoc::verifier

#endif // ONSOC_VERIFIER_REPORT_DESCRIBER_H
