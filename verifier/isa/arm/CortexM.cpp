//===- CortexM.cpp - The M profile's system instructions ------------------===//
//
// The interrupt masks are kept where the A profile has CPSR's control bits.
//
//===----------------------------------------------------------------------===//

#include "verifier/isa/arm/Lifter.h"

using namespace llvm;

namespace onsoc::verifier::arm {
namespace {

/// PRIMASK and FAULTMASK each mask every interrupt but the NMI.
void disableInterrupts(Lifter &L) {
  L.require(L.count() == 1 && is_contained({"i", "f", "if"}, L.term(0).Name));
  L.perform(Op::MaskInterrupts);
}

void enableInterrupts(Lifter &L) {
  L.require(L.count() == 1);
  L.perform(Op::UnmaskInterrupts);
}

bool isMask(StringRef Name) {
  return is_contained({"primask", "faultmask", "basepri", "basepri_max"}, Name);
}

/// Not the stack pointers: either may be the one in use.
void readSpecial(Lifter &L) {
  const std::string Name = L.term(1).Name.lower();
  const Slice Dst = L.general(0);
  L.require(Dst.Offset != Sp.Offset);
  if (isMask(Name))
    L.mix(Dst, {CpsrControl});
  else if (is_contained({"ipsr", "control"}, Name))
    L.mix(Dst, {});
  else if (L.require(is_contained({"apsr", "xpsr"}, Name)))
    L.mix(Dst, {span(Nzcv, Ge)});
}

void writeSpecial(Lifter &L) {
  const std::string Name = L.term(0).Name.lower();
  const Slice Value = L.general(1);
  if (isMask(Name)) {
    L.mayChange(CpsrControl, {L.lane(Value, 1, 0)});
    return L.perform(Op::UnmaskInterrupts);
  }
  auto [Register, Fields] = StringRef(Name).split('_');
  L.require(Register == "apsr" || Register == "xpsr");
  if (Fields != "g")
    L.mix(span(Nzcv, Q), {L.lane(Value, 1, 3)});
  if (Fields.ends_with("g"))
    L.mix(Ge, {L.lane(Value, 1, 2)});
}

const Family<Lifter> Families[] = {
    {"cpsid", disableInterrupts},
    {"cpsie", enableInterrupts},
    {"mrs", readSpecial},
    {"msr", writeSpecial},
};

} // namespace

Table cortexMFamilies() { return Families; }

} // namespace onsoc::verifier::arm
