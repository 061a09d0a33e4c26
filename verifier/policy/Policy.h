//===- Policy.h - A file of entries, and what goes with them ----*- C++ -*-===//

#ifndef ONSOC_VERIFIER_POLICY_POLICY_H
#define ONSOC_VERIFIER_POLICY_POLICY_H

#include "verifier/policy/Entry.h"
#include "verifier/policy/Rule.h"

namespace onsoc::verifier {

/// `SLOT=TARGET`. Each is a symbol or an address.
struct Resolution {
  std::string Slot, Target;
  /// The option or the line that it came from.
  std::string Origin = "--resolve";
};

llvm::Expected<Resolution> parseResolution(llvm::StringRef Text);

/// What a pointer variable may hold.
enum class World : uint8_t {
  Open,
  /// Its first value, or what code that names it stores there.
  Closed,
  /// The same, and if any code stores to it, that has run.
  Initialised,
};

/// Parses what follows `closed-world`.
llvm::Expected<World> parseWorld(llvm::StringRef Text);

/// All that the user has said, in options and in files.
struct Policy {
  std::vector<Entry> Entries;
  std::vector<Waiver> Waivers;
  std::vector<Resolution> Resolutions;
  /// Names or globs of the functions that are not followed.
  std::vector<std::string> Opaque;
  World Pointers = World::Open;
};

/// Adds a policy file to Into.
llvm::Error parsePolicy(llvm::StringRef Text, llvm::StringRef FileName,
                        Policy &Into);

} // namespace onsoc::verifier

#endif // ONSOC_VERIFIER_POLICY_POLICY_H
