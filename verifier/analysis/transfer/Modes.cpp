//===- Modes.cpp - Signed return addresses, and mode bits -----------------===//

#include "verifier/analysis/transfer/Modes.h"

using namespace llvm;

namespace onsoc::verifier {

static bool areEqual(const Machine &M, const State &Now, Cells A, Cells B) {
  if (identical(A, B))
    return true;
  const auto Left = asStackSlot(M.Values.read(A, Now.Known)),
             Right = asStackSlot(M.Values.read(B, Now.Known));
  return !anySecret(A) && !anySecret(B) && Left && Right &&
         Left->key() == Right->key();
}

void sign(Machine &M, State &Now, const Effect &Does) {
  const CellBuffer Pointer = M.operand(Now, Does.A, Does.Dst.Size),
                   Modifier = M.operand(Now, Does.B, Does.Dst.Size);
  const MutableCells Result = Now.edit(Does.Dst);
  if (const Definition *Signed = M.Past.madeBy(Op::Sign, Pointer);
      Signed && Does.Does == Op::Authenticate &&
      runLength(Pointer) == Pointer.size() && Signed->Detail == Does.C.Value &&
      areEqual(M, Now, Signed->B, Modifier)) {
    copy(Cells(Signed->A), Result.begin());
    return;
  }

  // The modifier is usually the stack pointer, which a signature does not show.
  const Taint From =
      M.Values.taintOf(Pointer) | Taint{M.Values.taintOf(Modifier).Secret, 0};
  M.Values.defineOpaque(Result, From);
  if (Does.Does != Op::Sign || From.Secret || M.Frames.empty())
    return;
  Frame &Own = M.Frames.back();
  if (Own.ReturnAddress.isNumber() ||
      !(M.Values.read(Pointer, Now.Known) == Own.ReturnAddress))
    return;
  M.Past.define(Result.front().node(),
                {Definition::Kind::Effect, Op::Sign, Cells(Pointer),
                 Cells(Modifier), Does.C.Value});
  Own.Kept.emplace_back(Does.Dst, Cells(Result));
}

/// Whether the byte has the mode bits that a ReadMode of this mask gave.
static bool holdsMode(const Machine &M, Cell Byte, uint8_t Mask,
                      bool MayClear) {
  const Definition *Made = M.Past.definitionOf(Byte.node());
  if (!Made || Byte.index() >= Made->A.size())
    return false;
  const Cell A = Cells(Made->A)[Byte.index()];
  if (Made->Is != Definition::Kind::Effect)
    return false;
  if (Made->Does == Op::ReadMode)
    return Made->Detail == Mask;
  if (Made->Does != Op::And && Made->Does != Op::Or && Made->Does != Op::Xor)
    return false;
  const Cell B = Cells(Made->B)[Byte.index()];
  if (!B.isConstant())
    return false;
  // Clearing the bits is as good as writing a constant that has them clear.
  if (MayClear && Made->Does == Op::And && !(B.byte() & Mask))
    return true;
  return !((Made->Does == Op::And ? ~B.byte() : B.byte()) & Mask) &&
         holdsMode(M, A, Mask, MayClear);
}

void writeMode(Machine &M, const State &Now, const Effect &Does) {
  const Cell Byte = Now[Does.A.Bytes].front();
  const bool IsUnchanged =
      Byte.isConstant()
          ? Does.B && !((Byte.byte() ^ Does.B.Value) & Does.Displacement)
          : holdsMode(M, Byte, Does.Displacement,
                      Does.B && !(Does.B.Value & Does.Displacement));
  if (!IsUnchanged)
    M.giveUp("the processor's mode may change");
}

} // namespace onsoc::verifier
