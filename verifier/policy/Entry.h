//===- Entry.h - What is declared of a function -----------------*- C++ -*-===//
//
// The syntax `NAME(KIND, ...) [-> KIND] [irqs-off]`, which `--entry`, policy
// files and the annotation section share.
//
//===----------------------------------------------------------------------===//

#ifndef ONSOC_VERIFIER_POLICY_ENTRY_H
#define ONSOC_VERIFIER_POLICY_ENTRY_H

#include "llvm/ADT/StringMap.h"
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

/// `&NAME`, or `returned-by NAME`.
struct Pointee {
  std::string Name;
  bool IsResult;
};

struct Field;

/// An argument, a result, or what a field holds.
struct Parameter {
  enum class Width : uint8_t { Word, Bits64, Vector };

  /// A public struct with declared fields is a `secret*` with this one range.
  static constexpr ByteRange NoBytes{INT64_MIN, INT64_MIN};
  bool holdsNoSecret() const {
    return !Ranges.empty() && Ranges.front().End == NoBytes.End;
  }

  Kind Is = Kind::Public;
  Width Size = Width::Word;
  /// Of a public word: an integer that is added to it is only an index.
  bool IsPointer = false;
  std::optional<uint64_t> Fixed;
  /// The secret bytes behind a pointer; with none, all are.
  std::vector<ByteRange> Ranges;
  /// With none, the ABI decides.
  std::vector<Place> Places;
  /// What is known of the struct behind a pointer.
  std::vector<Field> Fields;
  /// All that a public pointer may be, and their addresses once looked up.
  std::vector<Pointee> Pointees;
  std::vector<uint64_t> Addresses;
};

struct Field {
  uint32_t Offset;
  /// 0 for a word.
  unsigned Size;
  Parameter Holds;
};

struct Entry {
  /// A symbol, a demangled name, a glob, or an address as `0x1a40`.
  std::string Name;
  /// Tells several entries for one function apart.
  std::string Label;
  std::vector<Parameter> Arguments;
  Parameter Result;
  bool InterruptsOff = false;
  /// Whether the files may lack what it names.
  bool IsOptional = false;
  /// `FILE:LINE`, if it came from a policy file.
  std::string Origin;
};

/// The kinds that a policy has named.
using NamedKinds = llvm::StringMap<Parameter>;

/// Without Named, as in an annotation section, there are no fields or pointees.
llvm::Expected<Parameter> parseKind(llvm::StringRef Text,
                                    const NamedKinds *Named = nullptr);
llvm::Expected<Entry> parseEntry(llvm::StringRef Text,
                                 const NamedKinds *Named = nullptr);

} // namespace onsoc::verifier

#endif // ONSOC_VERIFIER_POLICY_ENTRY_H
