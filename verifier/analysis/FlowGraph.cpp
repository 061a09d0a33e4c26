//===- FlowGraph.cpp - A function's blocks, in order ----------------------===//

#include "verifier/analysis/FlowGraph.h"
#include "verifier/analysis/Library.h"
#include "llvm/ADT/BitVector.h"

using namespace llvm;

namespace onsoc::verifier {

bool leavesFunction(const Context &Ctx, uint64_t Start, uint64_t Target) {
  if (Ctx.File.importAt(Target))
    return true;
  const Section *Holder = Ctx.File.sectionAt(Target);
  if (Holder && Holder->isPlt())
    return Holder != Ctx.File.sectionAt(Start);
  const Symbol *Callee = Ctx.File.symbolAt(Target);
  return Target != Start &&
         (Ctx.Subject.Notes.Functions.count(Target) ||
          (Callee && Callee->IsReplaceable &&
           Callee->Address == Ctx.File.withoutThumbBit(Target)));
}

std::optional<Position> landingPadOf(const Context &Ctx, const Step &Call) {
  if (Call.last() && Call.last()->Does == Op::Call)
    if (std::optional<uint64_t> Pad = Ctx.File.landingPadFor(Call.At.Address))
      return Position{*Pad, DecodeMode(Call.At.Mode & 1)};
  return std::nullopt;
}

static bool endsBlock(const Step &Last) {
  return Last.Lifted.Is != Instruction::Status::Lifted || Last.IsUnresolved ||
         (Last.last() && Last.last()->Does >= Op::Jump &&
          Last.last()->Does != Op::Call);
}

static std::optional<Position> nextAfter(const Context &Ctx, const Step &Last) {
  if (Last.Lifted.Is != Instruction::Status::Lifted || Last.IsUnresolved)
    return std::nullopt;
  if (Last.Lifted.Predicate == Condition::Always && Last.last()) {
    const Effect &Final = *Last.last();
    if (endsBlock(Last) && !Final.B)
      return std::nullopt;
    if (Final.Does == Op::Call && Final.A.Is == Operand::Kind::Address)
      if (const Import *Callee = Ctx.File.importAt(Final.A.Value);
          Callee && modelOf(Callee->Name) == Model::NoReturn)
        return std::nullopt;
  }
  const uint64_t End = Last.At.Address + Last.Lifted.Size;
  auto Resumption = Ctx.File.Patches.Resumptions.find(End);
  return Position{Resumption == Ctx.File.Patches.Resumptions.end()
                      ? End
                      : Resumption->second,
                  Last.Lifted.NextMode};
}

/// Arithmetic sets flags that are mostly never read, at great cost to follow.
static void findDeadFlags(Block &Body, const Context &Ctx,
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
      if (Each.Does > Op::FillMemory)
        Dead.reset();
      if (Each.Does == Op::Test)
        Revive(Ctx.Convention.Flags);
      for (const Operand &Read : {Each.A, Each.B, Each.C})
        Revive(Read.Bytes);
    }
    if (Ctx.Subject.Notes.Marks.count(Item.Does->At.Address))
      Dead.reset();
  }
}

namespace {

class GraphBuilder {
public:
  GraphBuilder(Context &Ctx, uint64_t Start, const ComputedJumps &Jumps)
      : Ctx(Ctx), Start(Start), Jumps(Jumps) {}

  bool findLeaders();
  void formBlocks();
  /// Leaves the blocks in order, with their successors renumbered.
  std::vector<Block> sort();

private:
  SmallVector<Position, 2> targetsOf(const Step &Last) const;
  SmallVector<Position, 0> detoursAt(Position At) const;
  unsigned visit(unsigned Index);

  Context &Ctx;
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
      !leavesFunction(Ctx, Start, Final->A.Value))
    Targets.push_back(Ctx.positionOf(Final->A.Value));
  for (auto Each = Jumps.lower_bound({Last.At, Position()});
       Each != Jumps.end() && Each->first.key() == Last.At.key(); ++Each)
    Targets.push_back(Each->second);
  return Targets;
}

