//===- Profile.h - What a helper costs and touches --------------*- C++ -*-===//

#ifndef ONSOC_LLVM_PASS_CALLS_PROFILE_H
#define ONSOC_LLVM_PASS_CALLS_PROFILE_H

#include "llvm/IR/PassManager.h"

namespace llvm {
class CallBase;
} // namespace llvm

namespace onsoc {

/// The bytes from Begin to End, counted from a pointer.
struct Span {
  int64_t Begin = 0, End = 0;

  bool empty() const { return Begin >= End; }
  int64_t size() const { return End - Begin; }
  bool overlaps(const Span &Other) const {
    return Begin < Other.End && Other.Begin < End;
  }
  bool operator==(const Span &Other) const {
    return Begin == Other.Begin && End == Other.End;
  }
  /// Grows to cover \p Other too, and whatever lies between.
  void include(const Span &Other);
};

/// What a function, with its callees, does through one pointer.
struct Footprint {
  /// If not, any byte of the object may be read and written.
  bool IsBounded = true;
  bool Reads = false, Writes = false;
  /// Covers every access.
  Span Possible;
  /// Its first and last bytes are accessed in every call.
  Span Certain;
  /// The size of the widest integer that is loaded or stored.
  unsigned WordBytes = 0;
};

struct Profile {
  /// An estimate of its instructions, once all is inlined and unrolled.
  uint64_t Weight = 0;
  /// One for each argument.
  llvm::SmallVector<Footprint> Footprints;

  bool isBounded() const {
    return llvm::all_of(Footprints, std::mem_fn(&Footprint::IsBounded));
  }
};

/// \p OfCallee gives the profile of what a call calls, if it has one.
Profile profile(llvm::Function &F, llvm::FunctionAnalysisManager &FAM,
                llvm::function_ref<const Profile *(llvm::CallBase &)> OfCallee);

} // namespace onsoc

#endif // ONSOC_LLVM_PASS_CALLS_PROFILE_H
