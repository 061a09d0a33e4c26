//===- Access.h - Loads and stores ------------------------------*- C++ -*-===//
//
// The stack is followed byte by byte. So is what has been put into an output,
// for `scratch` and to read a public value back. Other memory holds what it is
// declared to hold; a pointer that is stored there has escaped, and may come
// back out of any of it.
//
//===----------------------------------------------------------------------===//

#ifndef ONSOC_VERIFIER_ANALYSIS_ACCESS_H
#define ONSOC_VERIFIER_ANALYSIS_ACCESS_H

#include "verifier/analysis/Places.h"
#include "verifier/analysis/StackIndexing.h"
#include "verifier/analysis/State.h"

namespace onsoc::verifier {

/// The address of an access.
struct Address {
  Value Is;
  /// A secret that it depends on.
  NodeId Secret = 0;
};

class Access {
public:
  explicit Access(Context &Ctx) : Ctx(Ctx) {}

  Address addressIn(const State &Now, Cells Word, int64_t Displacement = 0);

  /// If Partial, some of the bytes may not be accessed.
  void load(State &Now, const Address &From, MutableCells Into,
            bool Partial = false);
  void store(State &Now, const Address &To, Cells Bytes, bool Partial = false);
  /// These return what they have read or written, all in one. Count is a word.
  Inputs copy(State &Now, const Address &To, const Address &From, Cells Count);
  void fill(State &Now, const Address &To, Cells Pattern, Cells Count);
  void spread(State &Now, const Address &To, Inputs Stored, Cells Count);
  Inputs scan(State &Now, const Address &From, Cells Count);

  /// Code that is not analysed gets this pointer, and may write public data.
  void lend(State &Now, const Value &Pointer);
  /// Such code is called, and some of the stack may be its arguments. Returns
  /// the offset at which they end at the latest.
  int64_t lendStackArguments(State &Now);
  /// Such code writes through this pointer, and does not keep it.
  void overwrite(State &Now, const Value &Pointer);
  /// Such code runs, and may write to whatever has escaped.
  void forgetEscaped(State &Now);

  /// Whether the block being run ends in a computed jump or call, so that a
  /// table's entries are worth keeping apart.
  bool MayReadJumpTable = false;

private:
  void assumePublic(const Value &Pointer);
  void checkStackLimits(const Destination &At);
  Destinations resolve(const State &Now, const Address &Of);
  /// The addresses of the bytes from Start, if there are any.
  std::optional<Address> spanOf(const State &Now, const Address &Start,
                                Cells Count);

  // In Load.cpp.
  void loadFrom(State &Now, const Destination &From, MutableCells Into,
                bool IsCertain);
  Inputs summarise(State &Now, const Destination &From, Element Each);
  void loadExactly(State &Now, const Destination &From, MutableCells Into,
                   bool IsCertain);
  bool loadTable(State &Now, const Destination &From, MutableCells Into);
  void loadImageBytes(State &Now, uint64_t From, MutableCells Into);
  std::optional<Value> readSlot(const State &Now, uint64_t From);
  void checkUnboundedIndex(uint64_t Anchor);
  Inputs summariseImage(State &Now, const Destination &From, uint64_t Size);
  Inputs secretFrom(const Destination &From);
  Inputs publicContents(const State &Now) const;

  // In Store.cpp.
  void storeTo(State &Now, const Destination &To, Cells Bytes, bool IsCertain);
  void storeSomewhere(State &Now, const Destination &To, Element Each);
  void storeAll(State &Now, const Address &To, Element Each);
  void checkStore(const State &Now, const Destinations &To, uint64_t Size,
                  NodeId Secret);
  void forgetAliases(State &Now, const Destination &To, uint64_t Size);
  void forgetPublicOutput(State &Now, RegionSet Regions);

  Context &Ctx;
};

} // namespace onsoc::verifier

#endif // ONSOC_VERIFIER_ANALYSIS_ACCESS_H