SmallVector<Position, 0> GraphBuilder::detoursAt(Position At) const {
  SmallVector<Position, 0> Targets;
  for (auto [Site, To] :
       make_range(Ctx.File.Patches.Detours.equal_range(At.Address)))
    Targets.push_back({To, At.Mode});
  return Targets;
}

bool GraphBuilder::findLeaders() {
  std::vector<Position> Pending;
  auto Lead = [&](Position At) {
    if (Leaders.emplace(At, 0).second)
      Pending.push_back(At);
  };
  Lead(Ctx.positionOf(Start));
  BitVector Seen;
  size_t Count = 0;
  while (!Pending.empty()) {
    std::optional<Position> At = Pending.back();
    Pending.pop_back();
    while (At) {
      const Step &Here = Ctx.decode(*At);
      const SmallVector<Position, 0> Detours = detoursAt(*At);
      Seen.resize(std::max(Seen.size(), Here.Index + 1));
      const bool IsNew = !Seen.test(Here.Index);
      Seen.set(Here.Index);
      if (!IsNew || !Detours.empty())
        Leaders.emplace(*At, 0);
      if (!IsNew)
        break;
      ++Count;
      if (Count > FlowGraph::MaxInstructions)
        return false;
      for_each(Detours, Lead);
      if (const std::optional<Position> Pad = landingPadOf(Ctx, Here))
        Lead(*Pad);
      At = nextAfter(Ctx, Here);
      if (!endsBlock(Here))
        continue;
      for_each(targetsOf(Here), Lead);
      if (At)
        Leaders.emplace(*At, 0);
    }
  }
  Ctx.Result.Steps += Count;
  return true;
}

void GraphBuilder::formBlocks() {
  for (auto [Index, Leader] : enumerate(Leaders))
    Leader.second = Index;
  BitVector IsFlag;
  for (const Register &Each : Ctx.Convention.Registers)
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
      Last = &Ctx.decode(*Body.Next);
      Body.Items.push_back({Last});
      Body.Next = nextAfter(Ctx, *Last);
      if (const std::optional<Position> Pad = landingPadOf(Ctx, *Last))
        Body.Successors.push_back(Leaders.at(*Pad));
      const Effect *Final = Last->last();
      Body.Dispatches |= Final && Final->A.isRegister() &&
                         (Final->Does == Op::Jump || Final->Does == Op::Call);
    } while (Body.Next && !endsBlock(*Last) && !Leaders.count(*Body.Next));

    // Both of these look at the registers between instructions.
    if (!Ctx.Options.Kernel && !Ctx.Options.Listing)
      findDeadFlags(Body, Ctx, IsFlag);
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
  if (++Ctx.Result.Steps > Ctx.Options.Effort)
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
  visit(Leaders.at(Ctx.positionOf(Start)));
  if (Ctx.Result.Steps > Ctx.Options.Effort)
    return {};

  std::vector<Block> Sorted;
  for (const unsigned Index : reverse(Reversed)) {
    Numbers[Index] = Sorted.size();
    Sorted.push_back(std::move(Blocks[Index]));
    if (LoopSizes[Index])
      Sorted.back().LoopEnd = Numbers[Index] + LoopSizes[Index];
  }
  for (Block &Each : Sorted)
    for (unsigned &Next : Each.Successors)
      Next = Numbers[Next];
  return Sorted;
}

FlowGraph::FlowGraph(Context &Ctx, uint64_t Start, ComputedJumps Found)
    : Jumps(std::move(Found)) {
  GraphBuilder Builder(Ctx, Start, Jumps);
  if (!Builder.findLeaders())
    return;
  Builder.formBlocks();
  Blocks = Builder.sort();
  for (auto [Index, Each] : enumerate(Blocks))
    Indices[Each.Start] = Index;
}

std::optional<unsigned> FlowGraph::indexOf(Position Start) const {
  auto Found = Indices.find(Start);
  return Found == Indices.end() ? std::nullopt : std::optional(Found->second);
}

} // namespace onsoc::verifier
