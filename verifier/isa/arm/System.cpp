//===- System.cpp - The A profile's system instructions -------------------===//

#include "verifier/isa/arm/Lifter.h"

using namespace llvm;

namespace onsoc::verifier::arm {
namespace {

/// CPSR's M chooses among the banked registers, and T the instruction set.
constexpr ModeBits ProcessorMode = {0, 0x3f, /*AreClear=*/false};

void disableInterrupts(Lifter &L) {
  L.require(L.count() == 1); // A second term would change the mode.
  // Linux runs with FIQ enabled, and its handler saves registers too.
  if (L.term(0).Name.contains('i') && L.term(0).Name.contains('f'))
    L.perform(Op::MaskInterrupts);
}

void enableInterrupts(Lifter &L) {
  L.require(L.count() == 1);
  L.perform(Op::UnmaskInterrupts);
}

void readStatus(Lifter &L) {
  L.require(L.term(1).Name.equals_insensitive("apsr"));
  Slice Dst = L.general(0);
  L.mix(Dst.part(0, 2), {CpsrControl});
  L.mix(Dst.part(2, 1), {Ge, CpsrControl});
  L.mix(Dst.part(3, 1), {span(Nzcv, Q)});
  L.readMode(Dst, ProcessorMode);
}

void writeStatus(Lifter &L) {
  std::string Name = L.term(0).Name.lower();
  auto [Register, Fields] = StringRef(Name).split('_');
  bool IsCpsr = Register == "cpsr";
  L.require(IsCpsr || Register == "apsr");
  Slice Value = L.inRegister(L.read(1), 4);
  if (IsCpsr ? Fields.contains('f') : Fields.starts_with("nzcvq"))
    L.mix(span(Nzcv, Q), {L.lane(Value, 1, 3)});
  if (Fields.contains(IsCpsr ? 's' : 'g'))
    L.mix(Ge, {L.lane(Value, 1, 2)});
  if (IsCpsr && Fields.contains('c')) {
    L.writeMode(Value, ProcessorMode);
    L.mayChange(CpsrControl, {L.lane(Value, 1, 0)});
    L.perform(Op::UnmaskInterrupts);
  }
  // CPSR's x field has the bit that makes loads and stores big-endian.
  L.require(!(IsCpsr && Fields.contains('x')));
}

/// The register of `mrc p14, #0, r0, c0, c1, #4`; empty if it is not modelled.
Slice coprocessorRegister(Lifter &L) {
  StringRef Coprocessor = L.term(0).Name, Major = L.term(3).Name;
  int64_t Selector = L.immediate(5);
  unsigned Minor = 0;
  L.require(Coprocessor == "p14" || Coprocessor == "p15");
  if (L.immediate(1) != 0 || L.term(4).Name.substr(1).getAsInteger(10, Minor))
    return {};
  if (Coprocessor == "p14" && Major == "c0" && (Selector == 4 || Selector == 6))
    return L.lane((Selector == 4 ? Breakpoints : Watchpoints).all(), 4, Minor);
  if (Coprocessor == "p15" && Major == "c13" && Minor == 0 && Selector >= 2 &&
      Selector <= 4)
    return ThreadPointers[Selector - 2];
  return {};
}

/// A register that is not modelled holds nothing secret, since an instruction
/// that writes to it is unsupported.
void readCoprocessor(Lifter &L) {
  Slice Source = coprocessorRegister(L);
  if (Source.empty())
    L.mix(L.general(2), {});
  else
    L.copy(L.general(2), Source);
}

/// None of the 64-bit registers is modelled.
void readCoprocessorPair(Lifter &L) {
  L.require(L.term(0).Name == "p15");
  L.mix(L.general(2), {});
  L.mix(L.general(3), {});
}

void writeCoprocessor(Lifter &L) {
  L.copy(coprocessorRegister(L), L.general(2));
}

const Family<Lifter> Families[] = {
    {"cpsid", disableInterrupts}, {"cpsie", enableInterrupts},
    {"mrs", readStatus},          {"msr", writeStatus},
    {"mrc", readCoprocessor},     {"mrrc", readCoprocessorPair},
    {"mcr", writeCoprocessor},
};

} // namespace

Table systemFamilies() { return Families; }

} // namespace onsoc::verifier::arm
