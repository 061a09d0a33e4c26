//===- Summaries.cpp - Analyses a callee once for many calls --------------===//

#include "verifier/analysis/solver/Summaries.h"
#include "verifier/analysis/transfer/Overflow.h"
#include "verifier/analysis/transfer/StackPointer.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace llvm;

namespace onsoc::verifier {

/// How often a function may be entered from itself before its recursion is
/// solved in general.
static constexpr unsigned MaxUnfolding = 3;
/// How many of its callers' frames a callee always has in its state.
static constexpr size_t NearFrames = 16;

static bool isStack(const Memory::Page &Page) {
  return setOf(Page.Region) & region::Stacks;
}

/// The state without the stack, but for these ranges of it.
static State project(const State &Now, const ByteSet &Accessed) {
  State Seen = Now;
  Memory Whole = std::exchange(Seen.Written, {});
  copy_if(Whole.Pages, std::back_inserter(Seen.Written.Pages),
          std::not_fn(isStack));
  for (const StackRange Bytes : Accessed)
    Seen.Written.overlay(Whole.extract(Bytes.Region, Bytes.Begin, Bytes.End));
  for (StackArea &Area : Seen.Areas)
    Area.Before = Area.Amount = {};
  Seen.Unwiped = {};
  return Seen;
}

static void setReturnAddress(const Machine &M, State &Now, Cells Address) {
  if (const std::optional<StackSlot> Top = M.stackPointer(Now); M.pushedSize())
    Now.Written.replace(Top->Region, Top->Offset, Address);
  else
    copy(Address, Now.edit(M.Convention.LinkRegister).begin());
}

template <typename Function>
static void editEachWord(const Domain &Shared, State &Now, Function Visit) {
  auto VisitAll = [&](MutableCells Bytes) {
    for (size_t At = 0; At < Bytes.size(); At += Shared.WordSize)
      Visit(Bytes.drop_front(At).take_front(Shared.WordSize));
  };
  VisitAll(Now.edit(Slice().part(0, Shared.RegisterBytes)));
  for (Memory *Part : {&Now.Written, &Now.PublicOutput})
    for (Memory::Page &Page : Part->Pages)
      VisitAll(Page.edit());
}

/// What is secret, and where pointers lead.
static std::vector<uint64_t> shapeOf(const Machine &M, const State &Now,
                                     Cells Bytes) {
  std::vector<uint64_t> Shape;
  const unsigned WordSize = M.Shared.WordSize;
  for (size_t At = 0; At < Bytes.size(); At += WordSize) {
    const Cells Word = Bytes.drop_front(At).take_front(WordSize);
    const RegionSet From = M.Values.taintOf(Word).Provenance & region::Guarded;
    Shape.push_back(From << 8 | secretBytesOf(Word));
    if (From & region::Stacks)
      if (const auto Slot = asStackSlot(M.Values.read(Word, Now.Known)))
        Shape.push_back(Slot->Offset);
  }
  return Shape;
}

static std::vector<uint64_t> stackShapeOf(const Machine &M, const State &Now,
                                          const ByteSet &Accessed) {
  std::vector<uint64_t> Shape;
  for (const Memory::Page &Page : project(Now, Accessed).Written.Pages)
    if (isStack(Page))
      for (auto [I, Part] : enumerate(shapeOf(M, Now, Page.Data->Bytes)))
        if (Part)
          append_values(Shape, Page.Start + I, Part);
  return Shape;
}

/// A recursive call is analysed in another's place on the stack, where its
/// pointers into the stack would mean something else.
static void blurStackPointers(Machine &M, State &Now) {
  const Word StackPointer = Now[M.Convention.StackPointer];
  editEachWord(M.Shared, Now, [&](MutableCells Bytes) {
    if (const Taint From = M.Values.taintOf(Bytes);
        From.Provenance & region::Stacks)
      M.Values.defineOpaque(Bytes, From);
  });
  copy(Cells(StackPointer), Now.edit(M.Convention.StackPointer).begin());
}

Summaries::Summary Summaries::create(const State &Now, Footprint Accessed) {
  const std::optional<StackSlot> Top = M.stackPointer(Now);
  if (M.pushedSize())
    Accessed.insert({Top->Region, Top->Offset, Top->Offset + M.pushedSize()});
  Summary Fresh{Accessed, project(Now, Accessed), {M.Shared.newJoin(), 0}};
  State &Entry = Fresh.Entry;
  CellBuffer Return(M.Convention.PointerSize);
  M.Values.define(
      Return,
      Form(region::Caller, Interval::exactly(Fresh.How.Join, Return.size())));
  setReturnAddress(M, Entry, Return);

  editEachWord(M.Shared, Entry, [&](MutableCells Bytes) {
    for (size_t At = 0, Size = 0; At < Bytes.size(); At += Size) {
      Size = runLength(Bytes.drop_front(At));
      const MutableCells Part = Bytes.slice(At, Size);
      if (!Part[0].hasNode())
        continue;
      M.Values.define(Part, M.Values.read(Part, Now.Known), secretBytesOf(Part),
                      M.Values.taintOf(Part).Secret);
      if (Part[0].hasNode())
        M.Values.markPhi(Part[0].node(), Fresh.How.Join);
    }
  });
  Entry.Known.clear();
  Entry.PointerVariables.clear();
  return Fresh;
}

bool Summaries::cover(Summary &Of, const State &Now) {
  State Seen = project(Now, Of.Accessed);
  M.Steps += 16 + Seen.Written.Pages.size();
  if (Of.Paths && Of.Paths->IsRecursive) {
    const Slice StackPointer = M.Convention.StackPointer;
    erase_if(Seen.Written.Pages, isStack);
    blurStackPointers(M, Seen);
    copy(Of.Entry[StackPointer], Seen.edit(StackPointer).begin());
    Seen.Areas = Of.Entry.Areas;
  }
  setReturnAddress(M, Seen, M.returnAddressIn(Of.Entry));
  Widening Next{Of.How.Join, Of.How.Round + 1};
  if (!widen(M.Shared, Of.Entry, Seen, Next))
    return false;
  Of.How = Next;
  return true;
}

Summaries::Footprint Summaries::compute(Summary &Of, uint64_t Start) {
  const StackSlot Top = *M.stackPointer(Of.Entry);
  Footprint Accessed;
  auto NoteAccess = [&](StackRange Bytes) {
    if (Bytes.Region == Top.Region)
      Bytes.Begin = std::max(Bytes.Begin, Top.Offset);
    if (Bytes.Region <= Top.Region && Bytes.Begin < Bytes.End)
      Accessed.insert(Bytes);
  };
  const SaveAndRestore<function_ref<void(StackRange)>> Noting(M.NoteStackAccess,
                                                              NoteAccess);
  const SaveAndRestore Unchanged(M.Footprint);
  State Entry = Of.Entry;
  Entry.Path = Of.Paths->Start;
  M.Events.beginTrial();
  std::optional<State> Exit = Run(Entry, Start);
  const std::optional<StackSlot> After =
      Exit ? M.stackPointer(*Exit) : std::nullopt;
  if (Exit && (!After || After->Region != Top.Region ||
               After->Offset != Top.Offset + M.pushedSize())) {
    M.giveUp("the stack pointer is not restored on return");
    Exit.reset();
  }
  Of.Events = std::make_shared<std::vector<Event>>(M.Events.take());
  Of.Paths->End = M.Past.size();
  Of.Paths->Writes.clear();
  for (const Event &Each : *Of.Events)
    if (const auto *Write = std::get_if<event::OutputWrite>(&Each.What))
      Of.Paths->Writes.push_back(Write->Point);
  if (Exit)
    RedZone::release(M, *Exit);
  Of.Exit = std::move(Exit);
  return Accessed;
}

std::optional<State> Summaries::apply(const Summary &Of, const State &Now) {
  if (M.NoteStackAccess && !Of.Paths->IsRecursive)
    for_each(Of.Accessed, M.NoteStackAccess);
  for (const StackRange Bytes : Of.Accessed)
    addToFootprint(M, Now, Bytes);
  if (Of.Events)
    M.record(event::Summarised{Of.Events});

  State Seen = project(Now, Of.Accessed);
  const bool IsRecursive = Of.Paths->IsRecursive;
  if (IsRecursive && M.pushedSize()) {
    const StackSlot Pushed = *M.stackPointer(Of.Entry);
    Seen.Written.write(Pushed.Region, Pushed.Offset, M.returnAddressIn(Now));
  }
  SummarisedCall Called{Of.Paths};
  DenseMap<NodeId, std::array<Cell, 8>> Arguments;
  forEachWord(M.Shared, Of.Entry, {&Seen},
              [&](Cells Own, ArrayRef<Cells> Given) {
                for (auto [I, Byte] : enumerate(Own)) {
                  if (!Byte.hasNode())
                    continue;
                  Arguments[Byte.node()][Byte.index()] = Given[0][I];
                  const unsigned Size = runLength(Own.drop_front(I));
                  if (Byte.index() == 0 && !Byte.isSecret() &&
                      !Given[0][I].isSecret() &&
                      (Given[0][I].isConstant() || Given[0][I].index() == 0) &&
                      Size == M.Values[Byte.node()].Size)
                    Called.Arguments[Byte.node()] = Given[0].slice(I, Size);
                }
              });
  // The stores of a call that never returns must be judged too.
  const PointId At = M.Past.call(Now.Path, std::move(Called));
  M.record(event::OutputWrite{At});
  if (!Of.Exit)
    return std::nullopt;

  State After = *Of.Exit;
  if (IsRecursive)
    erase_if(After.Written.Pages, isStack);
  // Each other node stands for another value in each call.
  DenseMap<NodeId, NodeId> Clones;
  editEachWord(M.Shared, After, [&](MutableCells Bytes) {
    const Word Old = Cells(Bytes);
    bool HasClone = false;
    for (auto [I, Byte] : enumerate(Bytes)) {
      if (!Byte.hasNode())
        continue;
      if (auto Given = Arguments.find(Byte.node()); Given != Arguments.end()) {
        Byte = Given->second[Byte.index()];
        continue;
      }
      auto [Clone, IsNew] = Clones.try_emplace(Byte.node());
      const unsigned Size = M.Values[Byte.node()].Size;
      if (IsNew)
        Clone->second = M.Values.clone(Byte.node());
      if (IsNew && !IsRecursive && !anySecret(Old) && Byte.index() == 0 &&
          runLength(Cells(Old).drop_front(I)) == Size)
        M.Past.define(Clone->second, {Definition::Kind::Result,
                                      Op::Copy,
                                      Cells(Old).slice(I, Size),
                                      {},
                                      0,
                                      At});
      Byte = Cell(Clone->second, Byte.index(), Byte.isSecret());
      HasClone = true;
    }
    if (const Taint From = M.Values.taintOf(Bytes);
        IsRecursive && HasClone && (From.Provenance & region::Stacks))
      M.Values.defineOpaque(Bytes, From);
  });

  Memory Stack = Now.Written;
  erase_if(Stack.Pages, std::not_fn(isStack));
  const StackSlot Top = *M.stackPointer(Now);
  Stack.extract(Top.Region, Top.Offset, Top.Offset + M.pushedSize());
  if (!IsRecursive)
    for (const StackRange Bytes : Of.Accessed)
      Stack.extract(Bytes.Region, Bytes.Begin, Bytes.End);
  Stack.overlay(After.Written);
  After.Written = std::move(Stack);

  const StackArea Own = After.Areas.back();
  if (IsRecursive)
    After.Areas = Now.Areas;
  for (auto [Area, Before] : zip(After.Areas, Now.Areas)) {
    Area.Before = Before.Before;
    Area.Amount = Before.Amount;
  }
  After.Areas.back().Stale |= Own.Stale;
  After.Areas.back().StaleEnd = Top.Offset + M.pushedSize();
  copy(Now[M.Convention.StackPointer],
       After.edit(M.Convention.StackPointer).begin());
  // Each level of a recursion has other bytes.
  if (IsRecursive &&
      (!After.Unwiped.empty() || Now.isOnChipStack() || Now.Seal))
    M.giveUp("a recursion of no known depth keeps secrets on the stack");
  After.Unwiped.insert(Now.Unwiped);
  After.Known = Now.Known;
  After.Path = At;
  popStack(M, After, M.pushedSize());
  M.Steps += 16 + After.Written.Pages.size() / 8;
  return After;
}

std::optional<State> Summaries::callSummarised(const State &Now, uint64_t Start,
                                               Function &Callee) {
  Shape Registers =
      shapeOf(M, Now, Now[Slice().part(0, M.Shared.RegisterBytes)]);
  // Stack arguments may lie anywhere in the caller's frame.
  append_values(Registers, M.Frames.back().Top.Offset, Now.Areas.size(),
                Now.Escaped, Now.Tainted, Now.Stray.Secret != 0,
                Now.InterruptsMayBeOn, Now.Seal ? Now.Seal->Top : 1);
  std::deque<Summary> &Known = Callee.Summarised[Registers];
  auto Found = find_if(Known, [&](const Summary &Each) {
    return stackShapeOf(M, Now, Each.Accessed) ==
           stackShapeOf(M, Each.Entry, Each.Accessed);
  });
  Summary &Of =
      Found == Known.end() ? Known.emplace_back(create(Now, {})) : *Found;
  if (Of.Paths && !cover(Of, Now))
    return apply(Of, Now);

  for (bool IsComplete = false; !IsComplete;) {
    Of.Paths = &M.Past.openSummary(M.Values.size());
    Footprint Accessed = Of.Accessed;
    IsComplete = true;
    for (const StackRange Bytes : compute(Of, Start))
      IsComplete &= !Accessed.insert(Bytes);
    if (!IsComplete)
      Of = create(Now, std::move(Accessed));
  }
  return apply(Of, Now);
}

std::optional<State> Summaries::recurse(const State &Now, Summary &Of) {
  if (cover(Of, Now)) {
    Of.HasGrown = true;
    Of.Exit.reset();
  }
  return apply(Of, Now);
}

std::optional<State> Summaries::solveRecursion(const State &Now, uint64_t Start,
                                               Function &Callee) {
  State First = Now;
  blurStackPointers(M, First);
  Summary Solving = create(First, {});
  Solving.Paths = &M.Past.openSummary(M.Values.size());
  Solving.Paths->IsRecursive = true;
  const SaveAndRestore Inside(Callee.Recursion, &Solving);
  const SaveAndRestore Counting(Recursions, Recursions + 1);

  Widening Returns{M.Shared.newJoin(), 0};
  for (bool IsStable = false; !IsStable;) {
    Solving.HasGrown = false;
    Summary Round = Solving;
    const Footprint Accessed = compute(Round, Start);
    if (Solving.HasGrown) {
      Solving.Exit.reset();
      continue;
    }
    ++Returns.Round;
    IsStable = !Round.Exit || (Solving.Exit && !widen(M.Shared, *Solving.Exit,
                                                      *Round.Exit, Returns));
    if (!Solving.Exit)
      Solving.Exit = std::move(Round.Exit);
    if (!IsStable)
      continue;
    Solving.Events = std::move(Round.Events);
    if (any_of(Accessed,
               [&](StackRange Bytes) { return Round.Accessed.insert(Bytes); }))
      M.giveUp("a recursive function uses its caller's stack");
  }
  return apply(Solving, Now);
}

bool Summaries::isCostly(const Function &Callee) const {
  return IsThorough ? Callee.Runs >= 64 && Callee.Steps >= 200'000
                    : Callee.Runs >= 8 && Callee.Steps >= 20'000;
}

/// Copying and joining costs as much as the stack is deep, so distant frames
/// are set aside, until a callee turns out to access one.
std::optional<State> Summaries::runWithNearFrames(const State &Now,
                                                  uint64_t Start) {
  if (M.Frames.size() % (2 * NearFrames) || ReachesFar || Now.Areas.size() > 1)
    return Run(Now, Start);
  const int64_t Horizon = M.Frames[M.Frames.size() - NearFrames].Top.Offset;
  State Near = Now;
  const Memory Far = Near.Written.extract(region::Stack, Horizon, INT64_MAX);
  std::optional<State> Returned;
  M.Events.beginTrial();
  {
    auto NoteAccess = [&, Outer = M.NoteStackAccess](StackRange Bytes) {
      ReachesFar |= Bytes.Region == region::Stack && Bytes.End > Horizon;
      if (Outer)
        Outer(Bytes);
    };
    const SaveAndRestore<function_ref<void(StackRange)>> Noting(
        M.NoteStackAccess, NoteAccess);
    Returned = Run(Near, Start);
  }
  if (ReachesFar) {
    M.Events.discard();
    return Run(Now, Start);
  }
  M.Events.commit();
  if (Returned)
    Returned->Written.overlay(Far);
  return Returned;
}

std::optional<State> Summaries::callAnew(const State &Now, uint64_t Start,
                                         Function &Callee) {
  const uint64_t StepsBefore = M.Steps;
  std::optional<State> Returned = runWithNearFrames(Now, Start);
  ++Callee.Runs;
  Callee.Steps += M.Steps - StepsBefore;
  return Returned;
}

std::optional<State> Summaries::call(const State &Now, uint64_t Start) {
  Function &Callee = Functions[Start];
  if (!M.stackPointer(Now))
    return Run(Now, Start);
  if (Callee.Recursion)
    return recurse(Now, *Callee.Recursion);
  if (Callee.ActiveRuns == MaxUnfolding)
    return solveRecursion(Now, Start, Callee);
  const SaveAndRestore Active(Callee.ActiveRuns, Callee.ActiveRuns + 1);
  // A summary that is made within a recursion would rest on an unfinished one.
  if (!isCostly(Callee) || Recursions || Callee.ActiveRuns > 1)
    return callAnew(Now, Start, Callee);
  return callSummarised(Now, Start, Callee);
}

} // namespace onsoc::verifier
