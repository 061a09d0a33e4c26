//===- Solver.cpp - Follows every path, and every call --------------------===//

#include "verifier/analysis/solver/Solver.h"
#include "verifier/analysis/domain/Join.h"
#include "verifier/analysis/solver/Activation.h"
#include "verifier/analysis/transfer/Declarations.h"
#include "verifier/analysis/transfer/Executor.h"
#include "verifier/analysis/transfer/Outside.h"
#include "verifier/analysis/transfer/StackPointer.h"
#include "verifier/loader/Layout.h"

using namespace llvm;

namespace onsoc::verifier {

static constexpr size_t MaxCallDepth = 4096;

bool Solver::shouldStop() {
  if (Exhaustion || IsSettled())
    return true;
  // One instruction makes far fewer nodes than the margin.
  const bool HasRoom = M.Values.size() < Cell::NodeLimit - (1 << 21);
  if (++M.Steps <= Options.Effort && HasRoom)
    return false;
  const StringRef Reason =
      HasRoom ? M.save("the limit of " + Twine(Options.Effort) +
                       " steps is reached; raise it with --effort")
              : "the limit on the number of values is reached";
  Exhaustion = {event::Gap{Reason}, M.site(), nullptr};
  return true;
}

Value Solver::returnAddress(const State &Now) const {
  return M.Values.read(M.returnAddressIn(Now), Now.Known);
}

bool Solver::pushFrame(const State &Now, uint64_t Start) {
  const std::optional<StackSlot> Top = M.stackPointer(Now);
  if (!Top || M.Frames.size() == MaxCallDepth) {
    M.giveUp(Top ? "calls are nested too deeply"
                 : "the stack pointer is not known at a call");
    return false;
  }
  const CallChain *Callers =
      M.Frames.empty() ? nullptr : M.Frames.back().Callers;
  // A step of the PLT is put down to the call before it.
  if (M.current() && M.site().Address == M.current()->At.Address)
    Callers = &Chains.emplace_back(CallChain{M.site(), Callers});
  Frame Entered{Start, M.current(), Callers, returnAddress(Now), *Top, {}};
  Entered.Kept.emplace_back(M.Convention.LinkRegister, M.returnAddressIn(Now));
  for (const Slice Kept : M.Convention.CalleeSaved)
    for (unsigned At = 0; At < Kept.Size; At += Word::MaxSize) {
      const Slice Part = Kept.part(At, std::min(Kept.Size - At, Word::MaxSize));
      Entered.Kept.emplace_back(Part, Now[Part]);
    }
  M.Frames.push_back(std::move(Entered));
  return true;
}

std::optional<State> Solver::runFunction(const State &Now, uint64_t Start) {
  const Step *CallSite = M.current();
  if (!pushFrame(Now, Start))
    return std::nullopt;
  if (M.Subject.fileAt(Start).Patches.AreUnknown)
    M.giveUp("how this kernel patches itself is not known; it must be for "
             "x86-64 from 6.8, or for AArch64, and have its symbols");
  std::optional<State> Returned;
  ComputedJumps Missing;
  // A jump table is found only by running the code before it.
  do {
    const FlowGraph *&Known = Graphs[Start];
    if (Known)
      Missing.insert(Known->Jumps.begin(), Known->Jumps.end());
    if (!Known || Missing.size() != Known->Jumps.size()) {
      Known = &M.Code.graph(Start, Missing, M.Target);
      M.Steps += Known->Work;
    }
    State Entry = Now;
    noteSaved(Entry, M.Frames.back().Top, M.pushedSize());
    Activation Run(*this, *Known);
    Returned = Run.run(std::move(Entry));
    Missing = Run.takeMissingJumps();
  } while (!Missing.empty() && !shouldStop());
  M.moveTo(CallSite);
  M.Frames.pop_back();
  return Returned;
}

void Solver::noteReturn(State &Now) {
  if (M.Frames.size() == 1)
    Declarations(M, Now).leave(*Checked);
}

std::optional<State> Solver::callOutside(State Now, const Import *Callee) {
  if (!Outside(M, Now).call(Callee))
    return std::nullopt;
  const Abi &Convention = M.Convention;
  if (Callee && modelOf(Callee->Name) == Model::ArmTrace) {
    Access Accesses(M, Now);
    Accesses.load(Accesses.addressIn(Now[Convention.StackPointer]),
                  Now.edit(Convention.LinkRegister));
    popStack(M, Now, Convention.PointerSize);
  }
  popStack(M, Now, M.pushedSize());
  Executor(M, Now).checkInterrupts();
  return Now;
}

std::optional<State> Solver::callOne(State Now, const Form &Target) {
  if (!Target.isExactlyIn(region::Image)) {
    if (!Target.isNumber())
      M.giveUp("the target of a call is not known");
    return callOutside(std::move(Now), nullptr);
  }
  const uint64_t Start = Target.Offset.first();
  if (const Import *Callee = M.Subject.calleeAt(Start))
    return callOutside(std::move(Now), Callee);
  if (const Section *Holder = M.Subject.sectionAt(Start);
      !M.Options.FollowsCalls && !(Holder && Holder->isPlt()))
    return callOutside(std::move(Now), nullptr);

  const Symbol *Callee = M.Subject.symbolAt(Start);
  if (!Callee || Callee->Address != M.Subject.withoutThumbBit(Start))
    return callInside(std::move(Now), Start);
  // A C library or a kernel that is linked in reports a failure with much that
  // cannot be analysed. Any other function of such a name is an ordinary one.
  if (reportsFailure(Callee->Name) && holdsRuntime(M.Subject.fileAt(Start))) {
    M.handOver(event::Handover::Receiver::Callee, Now);
    M.assume("'" + Callee->Name +
             "' is the library's own, and ends the program");
    return std::nullopt;
  }
  const Import Replacement{Callee->Name.str(), Start};
  if (is_contained({Model::Acquire, Model::Release}, modelOf(Callee->Name)))
    return callOutside(std::move(Now), &Replacement);
  if (!Callee->IsReplaceable)
    return callInside(std::move(Now), Start);

  // The linker may keep this definition, or put any other in its place.
  std::optional<State> Returned = callOutside(Now, &Replacement);
  join(M.Shared, Returned, callInside(std::move(Now), Start));
  return Returned;
}

std::optional<State> Solver::callInside(State Now, uint64_t Start) {
  const Signature *Declared = M.Subject.declarationOf(Start);
  M.record(event::Call{});
  if (Sealing.call(Now, Start)) {
    popStack(M, Now, M.pushedSize());
    Executor(M, Now).checkInterrupts();
    return Now;
  }
  if (Declared)
    Declarations(M, Now).applyArguments(*Declared);

  const RedZone Below(M, Now);
  std::optional<State> Returned = Callees.call(Now, Start);
  if (!Returned)
    return std::nullopt;
  Below.restore(*Returned);
  if (Declared)
    Declarations(M, *Returned).applyResult(*Declared);
  return Returned;
}

static void adviseResolving(Machine &M,
                            ArrayRef<std::pair<uint64_t, uint64_t>> Variables) {
  std::string Advice;
  for (const auto &[Variable, Initial] :
       std::map(Variables.begin(), Variables.end()))
    Advice += " --resolve " + M.Subject.describe(Variable) + "=" +
              M.Subject.describe(Initial);
  M.giveUp(Twine("only the first value of a function pointer is followed; ") +
           (M.Subject.Pointers != World::Open
                ? ""
                : "--closed-world follows all that the code stores there; ") +
           "if it keeps that value, add" + Advice);
}

std::optional<State> Solver::call(State Now, const Value &Target) {
  const auto Variables = std::exchange(Now.PointerVariables, {});
  // What was computed from an address in the file may be any instruction.
  if (Target.DerivedFrom &
      (setOf(region::Image) | setOf(region::Caller) | setOf(region::Distance)))
    M.claim(event::Standing::Guessed,
            "the call leads to the start of a function");
  if (Target.only())
    return callOne(std::move(Now), Target.Forms.front());
  std::optional<State> Returned;
  for (const Form &Each : Target.Forms) {
    // A function pointer that may be null is tested before it is called.
    if (Each.isNumber() && Each.Offset.asUnsigned().High == 0)
      continue;
    // Unknown code would blur what else is found, if there is no proof anyway.
    if (Each.isNumber() && Returned && !Variables.empty() &&
        M.Options.MayGuess) {
      M.handOver(event::Handover::Receiver::Callee, Now);
      adviseResolving(M, Variables);
    } else {
      join(M.Shared, Returned, callOne(Now, Each));
    }
  }
  return Returned;
}

/// Gives each member of a range of addresses in the image a form of its own.
static void enumerateTargets(const Machine &M, Value &Target) {
  constexpr uint64_t MaxTargets = 4096;
  SmallVector<Form, 1> Forms;
  for (const Form &Each : Target.Forms) {
    const Interval &Range = Each.Offset;
    if (Each.Plus != setOf(region::Image) || Each.Minus || Range.isExact() ||
        Range.steps() >= MaxTargets ||
        M.Subject.sectionAt(Range.first()) !=
            M.Subject.sectionAt(Range.last())) {
      Forms.push_back(Each);
      continue;
    }
    for (uint64_t I = 0; I <= Range.steps(); ++I)
      Forms.push_back(
          M.Layout.imagePointer(Range.first() + I * Range.stride()));
  }
  Target.Forms = std::move(Forms);
}

static const Import *importOf(const Machine &M, const Form &Target) {
  return Target.isExactlyIn(region::Image)
             ? M.Subject.calleeAt(Target.Offset.first())
             : nullptr;
}

/// Empty if it is not followed.
Targets Solver::targetsOf(const Import &Callee) {
  if (const auto To = M.Subject.ResolvedImports.find(&Callee);
      To != M.Subject.ResolvedImports.end()) {
    M.assume("'" + Callee.Name + "' leads to " + M.describe(To->second));
    return To->second;
  }
  if (!M.Options.FollowsCalls)
    return {};
  if (Callee.Resolver)
    return M.Options.Finder && modelOf(Callee.Name) == Model::Unknown
               ? M.Options.Finder->returnedBy(Callee.Resolver, M.Target)
                     .value_or(Targets())
               : Targets();
  const ArrayRef<uint64_t> Defined = M.Subject.definitionsOf(Callee);
  if (!Defined.empty())
    M.assume("what another of the files defines is the one that is linked");
  return Targets(Defined);
}

void Solver::addTargets(const Form &Target, SmallVectorImpl<Form> &Into) {
  // An import may lead to another file's ifunc, and that to an import.
  constexpr unsigned MaxHops = 4;
  SmallVector<std::pair<Form, unsigned>> Pending = {{Target, 0}};
  while (!Pending.empty()) {
    const auto [Next, Hops] = Pending.pop_back_val();
    const Import *Callee = Hops < MaxHops ? importOf(M, Next) : nullptr;
    const Targets Further = Callee ? targetsOf(*Callee) : Targets();
    if (Further.empty())
      Into.push_back(Next);
    for (const uint64_t Each : reverse(Further))
      Pending.emplace_back(M.Layout.imagePointer(Each), Hops + 1);
  }
}

Value Solver::resolveTarget(State &Now, Cells Word) {
  const Taint From = M.Values.taintOf(Word);
  if (From.Secret)
    M.record(event::SecretChoice{From.Secret}, Now);
  Value Target = M.Shared.readAddress(Word, Now.Known);
  Now.Exposed.show(Target.DerivedFrom, Exposure::AllBits);
  enumerateTargets(M, Target);
  const Form *Only = Target.only();
  if (const Import *Callee = Only ? importOf(M, *Only) : nullptr)
    if (auto Through =
            M.Target.findRegister(indirectThunkRegister(Callee->Name));
        Through && Through->Size == Word.size() &&
        !M.Subject.ResolvedImports.count(Callee) &&
        Word.data() != Now[*Through].data())
      return resolveTarget(Now, Now[*Through]);
  for (const Form &Each : std::exchange(Target.Forms, {}))
    addTargets(Each, Target.Forms);
  return Target;
}

std::optional<State> Solver::solve(uint64_t Start, const Signature &Declared) {
  Checked = &Declared;
  M.Start = M.Code.positionOf(Start);
  State Entry;
  Declarations(M, Entry).enter(Declared);
  Executor(M, Entry).checkInterrupts();
  return runFunction(Entry, Start);
}

} // namespace onsoc::verifier
