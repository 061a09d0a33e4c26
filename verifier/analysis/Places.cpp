//===- Places.cpp - Where an address leads --------------------------------===//

#include "verifier/analysis/Places.h"
#include "verifier/analysis/Context.h"

using namespace llvm;

namespace onsoc::verifier {

using Space = Destination::Space;

int64_t Destination::lowest() const {
  return In == Space::Image ? int64_t(Where.Offset.first())
                            : Where.Offset.signedFirst();
}

bool Destination::reaches(int64_t Offset, uint64_t Size) const {
  const Interval &Starts = Where.Offset;
  const uint64_t Distance =
      (Offset - Starts.first()) & Interval::maskOf(Starts.size());
  if (Distance >= Starts.span())
    return Distance - Starts.span() < Size;
  return Size >= Starts.stride() || Distance % Starts.stride() < Size;
}

static Space spaceOf(RegionSet Region) {
  if (Region & region::Stacks)
    return Space::Stack;
  if (Region & region::Declared)
    return Space::Buffer;
  return Region == setOf(region::Image) ? Space::Image : Space::Public;
}

/// A pointer that may be null is tested before it is followed.
static bool isNearNull(const Form &Address) {
  return Address.isNumber() && Address.Offset.asUnsigned().High < 4096;
}

Destinations destinationsOf(const Value &Address, const Context &Ctx) {
  const Value Pointer = Ctx.Layout.withAddresses(Address);
  const bool HasPointer = !all_of(Pointer.Forms, isNearNull);
  Destinations Found;
  RegionSet Vague = 0;
  bool MayBePublic = Pointer.DerivedFrom & setOf(region::Subtracted);
  const RegionSet Untracked = Pointer.DerivedFrom & ~region::Tracked;
  const RegionSet Public = Untracked ? Untracked : setOf(region::Foreign);

  for (const Form &Each : Pointer.Forms) {
    const RegionSet Marks = Each.Plus & region::Marks, Base = Each.Plus ^ Marks;
    if (HasPointer && isNearNull(Each))
      continue;
    if (!Each.Minus && has_single_bit(Base) && spaceOf(Base) != Space::Public) {
      Found.push_back({spaceOf(Base), Base, Each, Marks});
      // No offset so wild that adding to it could overflow is taken as known.
      if (!isInt<62>(Each.Offset.signedFirst()))
        Found.back().Where.Offset = Interval::any(Pointer.size());
    } else if (!Each.Minus && !Base && Marks) {
      Found.push_back({Space::Public, Public, Each, Marks});
    } else {
      MayBePublic = true;
      Vague |= Value(Each).provenance() & ~Each.Minus;
    }
  }
  if (!MayBePublic)
    return Found;

  // The address is not plainly one pointer plus a number, so it may lead to any
  // region that has gone into it.
  Vague = (Vague | Pointer.DerivedFrom) & region::Tracked;
  Form Anywhere(Interval::any(Pointer.size()));
  Anywhere.Descends = true;
  Anywhere.Anchor = -1;
  Anywhere.Globals = OrdinaryGlobal;
  Found.push_back({Space::Public, Public, Anywhere,
                   Vague & region::Marks ? setOf(region::SecretMark) : 0});
  for (; Vague; Vague &= Vague - 1)
    if (const RegionSet One = Vague & -Vague; spaceOf(One) != Space::Public)
      Found.push_back({spaceOf(One), One, Anywhere});
  return Found;
}

/// Whether neither the pointer's own variable nor the one that its offset has
/// come to is of this sort. Compilers reach one variable from another's
/// address.
static bool avoids(GlobalKinds Sort, const Destination &To,
                   const Context &Ctx) {
  auto IsClear = [&](uint64_t Address) {
    return !(Ctx.Layout.globalKindsAt(Address) & Sort);
  };
  return !(To.Where.Globals & Sort) &&
         (IsClear(To.Where.Anchor) ||
          (To.isBounded() && IsClear(To.Where.Offset.last())) ||
          (To.Where.Descends && IsClear(To.Where.Anchor - 1)));
}

bool takesSecrets(const Destination &To, uint64_t Size, const Context &Ctx) {
  if (To.Marks & (setOf(region::OutputMark) | setOf(region::OnChipMark)))
    return true;
  if (To.In == Space::Buffer)
    return takesSecrets(Ctx.Layout.declared(To.region()).Declared->Is);
  if (To.In != Space::Image)
    return false;
  if (!To.isExact())
    return avoids(MayRefuseSecrets, To, Ctx);
  const DeclaredGlobal *Variable = Ctx.Layout.globalAt(To.lowest());
  return Variable && takesSecrets(Variable->Declared.Is) &&
         Variable == Ctx.Layout.globalAt(To.lowest() + Size - 1);
}

bool isOnChip(const Destination &To, const Context &Ctx) {
  if (To.Marks & setOf(region::OnChipMark))
    return true;
  if (To.In == Space::Buffer)
    return Ctx.Layout.declared(To.region()).Declared->Is == Kind::OnChipPointer;
  return To.In == Space::Image && avoids(MayBeOffChip, To, Ctx);
}

} // namespace onsoc::verifier
