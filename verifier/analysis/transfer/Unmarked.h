//===- Unmarked.h - Unmarked ways to a secret variable ----------*- C++ -*-===//
//
// Only its provenance follows a word out of sight, into public memory or to
// code that is not analysed. All variables are one region, so it does not tell
// that arithmetic has led from an ordinary one, or from a plain number, to a
// secret one.
//
//===----------------------------------------------------------------------===//

#ifndef ONSOC_VERIFIER_ANALYSIS_TRANSFER_UNMARKED_H
#define ONSOC_VERIFIER_ANALYSIS_TRANSFER_UNMARKED_H

#include "verifier/analysis/transfer/Machine.h"

namespace onsoc::verifier {

constexpr llvm::StringLiteral NoUnmarkedWay =
    "a secret variable is reached only from its own address";

/// The standing that NoUnmarkedWay has for this word, or for a part of one.
/// None if it is certain.
std::optional<event::Standing> doubtAbout(const Machine &M, const Value &Word);

/// In code that onsoc-cc did not compile, any variable's address may be moved
/// to a secret one later on. So it is followed, as a pointer to secrets is.
void watchImage(Machine &M, State &Now);

/// Unless NoUnmarkedWay can be relied on, lets what is read from public memory
/// after this store lead anywhere in the image.
void escapeUnmarked(Machine &M, State &Now, Cells Stored);
void escapeUnmarked(Machine &M, State &Now, Taint Stored);

} // namespace onsoc::verifier

#endif // ONSOC_VERIFIER_ANALYSIS_TRANSFER_UNMARKED_H
