//===- Activation.cpp - One run of one function ---------------------------===//

#include "verifier/analysis/solver/Activation.h"
#include "verifier/analysis/domain/Join.h"
#include "verifier/analysis/solver/StatePrinter.h"
#include "verifier/analysis/transfer/Declarations.h"
#include "verifier/analysis/transfer/Executor.h"
#include "verifier/analysis/transfer/Outside.h"
#include "verifier/analysis/transfer/StackPointer.h"

using namespace llvm;

namespace onsoc::verifier {

using Receiver = event::Handover::Receiver;

static constexpr size_t MaxPredicatedPaths = 8;

std::optional<State> Activation::run(State Entry) {
  if (Graph.Blocks.empty()) {
    M.giveUp("a function has more than " + Twine(FlowGraph::MaxInstructions) +
             " instructions, or its loops are nested too deeply");
    return std::nullopt;
  }
  Pending.front() = std::make_unique<State>(std::move(Entry));
  runBlocks(0, Graph.Blocks.size());
  return std::move(Returned);
}

void Activation::finish(State Now) {
  Outer.noteReturn(Now);
  flowTo(Exit, std::move(Now));
}

void Activation::tailCall(State Now, const Value &Target) {
  const Value Next = Outer.returnAddress(Now);
  const bool ReturnsToCaller = Next == M.Frames.back().ReturnAddress;
  std::optional<State> After = Outer.call(std::move(Now), Target);
  if (After && ReturnsToCaller)
    finish(std::move(*After));
  else if (After)
    M.giveUp("a tail call would not return to the caller");
}

bool Activation::isReturn(const State &Now, const Value &Target) const {
  const Frame &Own = M.Frames.back();
  if (Target.Forms != Own.ReturnAddress.Forms || Target.isNumber())
    return false;
  // A recursive function can also jump to the instruction after its own call.
  const std::optional<StackSlot> Top = M.stackPointer(Now);
  return M.Frames.size() == 1 ||
         (Top && Top->Region == Own.Top.Region &&
          Top->Offset >= Own.Top.Offset + M.pushedSize());
}

/// A pointer that came from outside is another function's, but one that was
/// computed from this file's addresses may be to any instruction here.
bool Activation::isTailCall(const State &Now, const Value &Target) const {
  const Frame &Own = M.Frames.back();
  if (const Form *Only = Target.only();
      Only && Only->isExactlyIn(region::Image))
    return M.Code.leavesFunction(Own.Start, Only->Offset.first());
  return !(Target.DerivedFrom & (setOf(region::Image) | setOf(region::Caller) |
                                 setOf(region::Distance))) &&
         any_of(Target.Forms, std::mem_fn(&Form::isNumber)) &&
         M.current()->last()->Does == Op::Jump &&
         Outer.returnAddress(Now) == Own.ReturnAddress;
}

void Activation::loseTrack(State Now) {
  if (M.current()->last()->Does != Op::Return) {
    M.handOver(Receiver::Callee, Now);
    M.giveUp("the target of a jump is not known");
    return;
  }
  // It most likely does return, and there may be more to find after that.
  M.giveUp("the return address may have been changed");
  const StackSlot Top = M.Frames.back().Top;
  const Slice Register = M.Convention.StackPointer;
  M.Values.define(
      Now.edit(Register),
      Form(Top.Region,
           Interval::exactly(Top.Offset + M.pushedSize(), Register.Size)));
  settleStackPointer(M, Now, Op::Copy, Now[Register], {});
  finish(std::move(Now));
}

void Activation::transfer(State Now, const Value &Target, bool IsComputed) {
  if (IsComputed && isReturn(Now, Target))
    return finish(std::move(Now));
  if (isTailCall(Now, Target))
    return tailCall(std::move(Now), Target);
  if (!Target.only()) {
    std::set<uint64_t> Seen;
    for (const Form &Each : Target.Forms)
      if (!Each.isExactlyIn(region::Image) ||
          Seen.insert(Each.Offset.first()).second)
        transfer(Now, Value(Each, Target.DerivedFrom), IsComputed);
    return;
  }

  const Form &To = Target.Forms.front();
  if (!To.isExactlyIn(region::Image))
    return loseTrack(std::move(Now));
  const std::pair Edge(M.current()->At, M.Code.positionOf(To.Offset.first()));
  if (IsComputed && !Graph.Jumps.count(Edge))
    Missing.insert(Edge);
  else
    flowTo(Edge.second, std::move(Now));
}

Value Activation::targetOf(State &Now, const Effect &Does) {
  CellBuffer Word(M.Convention.PointerSize);
  M.fetch(Now, Does.A, Word);
  return Outer.resolveTarget(Now, Word);
}

/// What passes a check computes the same whatever the addresses are, however
/// often it is repeated. The path to the trap may have counted the passes, so
/// it pays for them all.
void Activation::chargeTrap(const Exposure &Before, Choice &Outcomes) const {
  const Step &Branch = *Current->Items.back().Does;
  const auto *Trap =
      find_if(Current->Successors, [&](unsigned Next) { return traps(Next); });
  if (M.current() != &Branch || Trap == Current->Successors.end() ||
      !Outcomes.isOpen() || Outcomes.IfTrue->Exposed == Before)
    return;
  const bool FallsIntoTrap =
      Graph.Blocks[*Trap].Items.front().Does->At.Address ==
      Branch.At.Address + Branch.Lifted.Size;
  Exposure &Fails =
      (FallsIntoTrap ? Outcomes.IfFalse : Outcomes.IfTrue)->Exposed;
  Exposure &Passes =
      (FallsIntoTrap ? Outcomes.IfTrue : Outcomes.IfFalse)->Exposed;
  Fails.showDistance(Fails.Counted, Exposure::AllBits);
  Passes.refund(Before);
}

bool Activation::jump(State &Now, const Effect &Does) {
  // A thunk stands for a computed jump.
  const bool IsComputed =
      Does.Does != Op::Jump || Does.A.Is != Operand::Kind::Address ||
      M.Code.leavesFunction(M.Frames.back().Start, Does.A.Value);
  if (!Does.B) {
    const Value Target = targetOf(Now, Does);
    transfer(std::move(Now), Target, IsComputed);
    return false;
  }

  const bool ByFlags = Does.B.Bytes == M.Convention.Flags;
  Choice Outcomes = ByFlags ? testFlags(M, Now, Does.Cond)
                            : testNotZero(M, Now, Now[Does.B.Bytes]);
  noteTest(Outcomes);
  if (Outcomes.Secret)
    M.record(event::SecretChoice{Outcomes.Secret}, Now);
  if (!ByFlags && Does.Cond == Condition::Equal)
    std::swap(Outcomes.IfTrue, Outcomes.IfFalse);
  chargeTrap(Now.Exposed, Outcomes);
  if (Outcomes.IfTrue) {
    State Taken = Outcomes.IfFalse ? Now : std::exchange(Now, {});
    Taken.adopt(std::move(*Outcomes.IfTrue));
    const Value Target = targetOf(Taken, Does);
    transfer(std::move(Taken), Target, IsComputed);
  }
  if (Outcomes.IfFalse)
    Now.adopt(std::move(*Outcomes.IfFalse));
  return Outcomes.IfFalse.has_value();
}

bool Activation::call(State &Now, const Effect &Does) {
  const Step &Site = *M.current();
  const Value Target = targetOf(Now, Does);
  const std::optional<Position> Pad = M.Code.landingPadOf(Site);
  if (Pad) {
    State Thrown = Now;
    Outside(M, Thrown).unwind();
    popStack(M, Thrown, M.pushedSize());
    flowTo(*Pad, std::move(Thrown));
  }
  std::optional<State> After = Outer.call(std::move(Now), Target);
  // The landing pad got the memory as it was before the call.
  if (Pad && M.HasLeftSecretForCaller)
    M.giveUp("a secret that was stored may be read by an exception's handler");
  M.MayReadJumpTable = Current->Dispatches;
  if (!After)
    return false;
  Now = std::move(*After);

  // A compiler puts nothing after a call that does not return.
  const Symbol *Caller = M.Subject.symbolAt(Site.At.Address);
  if (!Caller ||
      !M.Subject.fileAt(Site.At.Address)
           .endsAt(*Caller, Site.At.Address + Site.Lifted.Size) ||
      all_of(Target.Forms, [&](const Form &Each) {
        const Section *Holder = M.Subject.sectionAt(Each.Offset.first());
        return Each.isExactlyIn(region::Image) && Holder && !Holder->isPlt();
      }))
    return true;
  M.claim(event::Standing::Conventional,
          "the call that ends '" + Caller->Name + "' does not return");
  return false;
}

bool Activation::runInstruction(const Block::Item &Item, State &Now) {
  Executor(M, Now).run(Item);
  const Effect *Final = Item.Does->last();
  if (!Final || Final->Does < Op::Jump)
    return true;
  if (Final->Does == Op::Call)
    return call(Now, *Final);
  if (Final->Does != Op::Trap)
    return jump(Now, *Final);
  M.handOver(Receiver::Callee, Now);
  return false;
}

void Activation::runPredicated(const Block::Item &Item, State Now,
                               Paths &Into) {
  const Instruction &Lifted = Item.Does->Lifted;
  Choice Outcomes = testFlags(M, Now, Lifted.Predicate);
  noteTest(Outcomes);
  if (Outcomes.Secret) {
    if (all_of(Lifted.Effects, [&](const Effect &Each) {
          return Each.Does <= Op::Select &&
                 !Each.Dst.overlaps(M.Convention.StackPointer);
        })) {
      Executor(M, Now).runSecretly(Item, Outcomes.Secret);
      Into.push_back(std::move(Now));
      return;
    }
    M.record(event::SecretChoice{Outcomes.Secret}, Now);
  }
  chargeTrap(Now.Exposed, Outcomes);
  if (Outcomes.isOpen()) {
    Into.push_back(Now);
    Into.back().adopt(std::move(*Outcomes.IfFalse));
  } else if (!Outcomes.IfTrue) {
    if (Outcomes.IfFalse)
      Into.push_back(std::move(Now));
    return;
  }
  Now.adopt(std::move(*Outcomes.IfTrue));
  if (runInstruction(Item, Now))
    Into.push_back(std::move(Now));
}

bool Activation::isUnderstood(const Step &Here) {
  if (Here.isUnderstood())
    return true;
  if (!M.Subject.isCode(Here.At.Address))
    M.giveUp("execution leaves the file's code");
  else if (Here.IsUnresolved)
    M.giveUp("the instruction is changed by a relocation or a patch that is "
             "not understood");
  else if (Here.Lifted.Is == Instruction::Status::Undecodable)
    M.giveUp("the bytes are not an instruction");
  else
    M.giveUp("the instruction is not supported");
  return false;
}

void Activation::takeSnapshot(const State &Now) {
  using Snapshots = SolverOptions::Snapshots;
  if (Outer.Options.Takes == Snapshots::None)
    return;
  const StringRef Text = Outer.Options.Takes == Snapshots::States
                             ? M.save(printState(M, Now))
                             : "";
  M.Events.add({event::Snapshot{Text}, M.current()->At, nullptr,
                M.secretRegisters(Now)});
}

void Activation::runBlock(unsigned Index, State Now) {
  Current = &Graph.Blocks[Index];
  M.MayReadJumpTable = Current->Dispatches;
  for (const Position Detour : Current->Detours)
    flowTo(Detour, Now);

  // The paths through a run of predicated instructions stay apart until its
  // end, because the predicates are related.
  Paths Live;
  Live.push_back(std::move(Now));
  auto Merge = [&] {
    for (; Live.size() > 1; Live.pop_back())
      join(M.Shared, Live.front(), Live.back());
  };
  for (const Block::Item &Item : Current->Items) {
    const Step &Here = *Item.Does;
    if (Here.Lifted.Size || M.Subject.isCode(Here.At.Address) || !M.current())
      M.moveTo(&Here);
    if (Outer.shouldStop() || !isUnderstood(Here))
      return;
    const bool IsPredicated = Here.Lifted.Predicate != Condition::Always;
    if (!IsPredicated || Live.size() >= MaxPredicatedPaths)
      Merge();
    for (State &Each : Live) {
      takeSnapshot(Each);
      if (!Item.IsMarked)
        continue;
      for (const auto &[Address, Says] :
           make_range(M.Subject.notesAt(Here.At.Address)
                          .Marks.equal_range(Here.At.Address)))
        Declarations(M, Each).applyMark(Says);
    }

    if (IsPredicated) {
      for (State &Each : std::exchange(Live, {}))
        runPredicated(Item, std::move(Each), Live);
    } else if (!runInstruction(Item, Live.front())) {
      return;
    }
    if (Live.empty())
      return;
  }
  Merge();
  if (Current->Next)
    flowTo(*Current->Next, std::move(Live.front()));
  else
    M.giveUp("a call that should not return does");
}

} // namespace onsoc::verifier
