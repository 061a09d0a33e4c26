//===- Transfer.cpp - x86-64 moves, stack and strings ---------------------===//
//
// String instructions go upwards, as the ABI has it: `std` is unsupported, and
// `popf` may not change the direction.
//
//===----------------------------------------------------------------------===//

#include "verifier/isa/x86/Lifter.h"

namespace onsoc::verifier::x86 {
namespace {

enum Trait : uint8_t { Signed = 1 };

void move(Lifter &L) {
  const Argument &Target = L.argument(0);
  if (Target.isRegister() && L.argument(1).isMemory()) {
    L.require(L.size(1) == Target.Size);
    L.load(Target.Bytes, L.location(1));
    L.commit(0, Target.Bytes);
  } else {
    L.write(0, L.read(1));
  }
}

void extend(Lifter &L) {
  Slice Dst = L.destination(0);
  L.resize(Dst, L.readRegister(1), L.Row.has(Signed));
  L.commit(0, Dst);
}

void swapBytes(Lifter &L) {
  Slice Source = L.readRegister(L.count() - 1), Dst = L.destination(0);
  L.require(L.count() == 2 || Dst.Size > 2); // A 16-bit bswap is undefined.
  L.reverse(Dst, Source, 1, Dst.Size);
  L.commit(0, Dst);
}

void loadAddress(Lifter &L) {
  Argument Memory = L.argument(1);
  Memory.Segment = {};
  Location At = L.locate(Memory, Memory.Index);
  Slice Dst = L.destination(0);
  if (Dst.Size < 8)
    At.Base = L.low(L.inRegister(At.Base, 8), Dst.Size);
  L.compute(Op::Add, Dst, At.Base, constant(At.Displacement));
  L.commit(0, Dst);
}

void exchange(Lifter &L) {
  // Any store goes first, since its address may use the other operand.
  unsigned First = L.argument(1).isMemory(), Second = 1 - First;
  Slice Old = L.readRegister(First);
  Old = L.apartFrom(L.argument(First).Bytes, Old);
  L.write(First, L.read(Second));
  L.write(Second, Old);
}

void conditionalMove(Lifter &L) {
  Slice Dst = L.destination(0), Source = L.readRegister(1);
  L.select(Dst, L.conditionHolds("cmov"), Source, Dst);
  L.commit(0, Dst);
}

void setByte(Lifter &L) { L.write(0, L.conditionHolds("set")); }

void translate(Lifter &L) {
  // Capstone gives no operand that would show a segment or an address size.
  L.require(!L.Encoded.ShortAddresses && !L.Encoded.Segmented);
  Slice Al = Rax.part(0, 1);
  L.load(Al, {L.computed(Op::Add, 8, Rbx, L.resized(Al, 8))});
}

void push(Lifter &L) { L.push(L.inRegister(L.read(0), 8)); }

void pop(Lifter &L) {
  Slice Dst = L.destination(0);
  L.pop(Dst);
  L.commit(0, Dst);
}

void enter(Lifter &L) {
  L.require(L.immediate(1) == 0);
  L.push(Rbp);
  L.copy(Rbp, Rsp);
  L.compute(Op::Sub, Rsp, Rsp, constant(L.immediate(0) & 0xffff));
  L.load({}, {Rsp}); // It probes the new top of the stack.
}

void leave(Lifter &L) {
  L.copy(Rsp, Rbp);
  L.pop(Rbp);
}

/// Advances the pointer of each memory operand of a string instruction.
void advance(Lifter &L, Operand Bytes) {
  L.require(!L.Encoded.ShortAddresses);
  for (const Argument &Walked : L.Arguments)
    if (Walked.isMemory())
      L.compute(Op::Add, Walked.Bytes, Walked.Bytes, Bytes);
}

void moveString(Lifter &L) {
  L.require(L.size(0) == L.Row.Lane);
  if (!L.Encoded.repeats()) {
    move(L);
    return advance(L, constant(L.Row.Lane));
  }
  L.require(L.Encoded.Repeats == Encoding::Repeat::WhileEqual);
  Slice Bytes = L.computed(Op::Mul, 8, Rcx, constant(L.Row.Lane));
  Operand To = L.location(0).Base;
  if (L.argument(1).isMemory())
    L.perform(Op::CopyMemory, To, L.location(1).Base, Bytes);
  else
    L.perform(Op::FillMemory, To, L.read(1), Bytes);
  advance(L, Bytes);
  L.zero(Rcx);
}

/// With a prefix, this is one round of a loop that jumps back to itself.
void compareString(Lifter &L) {
  bool Repeats = L.Encoded.repeats();
  Operand Any = Repeats ? Operand(Rcx) : Operand();
  auto Read = [&](unsigned I) {
    return L.argument(I).isMemory() ? L.loaded(L.Row.Lane, L.location(I), Any)
                                    : L.readRegister(I);
  };
  Slice A = Read(0), B = Read(1);
  if (!Repeats) {
    L.mix(StatusFlags, {A, B});
    return advance(L, constant(L.Row.Lane));
  }
  L.mayChange(StatusFlags, {A, B, Rcx});
  Slice Rounds = L.temporary(8);
  L.select(Rounds, Rcx, constant(1), constant(0));
  advance(L, L.computed(Op::Mul, 8, Rounds, constant(L.Row.Lane)));
  L.compute(Op::Sub, Rcx, Rcx, Rounds);
  L.jumpIf(Condition::NotEqual, L.mixed(1, {A, B, Rcx}),
           Operand::address(L.Address));
}

/// A prefetch or a flush shows its address, and nothing else.
void touch(Lifter &L) { L.load({}, L.location(0)); }

const Family<Lifter> Families[] = {
    {"mov movabs movnti movdiri", move},
    {"movzx", extend},
    {"movsx movsxd", extend, {0, Signed}},
    {"bswap movbe", swapBytes},
    {"lea", loadAddress},
    {"xchg", exchange},
    {"cmov{e,ne,b,ae,be,a,l,ge,le,g,s,ns,o,no,p,np}", conditionalMove},
    {"set{e,ne,b,ae,be,a,l,ge,le,g,s,ns,o,no,p,np}", setByte},
    {"xlatb", translate},

    {"push", push},
    {"pop", pop},
    {"enter", enter},
    {"leave", leave},

    {"{mov,sto,lod}sb", moveString, {1}},
    {"{mov,sto,lod}sw", moveString, {2}},
    {"movsl {sto,lod}sd", moveString, {4}},
    {"{mov,sto,lod}sq", moveString, {8}},
    {"{cmp,sca}sb", compareString, {1}},
    {"{cmp,sca}sw", compareString, {2}},
    {"cmpsl scasd", compareString, {4}},
    {"{cmp,sca}sq", compareString, {8}},

    {"prefetch{,w,nta,t0,t1,t2} clflush{,opt} clwb", touch},
};

} // namespace

Table transferFamilies() { return Families; }

} // namespace onsoc::verifier::x86
