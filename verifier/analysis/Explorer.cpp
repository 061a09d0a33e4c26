//===- Explorer.cpp - Follows every path, and every call ------------------===//

#include "verifier/analysis/Explorer.h"
#include "verifier/analysis/Activation.h"
#include "verifier/analysis/Join.h"

using namespace llvm;

namespace onsoc::verifier {

static constexpr size_t MaxCallDepth = 256;
/// How often a function may be entered from itself before its recursion is
/// solved in general.
static constexpr int MaxUnfolding = 3;

bool Explorer::shouldStop() {
  if (Exhausted || (!IsThorough && Ctx.Result.hasProblems()))
    return true;
  // One instruction makes far fewer nodes than the margin.
  const bool HasRoom = Ctx.Values.size() < Cell::NodeLimit - (1 << 21);
  if (++Ctx.Result.Steps <= Ctx.Options.Effort && HasRoom)
    return false;
  Exhausted = IsThorough;
  Ctx.giveUp(HasRoom ? "the limit of " + std::to_string(Ctx.Options.Effort) +
                           " steps is reached; raise it with --effort"
                     : "the limit on the number of values is reached");
  return true;
}

Value Explorer::returnAddress(const State &Now) const {
  const Abi &Convention = Ctx.Convention;
  if (!Convention.LinkRegister.empty())
    return Ctx.read(Now, Convention.LinkRegister);
  CellBuffer Pushed(Convention.PointerSize);
  if (const std::optional<StackSlot> Top = Ctx.stackPointer(Now))
    Now.Written.read(Top->Region, Top->Offset, Pushed);
  return Ctx.Values.read(Pushed, Now.Known);
}

static void pop(Context &Ctx, State &Now, unsigned Size) {
  const Slice Register = Ctx.Convention.StackPointer;
  Arithmetic(Ctx).perform(
      Now, {Op::Add, Register, Register, Operand::constant(Size), {}});
}

void Explorer::popReturnAddress(State &Now) {
  pop(Ctx, Now, pushedSize(Ctx.Convention));
}

bool Explorer::pushFrame(const State &Now, uint64_t Start) {
  const std::optional<StackSlot> Top = Ctx.stackPointer(Now);
  if (!Top || Ctx.Frames.size() == MaxCallDepth) {
    Ctx.giveUp(Top ? "calls are nested too deeply"
                   : "the stack pointer is not known at a call");
    return false;
  }
  Frame Entered{Start, Ctx.current(), returnAddress(Now), *Top, {}, {}};
  const Abi &Convention = Ctx.Convention;
  for (const Slice Kept : Convention.CalleeSaved)
    Entered.Unsaved.emplace_back(Kept, Now[Kept]);
  if (Convention.LinkRegister.empty())
    Entered.Saved.push_back({Top->Region, Top->Offset, Convention.PointerSize});
  else
    Entered.Unsaved.emplace_back(Convention.LinkRegister,
                                 Now[Convention.LinkRegister]);
  Ctx.Frames.push_back(std::move(Entered));
  return true;
}

std::optional<State> Explorer::runFunction(const State &Now, uint64_t Start) {
  const Step *CallSite = Ctx.current();
  if (!pushFrame(Now, Start))
    return std::nullopt;
  std::optional<State> Returned;
  ComputedJumps Missing;
  // A jump table is found only by running the code before it.
  do {
    std::shared_ptr<const FlowGraph> &Known = Graphs[Start];
    if (Known)
      Missing.insert(Known->Jumps.begin(), Known->Jumps.end());
    if (!Known || Known->Blocks.empty() ||
        Missing.size() != Known->Jumps.size())
      Known = std::make_shared<FlowGraph>(Ctx, Start, std::move(Missing));
    const std::shared_ptr<const FlowGraph> Graph = Known;
    Activation Run(*this, *Graph);
    Returned = Run.run(Now);
    Missing = Run.takeMissingJumps();
  } while (!Missing.empty() && !shouldStop());
  Ctx.moveTo(CallSite);
  Ctx.Frames.pop_back();
  return Returned;
}

void Explorer::noteReturn(const State &Now) {
  if (Ctx.Frames.size() > 1)
    return;
  Edges.leave(Now, *Checked);
  const std::optional<StackSlot> Top = Ctx.stackPointer(Now);
  if (!Top || Top->Region != region::Stack || Top->Offset != 0)
    Ctx.giveUp("the stack pointer is not restored on return");
}

std::optional<State> Explorer::callOutside(State Now, const Import *Callee) {
  Ctx.LastCallWasAnalysed = false;
  if (!Edges.callOutside(Now, Callee))
    return std::nullopt;
  const Abi &Convention = Ctx.Convention;
  if (Callee && modelOf(Callee->Name) == Model::ArmTrace) {
    Accesses.load(Now, Accesses.addressIn(Now, Now[Convention.StackPointer]),
                  Now.edit(Convention.LinkRegister));
    pop(Ctx, Now, Convention.PointerSize);
  }
  popReturnAddress(Now);
  Instructions->checkInterrupts(Now);
  return Now;
}

void Explorer::include(std::optional<State> &Into, std::optional<State> Other) {
  if (Into && Other)
    Joiner(Ctx).join(*Into, *Other);
  else if (Other)
    Into = std::move(Other);
}

std::optional<State> Explorer::callOne(State Now, const Form &Target) {
  if (!Target.isExactlyIn(region::Image)) {
    if (!Target.isNumber())
      Ctx.giveUp("the target of a call is not known");
    return callOutside(std::move(Now), nullptr);
  }
  const uint64_t Start = Target.Offset.first();
  if (const Import *Callee = Ctx.File.importAt(Start))
    return callOutside(std::move(Now), Callee);

  const Symbol *Callee = Ctx.File.symbolAt(Start);
  // A C library that is linked in reports a failure with much that is unknown.
  if (Callee && Callee->Address == Ctx.File.withoutThumbBit(Start) &&
      reportsFailure(Callee->Name)) {
    Ctx.reportSecretRegisters(Rule::Call, Now);
    return std::nullopt;
  }
  if (!Callee || !Callee->IsReplaceable ||
      Callee->Address != Ctx.File.withoutThumbBit(Start))
    return callInside(std::move(Now), Start);

  // The linker may keep this definition, or put any other in its place.
  const Import Replacement{Callee->Name.str()};
  std::optional<State> Returned = callOutside(Now, &Replacement);
  include(Returned, callInside(std::move(Now), Start));
  return Returned;
}

std::optional<State> Explorer::callInside(State Now, uint64_t Start) {
  const auto &Functions = Ctx.Subject.Notes.Functions;
  const auto Declared = Functions.find(Start);
  Ctx.Result.CallSites.insert(Ctx.site().Address);
  if (Declared != Functions.end())
    Edges.applyArguments(Now, Declared->second);

  std::optional<State> Returned;
  if (auto Solving = Recursions.find(Start); Solving != Recursions.end())
    Returned = recurse(Now, *Solving->second);
  else if (count_if(Ctx.Frames, [&](const Frame &Each) {
             return Each.Start == Start;
           }) >= MaxUnfolding)
    Returned = solveRecursion(Now, Start);
  else
    Returned = runFunction(Now, Start);
  if (!Returned)
    return std::nullopt;

  const Section *Holder = Ctx.File.sectionAt(Start);
  Ctx.LastCallWasAnalysed |= !Holder || !Holder->isPlt();
  if (const std::optional<StackSlot> Top = Ctx.stackPointer(*Returned))
    Returned->Written.discardBelow(Top->Region, Top->Offset);
  if (Declared != Functions.end())
    Edges.applyResult(*Returned, Declared->second);
  return Returned;
}

static void adviseResolving(Context &Ctx,
                            const std::map<uint64_t, uint64_t> &Variables) {
  std::string Advice;
  for (const auto [Variable, Initial] : Variables)
    Advice += " --resolve " + Ctx.File.describe(Variable) + "=" +
              Ctx.File.describe(Initial);
  Ctx.giveUp("only the first value of a function pointer is followed; if it "
             "keeps that, add" +
             Advice);
}

std::optional<State> Explorer::call(State Now, const Value &Target) {
  const auto Variables = std::exchange(Ctx.VariablePointers, {});
  if (Target.only())
    return callOne(std::move(Now), Target.Forms.front());
  std::optional<State> Returned;
  for (const Form &Each : Target.Forms) {
    // A function pointer that may be null is tested before it is called.
    if (Each.isNumber() && Each.Offset.asUnsigned().High == 0)
      continue;
    // With no proof to be had, unknown code would only blur what else is found.
    const bool IsLaterValue = Each.isNumber() && Returned && !Variables.empty();
    std::optional<State> After;
    if (IsLaterValue && Ctx.Result.hasProblems())
      Ctx.reportSecretRegisters(Rule::Call, Now);
    else
      After = callOne(Now, Each);
    if (IsLaterValue && Ctx.Result.hasProblems())
      adviseResolving(Ctx, Variables);
    else
      include(Returned, std::move(After));
  }
  return Returned;
}

Value Explorer::resolveTarget(State &Now, Cells Word) {
  if (const NodeId Secret = Ctx.Values.inputsOf(Word).Secret)
    Ctx.report(Rule::Branch, Now, Secret);
  Value Target = Ctx.Layout.withAddresses(Ctx.Values.read(Word, Now.Known));
  if (!Ctx.File.Imports.empty())
    for (Form &Each : Target.Forms) {
      const Import *Callee = Each.isExactlyIn(region::Image)
                                 ? Ctx.File.importAt(Each.Offset.first())
                                 : nullptr;
      if (!Callee)
        continue;
      if (auto To = Ctx.Subject.ResolvedImports.find(Callee);
          To != Ctx.Subject.ResolvedImports.end()) {
        Ctx.assume("'" + Callee->Name + "' leads to " +
                   Ctx.File.describe(To->second));
        Each = Ctx.Layout.imagePointer(To->second);
      } else if (auto Through = Ctx.Target.findRegister(
                     indirectThunkRegister(Callee->Name));
                 Through && Through->Size == Word.size() && Target.only() &&
                 Word.data() != Now[*Through].data()) {
        return resolveTarget(Now, Now[*Through]);
      }
    }
  return Target;
}

void Explorer::checkOnce(uint64_t Start, const Signature &Declared) {
  Ctx.restart(Start);
  Instructions.emplace(Ctx, Accesses, Edges);

  State Entry = Edges.enter(Declared);
  Edges.declareArguments(Entry, Declared);
  Instructions->checkInterrupts(Entry);
  runFunction(Entry, Start);
  Edges.checkExposedSlots();
}

void Explorer::check(uint64_t Start, const Signature &Declared) {
  Checked = &Declared;
  // Most code that can be proved at all can be proved without unrolling loops.
  // That serves to find what else holds, so it is for the second attempt.
  checkOnce(Start, Declared);
  if (!Ctx.Result.hasProblems())
    return;
  IsThorough = true;
  checkOnce(Start, Declared);
}

Outcome analyse(const Program &Subject, Isa &Target, uint64_t Start,
                const Signature &Declared, const AnalysisOptions &Options) {
  Context Ctx(Subject, Target, Options);
  Explorer(Ctx).check(Start, Declared);
  return std::move(Ctx.Result);
}

} // namespace onsoc::verifier
