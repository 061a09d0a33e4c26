//===- Boundary.cpp - Where control enters and leaves ---------------------===//

#include "verifier/analysis/Boundary.h"
#include "verifier/analysis/Context.h"

using namespace llvm;

namespace onsoc::verifier {

void Boundary::editParts(State &Now, const PlacedParameter &Of,
                         function_ref<void(MutableCells)> Visit) {
  for (const Slice Register : Of.Registers)
    Visit(Now.edit(Register));
  const std::optional<StackSlot> Top = Ctx.stackPointer(Now);
  if (!Top)
    return;
  const int64_t First = Top->Offset + pushedSize(Ctx.Convention);
  for (const ByteRange &Range : Of.Stack) {
    CellBuffer Bytes(Range.End - Range.Begin);
    Now.Written.read(Top->Region, First + Range.Begin, Bytes);
    Visit(Bytes);
    Now.Written.write(Top->Region, First + Range.Begin, Bytes);
  }
}

void Boundary::declare(State &Now, const PlacedParameter &Argument,
                       unsigned Number) {
  const Parameter &Declared = Argument.Declared;
  const unsigned PointerSize = Ctx.Convention.PointerSize;
  const std::string Name = "argument " + std::to_string(Number);
  editParts(Now, Argument, [&](MutableCells Part) {
    if (Declared.Fixed) {
      spell(*Declared.Fixed, Part);
    } else if (Declared.Is == Kind::Secret) {
      Ctx.introduce(Part, Name);
    } else if (Declared.Is == Kind::Public) {
      Ctx.Values.defineOpaque(Part, {0, setOf(Ctx.Layout.addPublic())});
    } else if (auto Region = Ctx.Layout.addDeclared(Declared, Number)) {
      Ctx.Values.define(Part, Form(*Region, Interval::exactly(0, PointerSize)));
    } else {
      Ctx.giveUp("more than " + Twine(region::Foreign - region::FirstDeclared) +
                 " arguments are annotated pointers");
    }
  });
  if (Declared.Is == Kind::SecretOutputPointer)
    Ctx.assume(Name + " leads to secret state that the caller keeps in DRAM");
  if (Declared.Is == Kind::OutputPointer)
    Ctx.assume("what is stored through " + Name + " may be published");
  if (Declared.Is == Kind::OnChipPointer)
    Ctx.assume(Name + " leads to on-chip memory");
  if (Declared.Is != Kind::Secret)
    return;
  Ctx.introduce(Now.edit(Argument.MaybeAlso), Name);
  for (auto [I, Byte] : enumerate(Now[Argument.MaybeAlso]))
    Ctx.Doubtful.emplace_back(Argument.MaybeAlso.Offset + I, Byte);
}

State Boundary::enter(const Signature &Declared) {
  const Abi &Convention = Ctx.Convention;
  const unsigned PointerSize = Convention.PointerSize;
  State Now;
  Now.Registers.resize(Convention.Temporaries.end());
  Now.InterruptsMayBeOn = !Declared.InterruptsOff;
  for (const Register &Each : Convention.Registers)
    if (Each.Is == Register::Class::Debug)
      Ctx.introduce(Now.edit(Each.Bytes), "a debug register");
    else
      Ctx.Values.defineOpaque(
          Now.edit(Each.Bytes),
          {0, Each.Is == Register::Class::System ? setOf(region::Thread) : 0});

  // Offset 0 is where the stack was aligned, before any return address.
  const bool Pushes = Convention.LinkRegister.empty();
  const int64_t Top = Pushes ? -int64_t(PointerSize) : 0;
  Ctx.Layout.area(region::Stack).Alignment =
      Pushes && Ctx.Options.Kernel ? PointerSize : 2 * PointerSize;
  Ctx.Values.define(Now.edit(Convention.StackPointer),
                    Form(region::Stack, Interval::exactly(Top, PointerSize)));
  CellBuffer Return(PointerSize);
  Ctx.Values.define(Return,
                    Form(region::Caller, Interval::exactly(0, PointerSize)));
  if (Pushes)
    Now.Written.write(region::Stack, Top, Return);
  else
    copy(Return, Now.edit(Convention.LinkRegister).begin());
  return Now;
}

void Boundary::declareArguments(State &Now, const Signature &Declared) {
  for (auto [Index, Argument] : enumerate(Declared.Arguments))
    declare(Now, Argument, Index + 1);
  if (Declared.Result.Declared.Is == Kind::Output)
    Ctx.assume("the result may be published");
  if (Declared.InterruptsOff)
    Ctx.assume("its callers have interrupts off");
}

void Boundary::leave(const State &Now, const Signature &Declared) {
  const PlacedParameter &Result = Declared.Result;
  SmallVector<Slice, 3> Exempt;
  if (Result.Declared.Is == Kind::Secret ||
      Result.Declared.Is == Kind::Output) {
    Exempt.assign(Result.Registers);
    Exempt.push_back(Result.MaybeAlso);
  }
  Ctx.reportSecretRegisters(Rule::Residue, Now, Exempt);
}

void Boundary::addKind(const State &Now, MutableCells Pointer, Kind Is) {
  const RegionSet Mark =
      setOf(Is == Kind::SecretPointer   ? region::SecretMark
            : Is == Kind::OnChipPointer ? region::OnChipMark
                                        : region::OutputMark);
  Value Marked = Ctx.Layout.withAddresses(Ctx.Values.read(Pointer, Now.Known));
  const Value Before = Marked;
  for (Form &Each : Marked.Forms) {
    // A pointer that is already of the kind is better followed as it is.
    const RegionSet Buffer = Each.Plus & region::Declared;
    const Parameter *Own =
        has_single_bit(Buffer) && !Each.Minus
            ? Ctx.Layout.declared(countr_zero(Buffer)).Declared
            : nullptr;
    const bool Suffices =
        Own && Own->Ranges.empty() &&
        (Own->Is == Is || Is == Kind::SecretPointer ||
         (Is != Kind::OnChipPointer && takesSecrets(Own->Is)));
    const bool IsNull = Each.isNumber() && Each.Offset.asUnsigned().High == 0;
    if (Is == Kind::OnChipPointer && (Each.Plus & region::Stacks))
      Ctx.giveUp("the stack is used as if it were on-chip memory");
    if (!Suffices && !IsNull)
      Each.Plus |= Mark;
  }
  // The annotation speaks of this very pointer, however it was computed.
  if (Marked.Forms != Before.Forms)
    Marked.DerivedFrom &= ~setOf(region::Subtracted);
  if (Marked == Before)
    return;
  const NodeId Secret = Ctx.Values.inputsOf(Pointer).Secret;
  Ctx.Values.define(Pointer, Marked, Secret ? ~0U : 0, Secret);
  if (takesSecrets(Is))
    Ctx.assume("the pointer at " + Ctx.here() + " is " + nameOf(Is) +
               ", as annotated");
}

void Boundary::declassify(MutableCells Bytes) {
  // A declassified pointer is the programmer's word on what it leads to.
  constexpr RegionSet Annotated = region::Declared | region::Marks;
  const Inputs Old = Ctx.Values.inputsOf(Bytes);
  if (!Old.Secret && !(Old.Provenance & Annotated))
    return;
  Ctx.Values.defineOpaque(Bytes, {0, Old.Provenance & ~Annotated});
  Ctx.assume("the value that is declassified at " + Ctx.here() +
             " may be published");
}

void Boundary::applyMark(State &Now, const Mark &Says) {
  const MutableCells Bytes = Now.edit(Says.Register);
  if (Says.Is == Kind::Public)
    declassify(Bytes);
  else if (Says.Is == Kind::Secret)
    Ctx.introduce(Bytes, "an annotated variable");
  else
    addKind(Now, Bytes, Says.Is);
}

void Boundary::applyArguments(State &Now, const Signature &Callee) {
  if (Ctx.Options.Kernel && Callee.InterruptsOff && Now.InterruptsMayBeOn)
    Ctx.reportUnmaskedCall(Callee.Name);
  // A callee in this file is checked against its declaration by itself. Here
  // it needs only its leave to store secrets.
  for (const PlacedParameter &Argument : Callee.Arguments)
    if (const Kind Is = Argument.Declared.Is; takesSecrets(Is))
      editParts(Now, Argument,
                [&](MutableCells Pointer) { addKind(Now, Pointer, Is); });
}

void Boundary::applyResult(State &Now, const Signature &Callee) {
  const Kind Is = Callee.Result.Declared.Is;
  editParts(Now, Callee.Result, [&](MutableCells Part) {
    if (Is == Kind::Output && anySecret(Part))
      declassify(Part);
    else if (Is == Kind::Secret && !all_of(Part, std::mem_fn(&Cell::isSecret)))
      Ctx.introduce(Part, "the result of '" + Callee.Name + "'");
    else if (isDeclaredPointer(Is))
      addKind(Now, Part, Is);
  });
}

} // namespace onsoc::verifier
