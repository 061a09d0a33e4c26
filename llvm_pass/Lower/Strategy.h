//===- Strategy.h - How a function is to be compiled ------------*- C++ -*-===//
//
// The passes read this from attributes, so that each can also run alone.
//
//===----------------------------------------------------------------------===//

#ifndef ONSOC_LLVM_PASS_LOWER_STRATEGY_H
#define ONSOC_LLVM_PASS_LOWER_STRATEGY_H

#include "llvm/ADT/StringRef.h"
#include <string>

namespace llvm {
class Function;
} // namespace llvm

namespace onsoc {

inline constexpr llvm::StringLiteral StrategyAttribute = "onsoc-strategy";

/// Whether \p F is shielded, and must keep its secrets off its stack.
bool staysInRegisters(const llvm::Function &F);
/// Whether \p F gets records, so that the verifier reports on it.
bool hasRecords(const llvm::Function &F);

/// The ways to need fewer registers, each at some cost in speed.
struct Strategy {
  enum : unsigned {
    /// No machine pass hoists, merges or reorders.
    KeepOrder = 1 << 0,
    /// The allocator spills public values rather than secrets with no lane.
    Pin = 1 << 1,
    /// Everything is computed as late, and as often, as saves a register.
    Thrift = 1 << 2,
    /// Instruction selection cannot reorder either, as it sees tiny blocks.
    Fence = 1 << 3,
    /// Secrets stay in their stack slots, as the store rule is waived.
    Spill = 1 << 4,
  };
  unsigned Flags = 0;

  bool uses(unsigned Flag) const { return Flags & Flag; }
  /// As in "keep-order,pin".
  std::string str() const;
  /// What the StrategyAttribute of \p F says.
  static Strategy of(const llvm::Function &F);
};

} // namespace onsoc

#endif // ONSOC_LLVM_PASS_LOWER_STRATEGY_H
