//===- Vector.cpp - The common shape of x86 vector instructions -----------===//

#include "verifier/isa/x86/Vector.h"

namespace onsoc::verifier::x86 {

VectorOperation::VectorOperation(Lifter &L) : L(L) {
  const Argument &Target = L.argument(0);
  bool TwoOperandForm = !L.Encoded.Extended && !L.Row.has(Unary);
  if (Target.isRegister() && (TwoOperandForm || L.Row.has(Accumulates)))
    In.push_back(Target.Bytes);
  for (unsigned I = 1; I < L.count(); ++I) {
    if (L.argument(I).isImmediate())
      Immediate = L.immediate(I) & 0xff;
    else
      In.push_back(L.readRegister(I, /*Masked=*/!L.Row.has(LoadsAll)));
  }
  if (L.Row.has(ReadsXmm0) && !L.Encoded.Extended && L.count() == 2)
    In.push_back(Vectors[0].part(0, 16));
  Out = L.Encoded.Mask ? L.temporary(Target.Size) : L.destination(0);
}

void VectorOperation::forward(Slice Source) {
  if (Source.Size == Out.Size)
    Out = Source;
  else
    L.resize(Out, Source);
}

Operand VectorOperation::floatModes(llvm::ArrayRef<Operand> Inputs) {
  if (!L.Row.has(Float))
    return {};
  llvm::SmallVector<Operand, 6> Causes(Inputs);
  Causes.append({SseControl, L.Encoded.Mask});
  L.mayChange(SseStatus, Causes);
  return SseControl;
}

void VectorOperation::commit() {
  const Argument &Target = L.argument(0);
  if (L.Encoded.Mask && Target.isRegister()) {
    bool Merges =
        !L.Encoded.ZeroMasked && !Target.isIn(Masks) && !L.Row.has(MaskSelects);
    L.mixLanes(Target.Bytes, 1, {Out, Merges ? Target.Bytes : Operand()},
               {L.Encoded.Mask});
    Out = Target.Bytes;
  }
  L.commit(0, Out);
}

} // namespace onsoc::verifier::x86
