//===- Signature.h - What a function declares -------------------*- C++ -*-===//
//
// The attributes of docs/ir-contract.md.
//
//===----------------------------------------------------------------------===//

#ifndef ONSOC_LLVM_PASS_IR_SIGNATURE_H
#define ONSOC_LLVM_PASS_IR_SIGNATURE_H

#include "llvm/ADT/SmallVector.h"
#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"
#include <optional>

namespace llvm {
class CallBase;
class Function;
class GlobalVariable;
} // namespace llvm

namespace onsoc {

inline constexpr llvm::StringLiteral SignatureAttribute = "onsoc";
inline constexpr llvm::StringLiteral PositionsAttribute = "onsoc-positions";
inline constexpr llvm::StringLiteral WaiverAttribute = "onsoc-allow";
inline constexpr llvm::StringLiteral ScheduledAttribute = "onsoc-scheduled";

enum class Kind {
  Public,
  Secret,
  /// A declassified result.
  Output,
  SecretPointer,
  OutputPointer,
  OnChipPointer,
  SecretOutputPointer,
};

llvm::StringRef spell(Kind K);
std::optional<Kind> parseKind(llvm::StringRef Text);
inline bool isPointerKind(Kind K) { return K >= Kind::SecretPointer; }

struct ByteRange {
  int64_t Begin, End;
};
using ByteRanges = llvm::SmallVector<ByteRange, 2>;

/// As in "[0:16][32:48]".
std::string spell(const ByteRanges &Ranges);
std::optional<ByteRanges> parseRanges(llvm::StringRef Text);

struct Parameter {
  Kind K = Kind::Public;
  /// The secret bytes behind a SecretPointer; all of them if empty.
  ByteRanges Ranges = {};
};

struct Signature {
  /// One for each IR argument.
  llvm::SmallVector<Parameter> Parameters;
  Kind Result = Kind::Public;
  bool IrqsOff = false;

  static llvm::Expected<Signature> parse(llvm::StringRef Text);
  /// All public if there is no annotation. The attribute must be valid.
  static Signature of(const llvm::Function &F);
  /// All public if the callee is not known.
  static Signature ofCallee(const llvm::CallBase &Call);

  std::string str() const;

  /// Arguments past the parameters, the variadic ones, are public.
  Kind argument(unsigned Index) const {
    return Index < Parameters.size() ? Parameters[Index].K : Kind::Public;
  }
  bool hasSecretsInRegisters() const;
};

bool isAnnotated(const llvm::Function &F);

/// For each argument of \p F, the number of its parameter in the source, from
/// 1. It is 0 for a hidden argument, such as `this`.
llvm::SmallVector<unsigned> sourcePositionsOf(const llvm::Function &F);

/// Why the attribute of \p F cannot be used, if it cannot.
llvm::Error validateSignature(const llvm::Function &F);

/// The kind of pointer that the address of \p G is, if it was declared.
std::optional<Kind> kindOf(const llvm::GlobalVariable &G);

} // namespace onsoc

#endif // ONSOC_LLVM_PASS_IR_SIGNATURE_H
