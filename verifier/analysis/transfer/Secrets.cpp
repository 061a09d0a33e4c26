//===- Secrets.cpp - Short cuts for arithmetic on secrets -----------------===//
//
// Most of a cipher's steps have operands of which nothing is known, or limbs in
// a few ranges.
//
//===----------------------------------------------------------------------===//

#include "verifier/analysis/transfer/Arithmetic.h"

using namespace llvm;

namespace onsoc::verifier {

static bool narrows(Op Does) { return Does == Op::And || isShift(Does); }

/// All that decides the result, where only the operands' ranges do.
static std::optional<Precedent::Key> keyOf(const Machine &M, Op Does, Cells A,
                                           Cells B, unsigned SecretBytes) {
  if (Does == Op::Sub || M.current()->Names)
    return std::nullopt;
  const std::optional<uint64_t> Left = M.Values.shapeOf(A),
                                Number = constantIn(B),
                                Right = Number ? Number : M.Values.shapeOf(B);
  if (!Left || !Right)
    return std::nullopt;
  return {{*Left, *Right,
           to_underlying(Does) << 24 | A.size() << 20 | B.size() << 16 |
               SecretBytes << 8 | Number.has_value()}};
}

bool Arithmetic::computeSecretWord(Op Does, Cells A, Cells B, Taint From,
                                   unsigned SecretBytes, MutableCells Into) {
  const bool IsAllSecret = SecretBytes + 1 == 1U << Into.size();
  const bool IsOfAddress = From.Provenance & region::Tracked;
  if (IsAllSecret && !IsOfAddress && !narrows(Does) && A.back().isSecret() &&
      !constantIn(B)) {
    M.Values.defineOpaque(Into, From);
    return true;
  }

  // Only a whole secret copies no address, however often it is computed.
  const std::optional<Precedent::Key> Key =
      IsAllSecret || !IsOfAddress ? keyOf(M, Does, A, B, SecretBytes)
                                  : std::nullopt;
  if (!Key)
    return false;
  auto [Known, IsNew] = M.Precedents.try_emplace(*Key);
  Precedent &First = Known->second;
  if (IsNew) {
    const Exposure Before = std::exchange(Now.Exposed, {});
    M.Values.define(Into, computeNarrow(Does, A, B), SecretBytes, From.Secret);
    First = {Cells(Into), std::exchange(Now.Exposed, Before).Shown};
  } else {
    M.Values.defineLike(Into, First.Result, From.Secret);
  }
  Now.Exposed.Shown |= First.Shown;
  recordOperation(Does, A, B, Into);
  return true;
}

/// One node serves all lanes where nothing would be known of any.
bool Arithmetic::computeSecretLanes(const Effect &Does, MutableCells Into) {
  if (!Does.B.isRegister() || narrows(Does.Does))
    return false;
  const Cells A = Now[Does.A.Bytes], B = Now[Does.B.Bytes];
  if (A.size() != Into.size() || B.size() != Into.size())
    return false;
  bool AreUnrelatedSecrets = true;
  for (size_t I = 0; I < Into.size(); ++I)
    AreUnrelatedSecrets &= A[I].isSecret() && B[I].isSecret() && A[I] != B[I];
  if (!AreUnrelatedSecrets)
    return false;
  Taint From = M.Values.taintOf(A);
  M.Values.gather(B, From);
  if (From.Provenance & region::Tracked)
    return false;
  M.Values.defineOpaque(Into, From);
  return true;
}

} // namespace onsoc::verifier
