//===- FlowGraph.cpp - A function's blocks, in order ----------------------===//

#include "verifier/analysis/code/FlowGraph.h"
#include "llvm/ADT/BitVector.h"
#include "llvm/ADT/DenseSet.h"

using namespace llvm;

namespace onsoc::verifier {

/// Calls \p Visit with each slice of the registers that \p Each reads. False if
/// it may read any other, too.
template <typename Visitor>
static bool visitReads(const Effect &Each, const Abi &Convention,
                       Visitor Visit) {
  if (Each.Does == Op::Test)
    Visit(Convention.Flags);
  for (const Operand &Read : {Each.A, Each.B, Each.C})
    if (!Read.Bytes.empty())
      Visit(Read.Bytes);
  return Each.Does <= Op::FillMemory;
}

/// Arithmetic sets flags that are mostly never read, at great cost to follow.
static void findDeadFlags(Block &Body, const Abi &Convention,
                          const BitVector &IsFlag) {
  BitVector Dead(IsFlag.size());
  auto Revive = [&](Slice Bytes) {
    if (Bytes.Offset < Dead.size())
      Dead.reset(Bytes.Offset, std::min<unsigned>(Bytes.end(), Dead.size()));
  };
  for (Block::Item &Item : reverse(Body.Items)) {
    const Instruction &Lifted = Item.Does->Lifted;
    if (Lifted.Predicate != Condition::Always) {
      Dead.reset();
      continue;
    }
    for (size_t I = Lifted.Effects.size(); I--;) {
      const Effect &Each = Lifted.Effects[I];
      const Slice Dst = Each.Dst;
      if (Each.Does <= Op::Select && !Dst.empty() && Dst.end() <= Dead.size() &&
          IsFlag.find_first_unset_in(Dst.Offset, Dst.end()) < 0) {
        if (I < 64 && Dead.find_first_unset_in(Dst.Offset, Dst.end()) < 0) {
          Item.DeadEffects |= uint64_t(1) << I;
          continue;
        }
        Dead.set(Dst.Offset, Dst.end());
      }
      if (!visitReads(Each, Convention, Revive))
        Dead.reset();
    }
    if (Item.IsMarked)
      Dead.reset();
  }
}

static void findDeadRegisters(Block &Body, const Abi &Convention) {
  if (!Body.Detours.empty())
    return;
  SmallVector<Slice, 32> Read = {Convention.StackPointer};
  auto NoteRead = [&](Slice Bytes) {
    if (!is_contained(Read, Bytes))
      Read.push_back(Bytes);
  };
  for (const Block::Item &Item : Body.Items) {
    const Instruction &Lifted = Item.Does->Lifted;
    if (Item.IsMarked || Lifted.Predicate != Condition::Always ||
        !Item.Does->isUnderstood() || Read.size() > 256)
      return;
    for (const Effect &Each : Lifted.Effects) {
      if (!visitReads(Each, Convention, NoteRead))
        return;
      if (!Each.Dst.empty() && !Each.Dst.overlaps(Convention.Temporaries) &&
          none_of(Read,
                  [&](Slice Bytes) { return Bytes.overlaps(Each.Dst); }) &&
          !is_contained(Body.DeadOnEntry, Each.Dst))
        Body.DeadOnEntry.push_back(Each.Dst);
    }
  }
}

namespace {

class GraphBuilder {
public:
  GraphBuilder(const Links &Layout, StepCache &Steps, Isa &Target,
               uint64_t Start, const ComputedJumps &Jumps)
      : Layout(Layout), Steps(Steps), Target(Target), Start(Start),
        Jumps(Jumps) {}

  bool findLeaders();
  void formBlocks();
  /// Leaves the blocks in order, with their successors renumbered.
  std::vector<Block> sort();

  uint64_t Work = 0;

private:
  SmallVector<Position, 2> targetsOf(const Step &Last) const;
  SmallVector<Position, 0> detoursAt(Position At) const;
  unsigned visit(unsigned Index);

  const Links &Layout;
  StepCache &Steps;
  Isa &Target;
  uint64_t Start;
  const ComputedJumps &Jumps;
  std::map<Position, unsigned> Leaders;
  std::vector<Block> Blocks;

