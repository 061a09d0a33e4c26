//===- Strategy.cpp - How a function is to be compiled --------------------===//

#include "llvm_pass/Lower/Strategy.h"
#include "llvm_pass/IR/Declared.h"
#include "llvm_pass/IR/Overflow.h"
#include "llvm_pass/IR/Shield.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/Function.h"

using namespace llvm;
using namespace onsoc;

/// By bit.
static constexpr StringLiteral FlagNames[] = {"keep-order", "pin", "thrift",
                                              "fence", "spill"};

bool onsoc::staysInRegisters(const Function &F) {
  return isShielded(F) && !isCopy(F);
}

bool onsoc::hasRecords(const Function &F) {
  return F.hasFnAttribute(DeclarationAttribute);
}

std::string Strategy::str() const {
  SmallVector<StringRef> Words;
  for (auto [Bit, Name] : enumerate(FlagNames))
    if (uses(1U << Bit))
      Words.push_back(Name);
  return join(Words, ",");
}

Strategy Strategy::of(const Function &F) {
  SmallVector<StringRef> Words;
  SplitString(F.getFnAttribute(StrategyAttribute).getValueAsString(), Words,
              ",");
  Strategy Result;
  for (StringRef Word : Words) {
    const auto *Found = find(FlagNames, Word);
    if (Found == std::end(FlagNames))
      reportFatalUsageError("onsoc: '" + Word + "' is not a strategy");
    Result.Flags |= 1U << (Found - FlagNames);
  }
  return Result;
}
