//===- Records.h - What the back end says of its code -----------*- C++ -*-===//
//
// Reads .onsoc.records. Nothing in it is believed before CrossCheck.h has held
// it to the declarations.
//
//===----------------------------------------------------------------------===//

#ifndef ONSOC_VERIFIER_POLICY_RECORDS_H
#define ONSOC_VERIFIER_POLICY_RECORDS_H

#include "verifier/policy/Annotations.h"
#include "verifier/policy/Declarations.h"
#include <set>

namespace onsoc::verifier {

struct MarkRecord {
  uint64_t Address;
  Mark Says;
  /// The value that it claims to be, if any.
  std::optional<unsigned> Declaration;
};

/// A function's own record, and those that belong to it.
struct FunctionRecords {
  /// With the Thumb bit.
  uint64_t Start = 0;
  const Unit *Declarations = nullptr;
  unsigned Declaration = 0;
  /// The number of its records: as its own record states, and as counted.
  unsigned Stated = 0, Found = 0;

  std::vector<MarkRecord> Marks;
  /// Values that are said to need no mark, and functions that are not inlined.
  std::set<unsigned> Unmarked;
  /// Each has the address 0 if it is to be found by its name.
  std::vector<std::pair<llvm::StringRef, uint64_t>> Globals;
  std::vector<Rule> Waivers;
};

/// Parses "KIND REGISTER".
llvm::Expected<Mark> parseMark(llvm::StringRef KindText,
                               llvm::StringRef Register, const Isa &Target);

/// \p Units is by address.
llvm::Expected<std::vector<FunctionRecords>>
readRecords(const Image &File, const Isa &Target,
            const std::map<uint64_t, Unit> &Units);

} // namespace onsoc::verifier

#endif // ONSOC_VERIFIER_POLICY_RECORDS_H