  // Bourdoncle's algorithm, which yields the order back to front.
  std::vector<unsigned> Numbers, Stack, Reversed, LoopSizes;
  unsigned LastNumber = 0;
};

} // namespace

SmallVector<Position, 2> GraphBuilder::targetsOf(const Step &Last) const {
  SmallVector<Position, 2> Targets;
  const Effect *Final = Last.last();
  if (Final && Final->Does == Op::Jump &&
      Final->A.Is == Operand::Kind::Address &&
      !Layout.leavesFunction(Start, Final->A.Value))
    Targets.push_back(Layout.positionOf(Final->A.Value));
  for (auto Each = Jumps.lower_bound({Last.At, Position()});
       Each != Jumps.end() && Each->first.key() == Last.At.key(); ++Each)
    Targets.push_back(Each->second);
  return Targets;
}

SmallVector<Position, 0> GraphBuilder::detoursAt(Position At) const {
  SmallVector<Position, 0> Targets;
  for (auto [Site, To] :
       make_range(Layout.Subject.fileAt(At.Address)
                      .Patches.Detours.equal_range(At.Address)))
    Targets.push_back({To, At.Mode});
  return Targets;
}

bool GraphBuilder::findLeaders() {
  std::vector<Position> Pending;
  auto Lead = [&](Position At) {
    if (Leaders.emplace(At, 0).second)
      Pending.push_back(At);
  };
  Lead(Layout.positionOf(Start));
  DenseSet<const Step *> Seen;
  while (!Pending.empty()) {
    std::optional<Position> At = Pending.back();
    Pending.pop_back();
    while (At) {
      const Step &Here = Steps.decode(*At, Target);
      const SmallVector<Position, 0> Detours = detoursAt(*At);
      const bool IsNew = Seen.insert(&Here).second;
      if (!IsNew || !Detours.empty())
        Leaders.emplace(*At, 0);
      if (!IsNew)
        break;
      if (++Work > FlowGraph::MaxInstructions)
        return false;
      for_each(Detours, Lead);
      if (const std::optional<Position> Pad = Layout.landingPadOf(Here))
        Lead(*Pad);
      At = Layout.after(Here);
      if (!endsBlock(Here))
        continue;
      for_each(targetsOf(Here), Lead);
      if (At)
        Leaders.emplace(*At, 0);
    }
  }
  return true;
}

void GraphBuilder::formBlocks() {
  for (auto [Index, Leader] : enumerate(Leaders))
    Leader.second = Index;
  BitVector IsFlag;
  for (const Register &Each : Target.abi().Registers)
    if (Each.Is == Register::Class::Flag) {
      IsFlag.resize(std::max<unsigned>(IsFlag.size(), Each.Bytes.end()));
      IsFlag.set(Each.Bytes.Offset, Each.Bytes.end());
    }

  for (const Position Leader : make_first_range(Leaders)) {
    Block &Body = Blocks.emplace_back();
    Body.Start = Leader;
    Body.Detours = detoursAt(Leader);
    Body.Next = Leader;
    const Step *Last = nullptr;
    do {
      Last = &Steps.decode(*Body.Next, Target);
      const uint64_t At = Last->At.Address;
      Body.Items.push_back(
          {Last, 0, Layout.Subject.notesAt(At).Marks.count(At) != 0});
      Body.Next = Layout.after(*Last);
      if (const std::optional<Position> Pad = Layout.landingPadOf(*Last))
        Body.Successors.push_back(Leaders.at(*Pad));
      const Effect *Final = Last->last();
      Body.Dispatches |= Final && Final->A.isRegister() &&
                         (Final->Does == Op::Jump || Final->Does == Op::Call);
    } while (Body.Next && !endsBlock(*Last) && !Leaders.count(*Body.Next));

    findDeadFlags(Body, Target.abi(), IsFlag);
    SmallVector<Position, 2> Targets =
        endsBlock(*Last) ? targetsOf(*Last) : SmallVector<Position, 2>();
    append_range(Targets, Body.Detours);
    if (Body.Next)
      Targets.push_back(*Body.Next);
    for (const Position To : Targets)
      Body.Successors.push_back(Leaders.at(To));
  }
}

/// Returns the lowest number of a block on the stack that can be reached.
unsigned GraphBuilder::visit(unsigned Index) {
  Stack.push_back(Index);
  unsigned Head = Numbers[Index] = ++LastNumber;
  if (++Work > FlowGraph::MaxVisits)
    return Head;
  bool IsLoop = false;
  for (const unsigned Next : Blocks[Index].Successors) {
    const unsigned Lowest = Numbers[Next] ? Numbers[Next] : visit(Next);
    IsLoop |= Lowest <= Head;
    Head = std::min(Head, Lowest);
  }
  if (Head != Numbers[Index])
    return Head;

  for (; Stack.back() != Index; Stack.pop_back())
    Numbers[Stack.back()] = 0;
  Stack.pop_back();
  Numbers[Index] = UINT_MAX;
  const size_t Before = Reversed.size();
  if (IsLoop)
    for (const unsigned Next : Blocks[Index].Successors)
      if (!Numbers[Next])
        visit(Next);
  Reversed.push_back(Index);
  LoopSizes[Index] = IsLoop ? Reversed.size() - Before : 0;
  return Head;
}

std::vector<Block> GraphBuilder::sort() {
  Numbers.resize(Blocks.size());
  LoopSizes.resize(Blocks.size());
  visit(Leaders.at(Layout.positionOf(Start)));
  if (Work > FlowGraph::MaxVisits)
    return {};

  std::vector<Block> Sorted;
  for (const unsigned Index : reverse(Reversed)) {
    Numbers[Index] = Sorted.size();
    Sorted.push_back(std::move(Blocks[Index]));
    if (LoopSizes[Index]) {
      Sorted.back().LoopEnd = Numbers[Index] + LoopSizes[Index];
      findDeadRegisters(Sorted.back(), Target.abi());
    }
  }
  for (Block &Each : Sorted)
    for (unsigned &Next : Each.Successors)
      Next = Numbers[Next];
  return Sorted;
}

FlowGraph::FlowGraph(const Links &Layout, StepCache &Steps, Isa &Target,
                     uint64_t Start, ComputedJumps Found)
    : Jumps(std::move(Found)) {
  GraphBuilder Builder(Layout, Steps, Target, Start, Jumps);
  if (Builder.findLeaders()) {
    Builder.formBlocks();
    Blocks = Builder.sort();
  }
  Work = Builder.Work;
  for (auto [Index, Each] : enumerate(Blocks))
    Indices[Each.Start] = Index;
}

} // namespace onsoc::verifier
