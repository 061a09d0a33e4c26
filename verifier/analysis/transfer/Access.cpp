//===- Access.cpp - What loads and stores have in common ------------------===//

#include "verifier/analysis/transfer/Access.h"
#include "verifier/analysis/transfer/Arithmetic.h"
#include "verifier/analysis/transfer/ImageData.h"
#include "verifier/analysis/transfer/Overflow.h"

using namespace llvm;

namespace onsoc::verifier {

using Space = Destination::Space;

Address Access::addressIn(Cells Word, int64_t Displacement) {
  Address Result{M.Values.read(Word, Now.Known), M.Values.taintOf(Word).Secret,
                 Word, Displacement};
  if (Displacement)
    Result.Is = Arithmetic(M, Now).add(
        Result.Is, Value::exactly(Displacement, Word.size()));
  return Result;
}

void Access::assumePublic(const Value &Pointer) {
  auto Assume = [&](StringLiteral Text) {
    M.record(event::Claim{event::Standing::Assumed, Text});
  };
  if (Pointer.DerivedFrom & setOf(region::Foreign))
    Assume("a pointer that the caller left in public memory leads to public "
           "data");
  else if (!(Pointer.DerivedFrom & setOf(region::Thread)))
    Assume("a public argument leads to public data, and not into a secret");
}

/// Adds the places that the address leads to if it was rebuilt from the bits of
/// another, unless that can be guessed away.
void Access::addRebuilt(Value Pointer, Destinations &Found) {
  // The distance from a tracked region can be made only from its own address.
  const RegionSet Copied = Now.Exposed.Copied;
  const bool MayBeDistance =
      Copied && any_of(Found, [&](const Destination &To) {
        const RegionSet Base =
            (To.Marks ? To.Marks : To.Regions) & Now.Exposed.Watched;
        return bit_width(To.Where.Offset.span()) > int(Exposure::FewBits) &&
               (!Base || (Base & Copied));
      });
  const bool HasUnknownOrigin =
      MayBeDistance || Pointer.mayBeForged() ||
      (Pointer.DerivedFrom &
       (setOf(region::Foreign) | setOf(region::Subtracted)));
  const RegionSet Exposed = HasUnknownOrigin ? Now.Exposed.Shown : 0;
  // An offset that was made from an address may be the distance to it.
  if (MayBeDistance || (Pointer.DerivedFrom & Now.Exposed.Watched &
                        region::Tracked & ~Now.Escaped))
    Pointer.DerivedFrom |= setOf(region::Subtracted);
  else if (!Exposed)
    return;
  Destinations Wider = destinationsOf(Pointer, Exposed, M);
  auto HasSameMarks = [](const Destination &A, const Destination &B) {
    return A.Marks == B.Marks;
  };
  if (!llvm::equal(Wider, Found, HasSameMarks) &&
      !M.relyOn(event::Standing::Guessed,
                "no pointer is rebuilt from the bits of another"))
    Found = std::move(Wider);
}

Destinations Access::resolve(const Address &Of, uint64_t Size) {
  Destinations Found = destinationsOf(Of.Is, 0, M);
  if (!Of.Secret)
    addRebuilt(Of.Is, Found);
  // An index that came from an address shows that address in what it selects.
  if (!Of.Is.isNumber())
    Now.Exposed.show(Of.Is.DerivedFrom, Exposure::AllBits);

  for (const Destination &Each : Found) {
    M.noteUse(Each.Regions);
    if (Each.In == Space::Image ? !M.Subject.isConstant(Each.lowest(), 1)
                                : Each.In != Space::Public)
      M.Places += DenseMapInfo<uint64_t>::getHashValue(Each.lowest());
    if ((Each.Regions & M.Layout.onChipStacks()) && Now.isOnChipStack())
      M.giveUp("the on-chip stack is accessed by another name");
    if (Of.Secret &&
        !(Each.In == Space::Stack && isOnChip(Now, Each.stackRange(Size))))
      M.record(event::SecretAddress{Of.Secret, clearanceOf(Each, Size, M)},
               Now);
    if (Each.In == Space::Public && !Each.Marks && !Of.Secret)
      assumePublic(Of.Is);
    if (Each.In == Space::Image && !Each.Marks && !Each.isExact())
      checkIndexIntoImage(M, Each, Size);
  }
  return Found;
}

std::optional<Address> Access::spanOf(const Address &Start, Cells Count) {
  const Taint Decides = M.Values.taintOf(Count);
  if (Decides.Secret)
    M.record(event::SecretChoice{Decides.Secret}, Now);
  const Interval Counts = M.Values.read(Count, Now.Known).range();
  Now.Exposed.show(Decides.Provenance, Exposure::bitsIn(Counts));
  const Wide Most = Counts.asUnsigned().High;
  if (!Most)
    return std::nullopt;
  Address Span = Start;
  Span.Is = Arithmetic(M, Now).add(
      Start.Is, Value::number(Interval::of({0, Most - 1, 1}, Start.Is.size())));
  return Span;
}

} // namespace onsoc::verifier
