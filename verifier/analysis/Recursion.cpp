//===- Recursion.cpp - Recursion of any depth -----------------------------===//
//
// By induction: find one entry state that stands for every recursive entry, and
// one exit state that stands for every return, such that the function leads
// from the first to the second if the calls within it do. The frames in between
// are left out, so no recursive call may be able to see them.
//
//===----------------------------------------------------------------------===//

#include "verifier/analysis/Explorer.h"
#include "verifier/analysis/Join.h"

using namespace llvm;

namespace onsoc::verifier {

struct Explorer::Recursion {
  State Entry;
  std::optional<State> Exit;
  int32_t Meeting;
  unsigned Round = 0;
  bool Changed = true;
};

/// Makes Now as it would be in another call's place on the stack.
static void transplant(State &Now, const State &Other, const Abi &Convention) {
  for (const Slice Bytes : {Convention.StackPointer, Convention.LinkRegister})
    copy(Other[Bytes], Now.edit(Bytes).begin());
  erase_if(Now.Written.Pages, [](const Memory::Page &Each) {
    return setOf(Each.Region) & region::Stacks;
  });
  for (const Memory::Page &Each : Other.Written.Pages)
    if (setOf(Each.Region) & region::Stacks)
      Now.Written.Pages.push_back(Each);
  sort(Now.Written.Pages, [](const Memory::Page &A, const Memory::Page &B) {
    return A.key() < B.key();
  });
  Now.TopStack = Other.TopStack;
}

static bool canSeeStack(const State &Now, const Context &Ctx) {
  return (Now.Escaped & region::Stacks) ||
         any_of(Ctx.Convention.IntegerArguments, [&](Slice Argument) {
           return Ctx.read(Now, Argument).provenance() & region::Stacks;
         });
}

std::optional<State> Explorer::recurse(const State &Now, Recursion &Within) {
  const Abi &Convention = Ctx.Convention;
  if (canSeeStack(Now, Ctx))
    Ctx.giveUp("a recursive call may get a pointer to the stack");
  State Entry = Now;
  transplant(Entry, Within.Entry, Convention);
  Within.Changed |=
      Joiner(Ctx, Within.Meeting, Within.Round).join(Within.Entry, Entry);
  if (!Within.Exit)
    return std::nullopt;

  // The exit's nodes stand for other values in each call, so make new ones.
  State After = *Within.Exit;
  After.Known = Now.Known;
  Joiner(Ctx).renew(After, Within.Exit->Known);
  transplant(After, Now, Convention);
  for (const Slice Kept : Convention.CalleeSaved)
    copy(Now[Kept], After.edit(Kept).begin());
  popReturnAddress(After);
  return After;
}

std::optional<State> Explorer::solveRecursion(const State &Now,
                                              uint64_t Start) {
  Recursion Solving{Now, std::nullopt, newMeeting()};
  const int32_t ExitMeeting = newMeeting();
  Recursions[Start] = &Solving;
  while (std::exchange(Solving.Changed, false) && !shouldStop()) {
    ++Solving.Round;
    const State Entry = Solving.Entry;
    const std::optional<StackSlot> Floor =
        std::exchange(Ctx.HiddenStack, Ctx.stackPointer(Entry));
    if (Ctx.HiddenStack)
      Ctx.HiddenStack->Offset += pushedSize(Ctx.Convention);
    std::optional<State> Exit = runFunction(Entry, Start);
    Ctx.HiddenStack = Floor;
    if (!Exit)
      continue;
    if (!all_of(Ctx.Convention.CalleeSaved, [&](Slice Kept) {
          return identical((*Exit)[Kept], Entry[Kept]);
        }))
      Ctx.giveUp(
          "a recursive function may not keep the registers that it must");
    Solving.Changed |=
        !Solving.Exit ||
        Joiner(Ctx, ExitMeeting, Solving.Round).join(*Solving.Exit, *Exit);
    if (!Solving.Exit)
      Solving.Exit = std::move(Exit);
  }
  Recursions.erase(Start);
  return recurse(Now, Solving);
}

} // namespace onsoc::verifier
