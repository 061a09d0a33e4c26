//===- Describer.h - From an analysis to a report ---------------*- C++ -*-===//

#ifndef ONSOC_VERIFIER_REPORT_DESCRIBER_H
#define ONSOC_VERIFIER_REPORT_DESCRIBER_H

#include "verifier/analysis/Analysis.h"
#include "verifier/report/Report.h"

namespace onsoc::verifier {

/// Puts positions in one program into words.
class Describer {
public:
  Describer(const Program &Subject, Isa &Target)
      : Subject(Subject), Target(Target) {}

  SiteRef describe(Position At);
  Finding describe(const Violation &Found);
  std::vector<ListingLine> listingOf(const Outcome &Result);

private:
  std::string disassemble(Position At, const Section &Holder);
  std::string nameOfStub(const Image &File, Position At);
  std::vector<std::string> namesOf(llvm::ArrayRef<Slice> Registers) const;

  const Program &Subject;
  Isa &Target;
  std::map<const Image *, SourceLines> Lines;
  std::map<Position, SiteRef> Sites;
};

} // namespace onsoc::verifier

#endif // ONSOC_VERIFIER_REPORT_DESCRIBER_H
