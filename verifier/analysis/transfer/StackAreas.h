//===- StackAreas.h - Bytes of the stack with two names ---------*- C++ -*-===//
//
// The distance between two areas (StackArea) is not known exactly, so an access
// to one may be to another.
//
//===----------------------------------------------------------------------===//

#ifndef ONSOC_VERIFIER_ANALYSIS_TRANSFER_STACKAREAS_H
#define ONSOC_VERIFIER_ANALYSIS_TRANSFER_STACKAREAS_H

#include "verifier/analysis/transfer/Machine.h"

namespace onsoc::verifier {

/// What a function may use below the stack pointer.
constexpr int64_t RedZoneSize = 128;

void noteAccess(Machine &M, const State &Now, StackRange Bytes);
/// The areas that may overlap Own: all that are in the same stack.
llvm::SmallVector<RegionId> areasBeside(const State &Now, RegionId Own);
/// Whether these bytes may also be known as bytes of another area.
bool mayAliasOtherArea(State &Now, StackRange Bytes);
/// The bytes of an area that a function may have a use for.
StackRange liveBytesOf(Machine &M, State &Now, RegionId Area);
/// Says whether the bytes are few enough to follow.
bool populate(Machine &M, State &Now, StackRange Bytes);
void addStray(State &Now, Taint Stored);
/// An access to Own may be to any byte of the areas beside it.
void storeToOtherAreas(Machine &M, State &Now, RegionId Own, Taint Stored);
Taint loadFromOtherAreas(Machine &M, State &Now, RegionId Own);

} // namespace onsoc::verifier

#endif // ONSOC_VERIFIER_ANALYSIS_TRANSFER_STACKAREAS_H
