//===- Arithmetic.h - Effects on registers alone ----------------*- C++ -*-===//

#ifndef ONSOC_VERIFIER_ANALYSIS_TRANSFER_ARITHMETIC_H
#define ONSOC_VERIFIER_ANALYSIS_TRANSFER_ARITHMETIC_H

#include "verifier/analysis/transfer/Machine.h"

namespace onsoc::verifier {

inline bool isShift(Op Does) { return Does >= Op::ShiftLeft; }

class Arithmetic {
public:
  Arithmetic(Machine &M, State &Now) : M(M), Now(Now) {}

  /// Performs any effect from Copy to Select.
  void perform(const Effect &Does);
  /// Adds two words, either of which may be a plain number that is an address.
  Value add(const Value &A, const Value &B);

private:
  void copy(const Effect &Does, MutableCells Into);
  void zeroExtend(Slice From, MutableCells Into);
  void signExtend(Cells From, MutableCells Into);
  void permute(Cells Table, Cells Indices, MutableCells Into);
  void setFlags(const Effect &Does, MutableCells Into);

  // In Mixes.cpp.
  static Taint scrambled(Taint From);
  void mix(const Effect &Does, MutableCells Into);
  void highProduct(const Effect &Does, MutableCells Into);
  void carryOfSub(const Effect &Does, MutableCells Into);
  void countLeadingZeros(Cells From, MutableCells Into);

  // In Secrets.cpp. Each says whether it has a short cut.
  bool computeSecretWord(Op Does, Cells A, Cells B, Taint From,
                         unsigned SecretBytes, MutableCells Into);
  bool computeSecretLanes(const Effect &Does, MutableCells Into);

  void test(Condition Cond, MutableCells Into);
  void select(const Effect &Does, MutableCells Into);

  void computeLanes(const Effect &Does, MutableCells Into);
  void computeWord(Op Does, Cells A, Cells B, MutableCells Into);
  bool moveBytes(Op Does, Cells A, Cells B, MutableCells Into) const;
  Value computeNarrow(Op Does, Cells A, Cells B);
  bool maySubtractAddress(Op Does, const Value &A, const Value &B) const;
  Value move(Op Does, const Value &A, const Value &B);
  Value computeValue(Op Does, const Value &A, const Value &B);
  uint64_t alignmentOf(const Form &Pointer);
  std::optional<Value> maskOffsets(Op Does, Value Pointer, uint64_t Bits);
  Value withAddresses(const Value &Word) const;
  void ruleOutBorrow(Cells A, Cells B, Value &Difference) const;
  void orderLeadingZeros(Cells A, Cells B, Value &Difference) const;
  void recordOperation(Op Does, Cells A, Cells B, Cells Result);

  Machine &M;
  State &Now;
};

} // namespace onsoc::verifier

#endif // ONSOC_VERIFIER_ANALYSIS_TRANSFER_ARITHMETIC_H
