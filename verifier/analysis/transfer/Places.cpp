//===- Places.cpp - Where an address leads --------------------------------===//

#include "verifier/analysis/transfer/Places.h"

using namespace llvm;

namespace onsoc::verifier {

using Space = Destination::Space;
using event::Clearance;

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

StackRange Destination::stackRange(uint64_t Size) const {
  auto Clamp = [](Wide Offset) {
    return int64_t(std::clamp<Wide>(Offset, INT32_MIN, INT32_MAX));
  };
  if (!isBounded())
    return {region(), INT32_MIN, INT32_MAX};
  return {region(), Clamp(lowest()), Clamp(end(Size))};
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

Destination anywhereIn(RegionId Region, unsigned PointerSize) {
  Form Anywhere(Interval::any(PointerSize));
  Anywhere.Descends = true;
  Anywhere.Anchor = -1;
  Anywhere.Globals = OrdinaryGlobal;
  return {spaceOf(setOf(Region)), setOf(Region), Anywhere};
}

Destinations destinationsOf(const Value &Address, RegionSet Exposed,
                            const Machine &M) {
  const Value Pointer = M.Layout.withAddresses(Address);
  const bool HasPointer = !all_of(Pointer.Forms, isNearNull);
  Destinations Found;
  RegionSet Vague = 0;
  bool MayBePublic = Pointer.DerivedFrom & setOf(region::Subtracted);
  const RegionSet Roots = Pointer.DerivedFrom & region::Public;
  const RegionSet Public =
      Roots && !Pointer.mayBeForged() ? Roots : Roots | setOf(region::Foreign);

  for (const Form &Each : Pointer.Forms) {
    const RegionSet Marks = Each.Plus & region::Marks, Base = Each.Plus ^ Marks;
    if (HasPointer && isNearNull(Each))
      continue;
    if (!Each.Minus && has_single_bit(Base) && spaceOf(Base) != Space::Public) {
      Found.push_back({spaceOf(Base), Base, Each, Marks});
      // No offset so large that adding to it could overflow is taken as known.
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
  Vague = (Vague | Pointer.DerivedFrom | Exposed) & region::Tracked;
  if (M.Subject.HasExecutable && M.Layout.hasGlobals() &&
      (Pointer.mayBeForged() ||
       (Pointer.DerivedFrom & setOf(region::Absolute))))
    Vague |= setOf(region::Image);
  Found.push_back(anywhereIn(region::Foreign, Pointer.size()));
  Found.back().Regions = Public;
  Found.back().Marks = Vague & region::Marks ? setOf(region::SecretMark) : 0;
  for (; Vague; Vague &= Vague - 1)
    if (spaceOf(Vague & -Vague) != Space::Public)
      Found.push_back(anywhereIn(countr_zero(Vague), Pointer.size()));
  return Found;
}

/// Whether neither the pointer's own variable nor the one that its offset has
/// come to is of this sort. Compilers reach one variable from another's
/// address.
static bool avoids(GlobalKinds Sort, const Destination &To, const Machine &M) {
  auto IsClear = [&](uint64_t Address) {
    return !(M.Layout.globalKindsAt(Address) & Sort) &&
           M.Subject.unitOf(Address) == To.Where.Unit;
  };
  return !(To.Where.Globals & Sort) &&
         (IsClear(To.Where.Anchor) ||
          (To.isBounded() && IsClear(To.Where.Offset.last())) ||
          (To.Where.Descends && IsClear(To.Where.Anchor - 1)));
}

static Clearance clearanceOf(Kind Is) {
  if (Is == Kind::OnChipPointer)
    return Clearance::OnChip;
  return takesSecrets(Is) ? Clearance::Output : Clearance::Dram;
}

static Clearance clearanceOfRegion(const Destination &To, uint64_t Size,
                                   const Machine &M) {
  if (To.In == Space::Buffer) {
    // The public fields of a struct take no secret, though its state does.
    const Parameter &Declared = *M.Layout.declared(To.region()).Declared;
    return To.isBounded() && !holdsSecrets(Declared, To.lowest(),
                                           To.end(std::max<uint64_t>(Size, 1)))
               ? Clearance::Dram
               : clearanceOf(Declared.Is);
  }
  if (To.In != Space::Image || !M.Layout.hasGlobals())
    return Clearance::Dram;
  if (!To.isExact())
    return avoids(MayBeOffChip, To, M)       ? Clearance::OnChip
           : avoids(MayRefuseSecrets, To, M) ? Clearance::Output
                                             : Clearance::Dram;
  const DeclaredGlobal *Variable = M.Layout.globalAt(To.lowest());
  return Variable &&
                 Variable == M.Layout.globalAt(To.lowest() +
                                               std::max<uint64_t>(Size, 1) - 1)
             ? clearanceOf(Variable->Declared.Is)
             : Clearance::Dram;
}

Clearance clearanceOf(const Destination &To, uint64_t Size, const Machine &M) {
  if (To.Marks & setOf(region::OnChipMark))
    return Clearance::OnChip;
  return std::max(clearanceOfRegion(To, Size, M),
                  To.Marks & setOf(region::OutputMark) ? Clearance::Output
                                                       : Clearance::Dram);
}

std::optional<OutputId> outputOf(const Destination &To, const Machine &M) {
  if (To.Marks & setOf(region::OnChipMark))
    return std::nullopt;
  if (To.In == Space::Buffer &&
      M.Layout.declared(To.region()).Declared->Is == Kind::OutputPointer)
    return To.region();
  if (To.In == Space::Image)
    if (const DeclaredGlobal *Variable = M.Layout.globalAt(To.Where.Anchor);
        Variable && Variable->Declared.Is == Kind::OutputPointer)
      return Variable->Address;
  if (To.Where.Output)
    return markedOutput(To.Where.Output);
  return std::nullopt;
}

} // namespace onsoc::verifier
