//===- ImageData.h - The file's own constants and variables -----*- C++ -*-===//

#ifndef ONSOC_VERIFIER_ANALYSIS_TRANSFER_IMAGEDATA_H
#define ONSOC_VERIFIER_ANALYSIS_TRANSFER_IMAGEDATA_H

#include "verifier/analysis/transfer/Places.h"

namespace onsoc::verifier {

/// Reads bytes of the image that are not declared secret.
void loadImageBytes(Machine &M, State &Now, uint64_t From, MutableCells Into);

/// Whether a load at an offset that is not known may read a secret variable.
bool mayReadSecretGlobal(const Machine &M, const Destination &From,
                         uint64_t Size);
/// What else such a load may read.
Taint publicImageBytes(Machine &M, const State &Now, const Destination &From,
                       uint64_t Size);
/// Whether a relocation says that the address was made from a section that has
/// no declared variable.
bool isInUnitWithoutGlobals(const Machine &M, const Form &Pointer);
/// A compiler may fold any part of an index into the address, which then tells
/// nothing of its variable. Records what an access with such an index rests on.
void checkIndexIntoImage(Machine &M, const Destination &At, uint64_t Size);

/// How many entries of a table of targets are read one by one.
constexpr uint64_t MaxJumpTable = 4096;
/// Keeps an index of no known bound within the constant table that a call goes
/// through. Any other destination stays as it is.
Destination boundPointerTable(Machine &M, Destination From, uint64_t Size);

/// May rest on a claim, so ask only where a stored secret is at stake.
bool readsOnlyConstants(Machine &M, const Destination &From, uint64_t Size);

} // namespace onsoc::verifier

#endif // ONSOC_VERIFIER_ANALYSIS_TRANSFER_IMAGEDATA_H
