//===- FloatState.cpp - x87, and whole-state instructions -----------------===//
//
// The x87 stack is not followed: an x87 instruction may read and write any of
// the eight registers. A value that is popped stays in its register, so that is
// also the truth about what is left behind.
//
//===----------------------------------------------------------------------===//

#include "verifier/isa/x86/Lifter.h"

namespace onsoc::verifier::x86 {
namespace {

enum Trait : uint8_t { ReadsFlags = 1, WritesFlags = 2, WritesOperand = 4 };

constexpr Slice X87Words = span(X87Status, X87Control);
constexpr Slice Mxcsr = span(SseStatus, SseControl);

/// The layout of what `fxsave` writes.
constexpr unsigned SavedMxcsr = 24, SavedX87 = 32, SavedXmm = 160;
constexpr unsigned SseRegisters = 16;

void x87(Lifter &L) {
  bool InMemory = L.count() != 0 && L.argument(0).isMemory();
  bool Stores = InMemory && L.Row.has(WritesOperand);
  Slice Inputs = L.mixed(1, {Mmx.all(), X87Words,
                             InMemory && !Stores ? L.read(0) : Operand(),
                             L.Row.has(ReadsFlags) ? StatusFlags : Operand()});
  if (Stores)
    L.write(0, L.mixed(L.size(0), {Inputs}));
  if (L.Row.has(WritesFlags))
    L.mayChange(StatusFlags, {Inputs});
  L.mix(Mmx.all(), {Inputs});
  L.mix(X87Status, {Inputs});
}

void nothing(Lifter &) {}
void clearX87Exceptions(Lifter &L) { L.mayChange(X87Status, {}); }
void initialiseX87(Lifter &L) { L.mix(X87Words, {}); }
void storeX87Status(Lifter &L) { L.write(0, L.mixed(2, {X87Status})); }
void storeX87Control(Lifter &L) { L.write(0, L.mixed(2, {X87Control})); }

void loadX87Control(Lifter &L) {
  L.mix(X87Control, {L.read(0)});
  L.mayChange(X87Status, {X87Control});
}

void storeMxcsr(Lifter &L) { L.write(0, L.mixed(4, {Mxcsr})); }
void loadMxcsr(Lifter &L) { L.mix(Mxcsr, {L.read(0)}); }

/// `vzeroupper` and `vzeroall` do not reach the registers of AVX-512.
void zeroVectors(Lifter &L) {
  for (unsigned I = 0; I < SseRegisters; ++I)
    L.zeroAbove(Vectors[I], L.Row.Lane);
}

void fxsave(Lifter &L) {
  Location At = L.location(0);
  L.store(At, L.mixed(SavedX87, {X87Words, Mxcsr, Mmx.all()}));
  L.store(At + SavedX87, L.mixed(64, {X87Words, Mmx.all()}));
  L.store(At + (SavedX87 + 64), L.mixed(64, {X87Words, Mmx.all()}));
  for (unsigned I = 0; I < SseRegisters; ++I)
    L.store(At + (SavedXmm + 16 * I), Vectors[I].part(0, 16));
}

void fxrstor(Lifter &L) {
  Location At = L.location(0);
  L.mix(X87Words, {L.loaded(SavedMxcsr, At)});
  L.mix(Mxcsr, {L.loaded(4, At + SavedMxcsr)});
  L.mix(Mmx.all(), {X87Status, L.loaded(64, At + SavedX87),
                    L.loaded(64, At + (SavedX87 + 64))});
  for (unsigned I = 0; I < SseRegisters; ++I)
    L.load(Vectors[I].part(0, 16), At + (SavedXmm + 16 * I));
}

/// The layout and the size depend on the processor, so any register may go
/// anywhere in an area of unknown length.
void xsave(Lifter &L) {
  Location At = L.location(0);
  Slice Start = L.computed(Op::Add, 8, At.Base, constant(At.Displacement));
  Slice State = L.mixed(1, {span(Mmx.all(), Vectors.all()), X87Words, Mxcsr});
  Slice Size = L.mixed(8, {Rax.part(0, 4), Rdx.part(0, 4)});
  L.perform(Op::FillMemory, Start, State, Size);
}

const Family<Lifter> Families[] = {
    {"fld{,z,1,pi,l2e,l2t,lg2,ln2} fild fxch ffree{,p} f{inc,dec}stp "
     "f{add,mul,sub,subr,div,divr}{,p} fi{add,mul,sub,subr,div,divr} "
     "f{abs,chs,sqrt,rndint,scale,xtract,prem,prem1} "
     "f{sin,cos,sincos,ptan,patan,2xm1,yl2x,yl2xp1} "
     "f{,u}com{,p,pp} ficom{,p} ftst fxam",
     x87},
    {"fst{,p} fist{,p,tp}", x87, {0, WritesOperand}},
    {"f{,u}com{i,pi}", x87, {0, WritesFlags}},
    {"fcmov{,n}{b,e,be,u}", x87, {0, ReadsFlags}},
    {"emms wait fnop", nothing},
    {"fnclex", clearX87Exceptions},
    {"fninit", initialiseX87},
    {"fnstsw", storeX87Status},
    {"fnstcw", storeX87Control},
    {"fldcw", loadX87Control},

    {"{,v}stmxcsr", storeMxcsr},
    {"{,v}ldmxcsr", loadMxcsr},
    {"vzeroupper", zeroVectors, {16}},
    {"vzeroall", zeroVectors, {0}},
    {"fxsave{,64}", fxsave},
    {"fxrstor{,64}", fxrstor},
    {"xsave{,c,opt,s}{,64}", xsave},
};

} // namespace

Table floatStateFamilies() { return Families; }

} // namespace onsoc::verifier::x86
