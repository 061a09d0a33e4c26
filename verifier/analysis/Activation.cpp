//===- Activation.cpp - One run of one function ---------------------------===//

#include "verifier/analysis/Activation.h"
#include "verifier/analysis/Join.h"

using namespace llvm;

namespace onsoc::verifier {

// A loop is followed round by round, which keeps its counters and pointers
// exact, for so many rounds or steps: more if its length is fixed than if it is
// merely small. Once the whole analysis has become costly, none is.
static constexpr unsigned FixedRounds = 4096, SmallRounds = 130;
static constexpr uint64_t FixedSteps = 50'000, SmallSteps = 10'000;
static constexpr uint64_t StepsWhileUnrolling = 2'000'000;
static constexpr size_t MaxPredicatedPaths = 8;

std::optional<State> Activation::run(State Entry) {
  if (Graph.Blocks.empty()) {
    if (!Outer.shouldStop())
      Ctx.giveUp("a function has more than " +
                 Twine(FlowGraph::MaxInstructions) + " instructions");
    return std::nullopt;
  }
  Pending.front() = std::make_unique<State>(std::move(Entry));
  runBlocks(0, Graph.Blocks.size());
  return std::move(Returned);
}

void Activation::runBlocks(unsigned Begin, unsigned End) {
  for (unsigned Index = Begin; Index < End; ++Index) {
    if (const unsigned LoopEnd = Graph.Blocks[Index].LoopEnd) {
      runLoop(Index);
      Index = LoopEnd - 1;
    } else if (std::unique_ptr<State> Now = std::move(Pending[Index])) {
      runBlock(Index, std::move(*Now));
    }
  }
}

bool Activation::shouldUnroll(const Round &Last, unsigned Rounds,
                              uint64_t Spent) const {
  if (!Outer.mayUnroll() || Ctx.Result.Steps > StepsWhileUnrolling)
    return false;
  if (!Last.Left)
    return Rounds < FixedRounds && Spent < FixedSteps;
  return Last.IsNarrow && Rounds < SmallRounds && Spent < SmallSteps;
}

void Activation::runLoop(unsigned Head) {
  const unsigned End = Graph.Blocks[Head].LoopEnd;
  const uint64_t StepsBefore = Ctx.Result.Steps;
  // Once widening has begun, this stands for the start of every round so far.
  std::optional<State> Invariant;
  if (Pending[Head])
    Invariant = *Pending[Head];
  const int32_t Meeting = Outer.newMeeting();
  unsigned Widenings = 0;

  for (unsigned Rounds = 1;; ++Rounds) {
    Round This{Head, End};
    Loops.push_back(&This);
    if (std::unique_ptr<State> Now = std::move(Pending[Head]))
      runBlock(Head, std::move(*Now));
    runBlocks(Head + 1, End);
    Loops.pop_back();
    if (!Pending[Head])
      return;

    State &Next = *Pending[Head];
    if (!Widenings && (Rounds == 1 || !Invariant) &&
        shouldUnroll(This, Rounds, Ctx.Result.Steps - StepsBefore)) {
      Invariant.reset();
      continue;
    }
    if (!Invariant) {
      Invariant = Next;
      continue;
    }
    if (!Joiner(Ctx, Meeting, ++Widenings, This.Limits)
             .join(*Invariant, Next)) {
      Pending[Head].reset();
      return;
    }
    Next = *Invariant;
  }
}

void Activation::noteTest(const Choice &Outcomes) {
  const Effect *Final = Current->Items.back().Does->last();
  for (Round *Loop : Loops) {
    const bool MayLeave = (Final && Final->Does == Op::Return) ||
                          !all_of(Current->Successors, [&](unsigned Next) {
                            return Loop->holds(Next);
                          });
    if (!MayLeave)
      continue;
    Loop->IsNarrow &= !Outcomes.isOpen() || Outcomes.IsNarrow;
    for (const uint64_t Limit : Outcomes.Limits)
      if (Loop->Limits.size() < 16 && !is_contained(Loop->Limits, Limit))
        Loop->Limits.push_back(Limit);
  }
}

void Activation::flowTo(Position Target, State Now) {
  const unsigned Index = *Graph.indexOf(Target);
  // Copying and joining states is work too, and takes memory.
  Ctx.Result.Steps += 4 + Now.Written.Pages.size() / 8;
  for (Round *Loop : Loops)
    Loop->Left |= !Loop->holds(Index);
  if (Pending[Index])
    Joiner(Ctx).join(*Pending[Index], Now);
  else
    Pending[Index] = std::make_unique<State>(std::move(Now));
}

void Activation::finish(State Now) {
  for (Round *Loop : Loops)
    Loop->Left = true;
  Outer.noteReturn(Now);
  Outer.include(Returned, std::move(Now));
}

void Activation::tailCall(State Now, const Value &Target) {
  const Value Next = Outer.returnAddress(Now);
  const bool ReturnsToCaller = Next == Ctx.Frames.back().ReturnAddress;
  std::optional<State> After = Outer.call(std::move(Now), Target);
  if (After && ReturnsToCaller)
    finish(std::move(*After));
  else if (After)
    Ctx.giveUp("a tail call would not return to the caller");
}

bool Activation::isReturn(const State &Now, const Value &Target) const {
  const Frame &Own = Ctx.Frames.back();
  if (Target.Forms != Own.ReturnAddress.Forms || Target.isNumber())
    return false;
  // A recursive function can also jump to the instruction after its own call.
  const std::optional<StackSlot> Top = Ctx.stackPointer(Now);
  return Ctx.Frames.size() == 1 ||
         (Top && Top->Region == Own.Top.Region &&
          Top->Offset >= Own.Top.Offset + pushedSize(Ctx.Convention));
}

/// A pointer that came from outside is another function's, but one that was
/// computed from this file's addresses may be to any instruction here.
bool Activation::isTailCall(const State &Now, const Value &Target) const {
  const Frame &Own = Ctx.Frames.back();
  if (const Form *Only = Target.only();
      Only && Only->isExactlyIn(region::Image))
    return leavesFunction(Ctx, Own.Start, Only->Offset.first());
  return !(Target.DerivedFrom &
           (setOf(region::Image) | setOf(region::Caller))) &&
         any_of(Target.Forms, std::mem_fn(&Form::isNumber)) &&
         Ctx.current()->last()->Does == Op::Jump &&
         Outer.returnAddress(Now) == Own.ReturnAddress;
}

void Activation::loseTrack(State Now) {
  if (Ctx.current()->last()->Does != Op::Return) {
    Ctx.reportSecretRegisters(Rule::Call, Now);
    Ctx.giveUp("the target of a jump is not known");
    return;
  }
  // It most likely does return, and there may be more to find after that.
  Ctx.giveUp("the return address may have been changed");
  const StackSlot Top = Ctx.Frames.back().Top;
  const Slice Register = Ctx.Convention.StackPointer;
  Ctx.Values.define(
      Now.edit(Register),
      Form(Top.Region,
           Interval::exactly(Top.Offset + pushedSize(Ctx.Convention),
                             Register.Size)));
  Now.TopStack = Top.Region;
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
  const std::pair Edge(Ctx.current()->At, Ctx.positionOf(To.Offset.first()));
  if (IsComputed && !Graph.Jumps.count(Edge))
    Missing.insert(Edge);
  else
    flowTo(Edge.second, std::move(Now));
}

Value Activation::targetOf(State &Now, const Effect &Does) {
  CellBuffer Word(Ctx.Convention.PointerSize);
  Ctx.fetch(Now, Does.A, Word);
  return Outer.resolveTarget(Now, Word);
}

bool Activation::jump(State &Now, const Effect &Does) {
  // A thunk stands for a computed jump.
  const bool IsComputed =
      Does.Does != Op::Jump || Does.A.Is != Operand::Kind::Address ||
      leavesFunction(Ctx, Ctx.Frames.back().Start, Does.A.Value);
  if (!Does.B) {
    const Value Target = targetOf(Now, Does);
    transfer(std::move(Now), Target, IsComputed);
    return false;
  }

  Choice Outcomes = Conditions(Ctx).testNotZero(Now, Now[Does.B.Bytes]);
  noteTest(Outcomes);
  if (Outcomes.Secret)
    Ctx.report(Rule::Branch, Now, Outcomes.Secret);
  if (Does.Cond == Condition::Equal)
    std::swap(Outcomes.IfTrue, Outcomes.IfFalse);
  if (Outcomes.IfTrue) {
    State Taken = Now;
    Taken.adopt(std::move(*Outcomes.IfTrue));
    const Value Target = targetOf(Taken, Does);
    transfer(std::move(Taken), Target, IsComputed);
  }
  if (Outcomes.IfFalse)
    Now.adopt(std::move(*Outcomes.IfFalse));
  return Outcomes.IfFalse.has_value();
}

bool Activation::call(State &Now, const Effect &Does) {
  const Step &Site = *Ctx.current();
  const Value Target = targetOf(Now, Does);
  if (const std::optional<Position> Pad = landingPadOf(Ctx, Site)) {
    State Thrown = Now;
    Outer.Edges.unwind(Thrown);
    Outer.popReturnAddress(Thrown);
    flowTo(*Pad, std::move(Thrown));
  }
  std::optional<State> After = Outer.call(std::move(Now), Target);
  Outer.Accesses.MayReadJumpTable = Current->Dispatches;
  if (!After)
    return false;
  Now = std::move(*After);

  // A compiler puts nothing after a call that does not return.
  const Symbol *Caller = Ctx.File.symbolAt(Site.At.Address);
  if (!Caller ||
      !Ctx.File.endsAt(*Caller, Site.At.Address + Site.Lifted.Size) ||
      Ctx.LastCallWasAnalysed)
    return true;
  Ctx.assume("the call that ends '" + Caller->Name + "' does not return");
  return false;
}

bool Activation::runInstruction(const Block::Item &Item, State &Now) {
  Outer.Instructions->run(Now, Item);
  const Effect *Final = Item.Does->last();
  if (!Final || Final->Does < Op::Jump)
    return true;
  if (Final->Does == Op::Call)
    return call(Now, *Final);
  if (Final->Does != Op::Trap)
    return jump(Now, *Final);
  Ctx.reportSecretRegisters(Rule::Call, Now);
  return false;
}

void Activation::runPredicated(const Block::Item &Item, State Now,
                               Paths &Into) {
  const Instruction &Lifted = Item.Does->Lifted;
  Choice Outcomes = Conditions(Ctx).test(Now, Lifted.Predicate);
  noteTest(Outcomes);
  if (Outcomes.Secret) {
    if (all_of(Lifted.Effects, [&](const Effect &Each) {
          return Each.Does <= Op::Select &&
                 !Each.Dst.overlaps(Ctx.Convention.StackPointer);
        })) {
      Outer.Instructions->runSecretly(Now, Item, Outcomes.Secret);
      Into.push_back(std::move(Now));
      return;
    }
    Ctx.report(Rule::Branch, Now, Outcomes.Secret);
  }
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
  if (Here.Lifted.Is == Instruction::Status::Lifted && !Here.IsUnresolved)
    return true;
  if (!Ctx.File.isCode(Here.At.Address))
    Ctx.giveUp("execution leaves the file's code");
  else if (Here.IsUnresolved)
    Ctx.giveUp("the instruction is changed by a relocation or a patch that is "
               "not understood");
  else if (Here.Lifted.Is == Instruction::Status::Undecodable)
    Ctx.giveUp("the bytes are not an instruction");
  else
    Ctx.giveUp("the instruction is not supported");
  return false;
}

void Activation::list(const State &Now) {
  std::vector<Slice> &Listed = Ctx.Result.Listing[Ctx.current()->At];
  for (const Slice Bytes : Ctx.secretRegisters(Now))
    if (!is_contained(Listed, Bytes))
      Listed.push_back(Bytes);
}

void Activation::runBlock(unsigned Index, State Now) {
  Current = &Graph.Blocks[Index];
  Outer.Accesses.MayReadJumpTable = Current->Dispatches;
  for (const Position Detour : Current->Detours)
    flowTo(Detour, Now);

  // The paths through a run of predicated instructions stay apart until its
  // end, because the predicates are related.
  Paths Live;
  Live.push_back(std::move(Now));
  auto Merge = [&] {
    for (; Live.size() > 1; Live.pop_back())
      Joiner(Ctx).join(Live.front(), Live.back());
  };
  for (const Block::Item &Item : Current->Items) {
    const Step &Here = *Item.Does;
    if (Here.Lifted.Size || Ctx.File.isCode(Here.At.Address) || !Ctx.current())
      Ctx.moveTo(&Here);
    if (Outer.shouldStop() || !isUnderstood(Here))
      return;
    const bool IsPredicated = Here.Lifted.Predicate != Condition::Always;
    if (!IsPredicated || Live.size() >= MaxPredicatedPaths)
      Merge();
    for (State &Each : Live) {
      if (Ctx.Options.Listing)
        list(Each);
      for (const auto &[Address, Says] :
           make_range(Ctx.Subject.Notes.Marks.equal_range(Here.At.Address)))
        Outer.Edges.applyMark(Each, Says);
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
    Ctx.giveUp("a call that should not return does");
}

} // namespace onsoc::verifier
