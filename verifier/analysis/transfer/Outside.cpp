//===- Outside.cpp - Calls to code that is not analysed -------------------===//

#include "verifier/analysis/transfer/Outside.h"
#include "verifier/analysis/transfer/Declarations.h"
#include "verifier/analysis/transfer/Overflow.h"
#include "verifier/analysis/transfer/StackPointer.h"
#include "verifier/analysis/transfer/Unmarked.h"
#include "llvm/ADT/Sequence.h"

using namespace llvm;

namespace onsoc::verifier {

using event::Standing;
using Receiver = event::Handover::Receiver;

void Outside::clobber(Taint Result, NodeId Leftover) {
  const Abi &Convention = M.Convention;
  const std::vector<Cell> Before = Now.Registers;
  for (const Register &Each : Convention.Registers) {
    if (Each.Is == Register::Class::Debug || Each.Is == Register::Class::System)
      continue;
    const Taint Old = M.Values.taintOf(Now[Each.Bytes]);
    const bool IsResult = any_of(Convention.VectorResults, [&](Slice Bytes) {
      return Bytes.overlaps(Each.Bytes);
    });
    if (const NodeId Secret = Old.Secret ? Old.Secret : Leftover)
      M.Values.defineOpaque(Now.edit(Each.Bytes), {Secret, 0});
    else if (Each.Is == Register::Class::General || IsResult)
      M.Values.defineOpaque(Now.edit(Each.Bytes), {0, Result.Provenance});
    else
      fill(Now.edit(Each.Bytes), Cell());
  }
  // The second result register is seldom used, and may still hold a secret.
  M.Values.defineOpaque(Now.edit(Convention.IntegerResults.front()), Result);

  auto Keep = [&](Slice Bytes) {
    std::copy_n(&Before[Bytes.Offset], Bytes.Size, Now.edit(Bytes).begin());
  };
  for_each(Convention.CalleeSaved, Keep);
  Keep(Convention.StackPointer);
  Keep(Convention.LinkRegister);
  RedZone(M, Now).restore(Now);
  Now.PossibleFlags = UINT16_MAX;
}

static bool mayLeadTo(const Value &Word, RegionSet Regions) {
  return !Word.isSmall() && (Word.provenance() & Regions);
}

void Outside::noteGiven(const Value &Pointer) {
  if (M.Options.MayGuess && !Pointer.isNumber())
    for (const Destination &Each : destinationsOf(Pointer, 0, M))
      if (Each.In == Destination::Space::Stack)
        Given.push_back(likelyObject(M, Now, Each));
}

void Outside::lend(const Value &Pointer, const Twine &Callee) {
  if (Pointer.isSmall())
    return;
  Now.escape(Pointer.provenance() & ~setOf(region::Caller));
  noteGiven(Pointer);
  for (const Destination &Lent : destinationsOf(Pointer, 0, M))
    if (const std::optional<OutputId> Output = outputOf(Lent, M)) {
      OutputStore Loan{*Output, {}};
      Loan.IsLoan = true;
      Now.Path = M.Past.store(Now.Path, Loan);
      M.record(event::OutputWrite{
          Now.Path, M.save(Callee + " overwrites no secret in an output")});
    }
}

void Outside::pass(Cells Word, const Twine &Callee, bool IsArgument) {
  const Value Pointer = M.Values.read(Word, Now.Known);
  const RegionSet Secrets = M.Layout.secretBuffers();
  // All that was read from public memory may be an escaped pointer.
  const bool IsSecret =
      mayLeadTo(Pointer, Pointer.isNumber() ? Secrets & ~Now.Escaped : Secrets);
  M.noteUse(Pointer.provenance());
  if (const std::optional<Standing> Doubt = doubtAbout(M, Pointer);
      Doubt && !IsSecret)
    M.claim(IsArgument ? *Doubt : Standing::Conventional, NoUnmarkedWay);
  Now.escape(Pointer.provenance() & setOf(region::Image));
  if (IsArgument) {
    // There is no proof after this, and what escapes would blur every finding.
    if (IsSecret && M.Options.MayGuess)
      Returnable |= Pointer.provenance() & Secrets;
    else
      lend(Pointer, Callee);
    if (IsSecret)
      M.giveUp("a pointer to secrets may be passed to " + Callee +
               ", which is not analysed");
  } else if (mayLeadTo(Pointer, region::Guarded & ~Now.Escaped)) {
    M.claim(Standing::Conventional, "code that is not analysed takes pointers "
                                    "only from its argument registers");
  }
}

StackRange Outside::stackArguments() const {
  const std::optional<StackSlot> Top = M.stackPointer(Now);
  if (!Top)
    return {RegionId(region::Stack + Now.Areas.size() - 1), INT32_MIN,
            INT32_MAX};
  // Nothing says how many there are, but they lie within the caller's frame.
  StackRange Bytes{Top->Region, Top->Offset + M.pushedSize(), INT32_MAX};
  for (const Frame &Call : reverse(M.Frames))
    if (Call.Top.Region == Top->Region && Call.Top.Offset > Top->Offset) {
      Bytes.End = Call.Top.Offset;
      break;
    }
  return Bytes;
}

SmallVector<StackRange, 1> Outside::escapedStack() const {
  SmallVector<StackRange, 1> Live;
  if (!(Now.Escaped & region::Stacks))
    return Live;
  for (const RegionId Area :
       seq<RegionId>(region::Stack, region::Stack + Now.Areas.size()))
    Live.push_back({Area, INT32_MIN, INT32_MAX});
  Live.back().Begin = stackArguments().Begin;
  return Live;
}

/// Calls Visit with each word in this part of the stack that may be a pointer,
/// and whether it is a saved register.
static void forEachSlot(const Machine &M, const State &Now, StackRange Bytes,
                        function_ref<void(StackSlot, Cells, bool)> Visit) {
  const int64_t WordSize = M.Convention.PointerSize;
  for (const Memory::Page &Page :
       Now.Written.pagesIn(Bytes.Region, Bytes.Begin, Bytes.End))
    for (int64_t At = 0; At < Memory::PageSize; At += WordSize) {
      const Cells Word = Cells(Page.Data->Bytes).slice(At, WordSize);
      const int64_t Offset = Page.Start + At;
      if (Bytes.Begin < Offset + WordSize && Offset < Bytes.End &&
          (M.Values.taintOf(Word).Provenance & Now.Exposed.Watched))
        Visit({Bytes.Region, Offset}, Word, Page.Noted.Saved >> At & 1);
    }
}

void Outside::showStack(StackRange Bytes, const Twine &Callee,
                        bool AreObjects) {
  const RegionSet Secrets = M.Layout.secretBuffers();
  forEachSlot(M, Now, Bytes, [&](StackSlot Slot, Cells Word, bool IsSaved) {
    const Value Held = M.Values.read(Word, Now.Known);
    if (!mayLeadTo(Held, Secrets)) {
      if (doubtAbout(M, Held))
        M.claim(Standing::Conventional, NoUnmarkedWay);
      return;
    }
    // Bytes that an index may have blurred are not likely to be a pointer.
    if (IsSaved || Held.isNumber())
      M.claim(IsSaved ? Standing::Conventional : Standing::Guessed,
              LeavesSpillsAlone);
    else if (AreObjects)
      M.giveUp("a pointer to secrets in memory may reach " + Callee +
               ", which is not analysed");
    else
      M.record(event::SlotVisible{Slot, M.save(Callee)});
  });
}

void Outside::lendStackArguments(const Twine &Callee) {
  const StackRange Bytes = stackArguments();
  RegionSet Passed = 0;
  bool HasOutput = false;
  forEachSlot(M, Now, Bytes, [&](StackSlot, Cells Word, bool IsSaved) {
    const RegionSet From = M.Values.taintOf(Word).Provenance;
    if (!IsSaved) {
      Passed |= From & (region::Stacks | setOf(region::Image));
      noteGiven(M.Values.read(Word, Now.Known));
    }
    HasOutput |= (From & region::Guarded & ~Passed & ~Now.Escaped &
                  ~M.Layout.secretBuffers()) != 0;
  });
  // These are more likely spills than arguments.
  Now.Escaped |= Now.mustFollow(Passed);
  if (HasOutput)
    M.claim(Standing::Conventional, LeavesSpillsAlone);
  if (!(Now.Escaped & region::Stacks))
    showStack(Bytes, Callee, /*AreObjects=*/false);
  if (lendStack(M, Now, Bytes, /*AreObjects=*/false) && Now.HasStoredInClear)
    M.claim(Standing::Conventional, "no secret is passed on the stack to code "
                                    "that is not analysed");
}

/// What the objects on the stack point to escapes with them.
void Outside::escapeOutputs() {
  RegionSet Held = Now.Stray.Provenance;
  for (const StackRange Bytes : escapedStack())
    forEachSlot(M, Now, Bytes, [&](StackSlot, Cells Word, bool IsSaved) {
      if (!IsSaved)
        Held |= M.Values.taintOf(Word).Provenance;
    });
  Now.escape(Held & setOf(region::Image));
  Held &= region::Guarded & ~region::Stacks & ~M.Layout.secretBuffers();
  if ((Held & ~Now.Escaped) && !M.relyOn(Standing::Guessed, LeavesSpillsAlone))
    Now.escape(Held);
}

void Outside::showStoredSecrets(bool IsOnStack, const Twine &Callee) {
  if (!Now.HasStoredInClear)
    return;
  if (Now.Tainted || Now.Written.secretIn(~region::Stacks))
    M.giveUp("a secret that was stored may be read by " + Callee +
             ", which is not analysed");
  // Nothing says where a local ends.
  if (IsOnStack && (Now.Aliased & region::Stacks))
    M.giveUp("the address of a local may reach " + Callee +
             ", which is not analysed, while secrets are on the stack");
  else if (IsOnStack)
    M.claim(Standing::Conventional, LeavesSpillsAlone);
}

void Outside::lendEscaped(const Twine &Callee) {
  const RegionSet Secrets = M.Layout.secretBuffers();
  if (Now.Escaped & region::Stacks)
    escapeOutputs();
  if (Now.Escaped & Secrets)
    M.giveUp("a pointer to secrets in memory may reach " + Callee +
             ", which is not analysed");
  else if (Now.Exposed.Shown & ~Now.Escaped)
    M.claim(
        Standing::Conventional,
        "code that is not analysed gets no pointer that is rebuilt from the "
        "bits of another");
  if (Now.Escaped & setOf(region::Absolute))
    M.claim(Standing::Guessed, NoUnmarkedWay);
  if ((Now.Stray.Provenance & Secrets) && !(Now.Escaped & Secrets))
    M.claim(Standing::Guessed, IndexStaysInArray);

  for (RegionSet Left = Now.Escaped & region::Declared & ~Secrets; Left;
       Left &= Left - 1)
    lend(Form(countr_zero(Left), Interval::any(M.Convention.PointerSize)),
         Callee);
  Accesses.forgetPublicOutput(0);
  bool IsOnStack = false;
  for (const StackRange Bytes : escapedStack()) {
    if (!(Now.Escaped & Secrets))
      showStack(Bytes, Callee, /*AreObjects=*/true);
    IsOnStack |= lendStack(M, Now, Bytes, /*AreObjects=*/!M.Options.MayGuess);
  }
  showStoredSecrets(IsOnStack, Callee);
  for (const StackRange Bytes : Given)
    lendStack(M, Now, Bytes, /*AreObjects=*/true);
}

static bool overlapsAny(ArrayRef<Slice> List, Slice Bytes) {
  return any_of(List, [&](Slice Each) { return Each.overlaps(Bytes); });
}

/// The callee stores secrets to its state, and overwrites them. That needs no
/// following in memory that is declared state, or on-chip.
void Outside::storeState(const Parameter &Declared, Cells Pointer,
                         NodeId Secret) {
  if (M.Values.read(Pointer, Now.Known).constant() == 0U)
    return;
  CellBuffer Count(Pointer.size());
  auto Store = [&](int64_t Offset, uint64_t LeastSize) {
    const Address To = Accesses.addressIn(Pointer, Offset);
    if (all_of(destinationsOf(To.Is, 0, M), [&](const Destination &Each) {
          return clearanceOf(Each, LeastSize, M) != event::Clearance::Dram &&
                 !outputOf(Each, M);
        }))
      return;
    M.HasLeftSecretForCaller = true;
    // Twice, for the rule `scratch`.
    Accesses.spread(To, {Secret, 0}, Count);
    Accesses.spread(To, {Secret, 0}, Count);
  };
  for (const auto [Begin, End] : Declared.Ranges) {
    spell(End - Begin, Count);
    Store(Begin, End - Begin);
  }
  if (Declared.Ranges.empty()) {
    M.Values.defineOpaque(Count, {});
    Store(0, 1);
  }
}

void Outside::callDeclared(const Signature &Callee) {
  const std::string Name = "'" + Callee.Name + "'";
  M.assume(Name + " is defined elsewhere, and keeps to its annotations");
  SmallVector<Slice> Carriers;
  for (const PlacedParameter &Argument : Callee.Arguments)
    if (Argument.Declared.Is == Kind::Secret)
      append_range(Carriers, Argument.Registers);
  M.handOver(Receiver::Callee, Now, Carriers);

  Declarations Declared(M, Now);
  Declared.applyArguments(Callee);
  NodeId Written = 0;
  SmallVector<std::pair<const Parameter *, CellBuffer>, 1> States;
  for (const PlacedParameter &Argument : Callee.Arguments)
    Declared.editParts(Argument, [&](MutableCells Part) {
      M.noteUse(Part);
      if (Part.size() != M.Convention.PointerSize)
        return;
      // Its own proof says what it does with a pointer that it has declared.
      if (!isDeclaredPointer(Argument.Declared.Is))
        return pass(Part, Name);
      const Address To = Accesses.addressIn(Part);
      M.noteUse(To.Is.provenance());
      Now.Modified |= To.Is.provenance() & region::Declared;
      if (To.Secret)
        M.record(event::SecretAddress{To.Secret, event::Clearance::Dram}, Now);
      if (takesSecrets(Argument.Declared.Is)) {
        Cell Byte;
        M.introduce(Byte, "what " + Name + " stores");
        Written = Byte.node();
      }
      if (Argument.Declared.Is == Kind::SecretOutputPointer)
        States.emplace_back(&Argument.Declared, CellBuffer(Part));
      if (Argument.Declared.Is == Kind::OutputPointer)
        M.assume("what " + Name +
                 " stores to an output overlaps no other store");
      Now.Escaped |= To.Is.provenance() & region::Stacks;
    });
  // A signature leaves out integers and variadic arguments. The compiler checks
  // those, but not in code that overflows.
  if (M.Options.IsWipedWrapper || Now.HasStoredInClear)
    for (const Slice Bytes : M.Convention.IntegerArguments)
      if (none_of(Callee.Arguments, [&](const PlacedParameter &Argument) {
            return overlapsAny(Argument.Registers, Bytes);
          }))
        pass(Now[Bytes], Name);
  // A callee owns its stack arguments, so what is left there is no pointer.
  for (PlacedParameter OnStack : Callee.Arguments) {
    OnStack.Registers.clear();
    Declared.editParts(OnStack, [](MutableCells Part) { fill(Part, Cell()); });
  }
  Accesses.forgetPublicOutput(Written);
  bool IsOnStack = false;
  for (const StackRange Bytes : escapedStack())
    IsOnStack |= lendStack(M, Now, Bytes, /*AreObjects=*/true);
  showStoredSecrets(IsOnStack, Name);
  for (const auto &[Parameter, Pointer] : States)
    storeState(*Parameter, Pointer, Written);

  // It was proved to leave no secret in the registers that brought one.
  for (const Slice Bytes : Carriers)
    fill(Now.edit(Bytes), Cell());
  clobber(Now.publicContents());
  Now.InterruptsMayBeOn |= !Callee.InterruptsOff;
  Declared.applyResult(Callee);
}

void Outside::callKnown(Model Does, StringRef Name) {
  auto Argument = [&](unsigned Index) {
    return Now[M.Convention.IntegerArguments[Index]];
  };
  auto Pointer = [&](unsigned Index) {
    return Accesses.addressIn(Argument(Index));
  };
  const CellBuffer First(Argument(0));
  const std::optional<uint64_t> Size =
      M.Values.read(First, Now.Known).constant();
  const CellBuffer Endless(First.size(), Cell::constant(0xff));

  Taint Handled, Decides;
  switch (Does) {
  case Model::Copy:
    Handled = Accesses.copy(Pointer(0), Pointer(1), Argument(2));
    break;
  case Model::Fill:
    Accesses.fill(Pointer(0), Argument(1).take_front(), Argument(2));
    break;
  case Model::FillReversed:
    Accesses.fill(Pointer(0), Argument(2).take_front(), Argument(1));
    break;
  case Model::Clear:
    Accesses.fill(Pointer(0), Cell::constant(0), Argument(1));
    break;
  case Model::Xor:
    Handled = Accesses.scan(Pointer(1), Argument(3).take_front(4));
    Handled |= Accesses.scan(Pointer(2), Argument(3).take_front(4));
    Accesses.spread(Pointer(0), Handled, Argument(3).take_front(4));
    break;
  case Model::Compare:
    Decides = Accesses.scan(Pointer(0), Argument(2));
    Decides |= Accesses.scan(Pointer(1), Argument(2));
    Now.Exposed.show(Decides.Provenance, Exposure::AllBits);
    break;
  case Model::Measure:
    Decides = Accesses.scan(Pointer(0), Endless);
    Now.Exposed.show(Decides.Provenance, Exposure::AllBits);
    break;
  case Model::Divide:
    for (unsigned Index = 0; Index < (Name.contains("idiv") ? 2U : 4U); ++Index)
      M.Values.gather(Argument(Index), Decides);
    break;
  default:
    break;
  }

  if (Decides.Secret)
    M.record(event::SecretChoice{Decides.Secret}, Now);
  const RegionSet From = Does == Model::Divide
                             ? Decides.Provenance | setOf(region::Forged)
                             : setOf(region::Foreign);
  clobber({Decides.Secret, From}, (Handled | Decides).Secret);
  // On Arm, the remainder follows the quotient.
  if (Does == Model::Divide)
    for (const Slice Bytes :
         ArrayRef(M.Convention.IntegerArguments).take_front(4))
      M.Values.defineOpaque(Now.edit(Bytes), {Decides.Secret, From});
  if (Does == Model::Copy || Does == Model::Fill)
    copy(First, Now.edit(M.Convention.IntegerResults.front()).begin());
  if (Does == Model::Acquire)
    M.Values.define(
        Now.edit(M.Convention.IntegerResults.front()),
        acquireOnChipStack(M, anySecret(First) ? 0 : Size.value_or(0)));
  Now.InterruptsMayBeOn |= Does == Model::Manage;
}

void Outside::callUnknown(const Twine &Callee) {
  M.assume(Callee + " is not analysed, and is taken to keep to the ABI");
  const Abi &Convention = M.Convention;
  const unsigned Size = Convention.PointerSize;
  for (const Slice Bytes : Convention.IntegerArguments)
    pass(Now[Bytes], Callee);
  // AArch64 passes the address of a large result in a register of its own.
  if (const Slice Bytes = Convention.ResultPointer; !Bytes.empty())
    if (const Value Result = M.read(Now, Bytes);
        !mayLeadTo(Result, M.Layout.secretBuffers()))
      lend(Result, Callee);
  for (const Register &Each : Convention.Registers) {
    const Slice Bytes = Each.Bytes;
    if (Each.Is > Register::Class::Vector ||
        Bytes.overlaps(Convention.StackPointer) ||
        overlapsAny(Convention.IntegerArguments, Bytes) ||
        !(M.Values.taintOf(Now[Bytes]).Provenance & Now.Exposed.Watched))
      continue;
    for (unsigned At = 0; At + Size <= Bytes.Size; At += Size)
      if (!overlapsAny(Convention.CalleeSaved, Bytes.part(At, Size)))
        pass(Now[Bytes.part(At, Size)], Callee, /*IsArgument=*/false);
  }
  lendStackArguments(Callee);
  lendEscaped(Callee);
  clobber(Now.publicContents() | Taint{0, Returnable});
  Now.InterruptsMayBeOn = true;
}

bool Outside::call(const Import *Callee) {
  const Model Does = Callee ? modelOf(Callee->Name) : Model::Unknown;
  if (Does == Model::ReturnThunk)
    return true;
  if (Now.isOnChipStack())
    M.giveUp("code that is not analysed may overrun the on-chip stack");
  if (Now.Seal)
    M.giveUp("code that is not analysed may read the seal key");
  if (Callee && Does != Model::Acquire && Does != Model::Release)
    if (const auto &Externs = M.Subject.notesAt(Callee->Stub).Externs;
        Externs.contains(Callee->Name)) {
      callDeclared(Externs.at(Callee->Name));
      return true;
    }

  M.handOver(Receiver::Callee, Now);
  if (Does == Model::Trace || Does == Model::ArmTrace)
    return true;
  if (Does == Model::ReturnsTwice)
    M.giveUp("'" + Callee->Name + "' may return twice");
  if (Does == Model::Unknown || Does == Model::ReturnsTwice) {
    if (Callee && Callee->Resolver)
      M.giveUp("'" + Callee->Name +
               "' is an ifunc; say where it leads with --resolve");
    callUnknown(Callee ? "'" + Callee->Name + "'"
                       : "the code called at " + M.here());
    return true;
  }
  M.assume("'" + Callee->Name +
           (Does == Model::Acquire
                ? "' gives on-chip memory that nothing else uses, or null"
            : Does == Model::Release
                ? "' only takes that memory back"
                : "' is defined elsewhere, and does what its name says"));
  if (Does != Model::NoReturn)
    callKnown(Does, Callee->Name);
  return Does != Model::NoReturn;
}

void Outside::unwind() {
  // What the callee may read is judged on the path where it returns.
  for (const Slice Register : M.Convention.IntegerArguments)
    Now.escape(M.read(Now, Register).provenance() & ~setOf(region::Caller));
  Now.escape(M.Values.taintOf(Now[M.Convention.ResultPointer]).Provenance &
             region::Stacks);
  const StackRange Arguments = stackArguments();
  forEachSlot(M, Now, Arguments, [&](StackSlot, Cells Word, bool) {
    Now.escape(M.Values.taintOf(Word).Provenance & region::Stacks);
  });
  lendStack(M, Now, Arguments, /*AreObjects=*/false);
  Cell Secret;
  M.introduce(Secret, "what the callee stores");
  Accesses.forgetPublicOutput(Secret.node());
  for (const StackRange Bytes : escapedStack())
    lendStack(M, Now, Bytes, /*AreObjects=*/true);
  // A secret in any other register has broken `call`, where it was thrown.
  for (const Slice Holder : M.secretRegisters(Now, M.Convention.CalleeSaved))
    fill(Now.edit(Holder), Cell());
  clobber(Now.publicContents());
  Now.InterruptsMayBeOn = true;
}

void Outside::systemCall() {
  M.handOver(Receiver::Callee, Now);
  // The kernel takes its arguments in other registers than a function does, and
  // keeps those that the lifter does not overwrite.
  for (const Register &Each : M.Convention.Registers)
    if (Each.Is == Register::Class::General &&
        !Each.Bytes.overlaps(M.Convention.StackPointer))
      pass(Now[Each.Bytes], "the kernel");
  lendEscaped("the kernel");
  M.Values.defineOpaque(Now.edit(M.Convention.IntegerResults.front()),
                        Now.publicContents());
}

} // namespace onsoc::verifier
