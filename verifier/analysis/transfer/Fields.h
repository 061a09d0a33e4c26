//===- Fields.h - What a policy says that a struct holds --------*- C++ -*-===//
//
// A declared field has its value whenever it is read. So no function that may
// write to one is proved.
//
//===----------------------------------------------------------------------===//

#ifndef ONSOC_VERIFIER_ANALYSIS_TRANSFER_FIELDS_H
#define ONSOC_VERIFIER_ANALYSIS_TRANSFER_FIELDS_H

#include "verifier/analysis/transfer/Places.h"

namespace onsoc::verifier {

/// The value of a pointer that is declared as a buffer or as one of some
/// addresses. Each buffer behind it gets a region.
Value declarePointer(Machine &M, const Parameter &Declared,
                     const std::string &Name);

/// Puts the declared fields among the bytes that are loaded from one place.
void loadFields(Machine &M, const Destination &From, MutableCells Into);
/// The provenance of those that a load at an index may read.
RegionSet fieldsInReach(Machine &M, const Destination &From, uint64_t Size);
void checkStoreToFields(Machine &M, const Destination &To, uint64_t Size);

} // namespace onsoc::verifier

#endif // ONSOC_VERIFIER_ANALYSIS_TRANSFER_FIELDS_H
