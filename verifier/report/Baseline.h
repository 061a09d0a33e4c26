//===- Baseline.h - What an earlier report already had ----------*- C++ -*-===//
//
// A fingerprint has no address, line, register or offset, since a rebuild moves
// those. Findings with one fingerprint are counted: any more than the baseline
// had are new. It is made from what every JSON report holds.
//
//===----------------------------------------------------------------------===//

#ifndef ONSOC_VERIFIER_REPORT_BASELINE_H
#define ONSOC_VERIFIER_REPORT_BASELINE_H

#include "verifier/report/Report.h"

namespace onsoc::verifier {

std::string fingerprintOf(const Finding &Found);
std::string fingerprintOf(const Unknown &Gap);

class Baseline {
public:
  static llvm::Expected<Baseline> parse(llvm::StringRef Json);

  /// Sets each IsKnown.
  void apply(RunReport &Run) const;

private:
  struct Item {
    std::string Fingerprint, Instruction;
  };
  struct Function {
    std::string Name, Label, File;
    std::vector<Item> Items;
  };

  static void apply(const Function &Old, FunctionReport &Report);

  std::vector<Function> Functions;
};

} // namespace onsoc::verifier

#endif // ONSOC_VERIFIER_REPORT_BASELINE_H
