//===- Candidates.h - Pointers that are set at run time ---------*- C++ -*-===//
//
// Found by analysing the code that chooses it: an ifunc's resolver, or each
// function that stores to a variable.
//
//===----------------------------------------------------------------------===//

#ifndef ONSOC_VERIFIER_ANALYSIS_CANDIDATES_H
#define ONSOC_VERIFIER_ANALYSIS_CANDIDATES_H

#include "verifier/analysis/code/FileCode.h"

namespace onsoc::verifier {

/// Remembers its answers, for any number of threads.
class Candidates final : public TargetFinder {
public:
  explicit Candidates(FileCode &Code) : Code(Code) {}

  std::optional<Targets> returnedBy(uint64_t Start, Isa &Target) override;
  std::optional<Targets> storedIn(uint64_t Variable, Isa &Target) override;

private:
  /// What one function does, without its callees.
  struct Stores {
    bool IsComplete = true;
    /// By the word's address. Nothing if it may be other than an address.
    std::map<uint64_t, std::optional<Targets>> Words;
    /// The end of each instruction that it may run, by its start.
    std::map<uint64_t, uint64_t> Reached;
  };

  const Stores &storesOf(uint64_t Start, Isa &Target);
  std::optional<Targets> findStored(uint64_t Variable, Isa &Target);

  FileCode &Code;
  std::mutex Lock;
  std::map<uint64_t, std::optional<Targets>> Results, Variables;
  std::map<uint64_t, Stores> Functions;
};

} // namespace onsoc::verifier

#endif // ONSOC_VERIFIER_ANALYSIS_CANDIDATES_H
