//===- Entry.h - What is declared of a function -----------------*- C++ -*-===//
//
// The syntax `NAME(KIND, ...) [-> KIND] [irqs-off]`, which `--entry`, policy
// files and the annotation section share.
//
//===----------------------------------------------------------------------===//

#ifndef ONSOC_VERIFIER_POLICY_ENTRY_H
#define ONSOC_VERIFIER_POLICY_ENTRY_H

#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"
#include <optional>
#include <string>
#include <vector>

namespace onsoc::verifier {

enum class Kind : uint8_t {
  Public,
  Secret,
  /// A declassified result.
  Output,
  SecretPointer,
  OutputPointer,
  OnChipPointer,
  SecretOutputPointer,
};

inline bool isDeclaredPointer(Kind Is) { return Is >= Kind::SecretPointer; }
/// Whether secrets may be stored through such a pointer.
inline bool takesSecrets(Kind Is) { return Is >= Kind::OutputPointer; }
llvm::StringRef nameOf(Kind Is);

struct ByteRange {
  int64_t Begin, End;
};

/// Where some of a value travels.
struct Place {
  /// Empty for the stack.
  std::string Register;
  /// How many of the register's low bytes; 0 for all.
  unsigned Bytes = 0;
  /// From the first stack argument.
  uint32_t StackOffset = 0;
};

/// An argument or a result.
struct Parameter {
  enum class Width : uint8_t { Word, Bits64, Vector };

  Kind Is = Kind::Public;
  Width Size = Width::Word;
  /// Of a public word: an integer that is added to it is only an index.
  bool IsPointer = false;
  std::optional<uint64_t> Fixed;
  /// The secret bytes behind a pointer; with none, all are.
  std::vector<ByteRange> Ranges;
  /// With none, the ABI decides.
  std::vector<Place> Places;
};

struct Entry {
  /// A symbol, or an address as `0x1a40`.
  std::string Name;
  std::vector<Parameter> Arguments;
  Parameter Result;
  bool InterruptsOff = false;
  /// `FILE:LINE`, if it came from a policy file.
  std::string Origin;
};

llvm::Expected<Parameter> parseKind(llvm::StringRef Text);
llvm::Expected<Entry> parseEntry(llvm::StringRef Text);
/// Parses a policy file: one entry a line, and comments.
llvm::Expected<std::vector<Entry>> parsePolicy(llvm::StringRef Text,
                                               llvm::StringRef FileName);

} // namespace onsoc::verifier

#endif // ONSOC_VERIFIER_POLICY_ENTRY_H
