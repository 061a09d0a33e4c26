//===- Program.h - A file, and all that is declared of it -------*- C++ -*-===//

#ifndef ONSOC_VERIFIER_ANALYSIS_CODE_PROGRAM_H
#define ONSOC_VERIFIER_ANALYSIS_CODE_PROGRAM_H

#include "verifier/loader/Image.h"
#include "verifier/policy/Annotations.h"

namespace onsoc::verifier {

/// An instruction, and how to decode it.
struct Position {
  uint64_t Address = 0;
  DecodeMode Mode = 0;

  auto key() const { return std::pair(Address, Mode); }
  bool operator<(const Position &Other) const { return key() < Other.key(); }
};

struct Program {
  std::unique_ptr<Image> File;
  Annotations Notes;
  /// From `--resolve`: what a word holds, and where an import leads.
  std::map<uint64_t, uint64_t> ResolvedSlots;
  std::map<const Import *, uint64_t> ResolvedImports;
};

} // namespace onsoc::verifier

#endif // ONSOC_VERIFIER_ANALYSIS_CODE_PROGRAM_H
