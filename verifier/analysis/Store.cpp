//===- Store.cpp - What a store may change --------------------------------===//

#include "verifier/analysis/Access.h"
#include "verifier/analysis/Context.h"
#include "verifier/analysis/Join.h"

using namespace llvm;

namespace onsoc::verifier {

using Space = Destination::Space;

/// The longest copy or fill that is followed byte by byte.
static constexpr uint64_t MaxExactBulk = 1 << 14;

void Access::forgetPublicOutput(State &Now, RegionSet Regions) {
  Regions &= Now.PartlyPublic;
  if (!Regions)
    return;
  Now.PartlyPublic &= ~Regions;
  for (Memory::Page &Page : Now.Written.Pages)
    if (setOf(Page.Region) & Regions)
      for (Cell &Byte : Page.edit())
        Byte = Byte.isSecret() ? Byte : Cell::untouched();
}

/// A store outside the stack may be to an output by another name.
void Access::forgetAliases(State &Now, const Destination &To, uint64_t Size) {
  if (To.In == Space::Image && !takesSecrets(To, Size, Ctx)) {
    if (Now.PartlyPublic)
      Ctx.assume("no output is one of the variables that it writes by name");
    return;
  }
  const bool IsConfined = To.In == Space::Buffer && To.isBounded();
  forgetPublicOutput(Now, IsConfined ? ~To.Regions : region::Declared);
  if (!IsConfined || To.isExact() || !(Now.PartlyPublic & To.Regions))
    return;
  for (Memory::Page &Page :
       Now.Written.pagesIn(To.region(), To.lowest(), To.end(Size)))
    for (auto [I, Byte] : enumerate(Page.edit()))
      if (!Byte.isSecret() && To.reaches(Page.Start + I, Size))
        Byte = Cell::untouched();
}

void Access::checkStore(const State &Now, const Destinations &To, uint64_t Size,
                        NodeId Secret) {
  for (const Destination &Each : To)
    if (Each.In == Space::Image && Ctx.File.isCode(Each.Where.Anchor))
      Ctx.giveUp("the code may be overwritten");
  if (Secret && !all_of(To, [&](const Destination &Each) {
        return takesSecrets(Each, Size, Ctx);
      }))
    Ctx.report(Rule::Store, Now, Secret);
}

/// Whether all that an access can touch is declared to hold secrets.
static bool isAllSecret(const Destination &To, uint64_t Size,
                        const Context &Ctx) {
  const Parameter *Declared = nullptr;
  Wide Start = 0;
  if (To.In == Space::Buffer) {
    Declared = Ctx.Layout.declared(To.region()).Declared;
  } else if (To.In == Space::Image && takesSecrets(To, Size, Ctx)) {
    const DeclaredGlobal *Variable = Ctx.Layout.globalAt(To.Where.Anchor);
    if (!Variable)
      return true;
    Declared = &Variable->Declared;
    Start = int64_t(Variable->Address);
  }
  return Declared && (Declared->Ranges.empty() ||
                      any_of(Declared->Ranges, [&](const ByteRange &Range) {
                        return Start + Range.Begin <= To.lowest() &&
                               To.end(Size) <= Start + Range.End;
                      }));
}

void Access::storeSomewhere(State &Now, const Destination &To, Element Each) {
  // What is stored by an annotation's leave is not spread over its neighbours.
  if (To.Marks && takesSecrets(To, Each.Size, Ctx))
    Each.Stored.Secret = 0;
  if (To.In == Space::Stack)
    return StackIndexing(Ctx, Now, To, Each).store();

  Now.escape(Each.Stored.Provenance);
  forgetAliases(Now, To, Each.Size);
  if (Each.Stored.Secret && !isAllSecret(To, Each.Size, Ctx)) {
    Now.Spoiled |= To.Regions;
    Now.Spoiler = Each.Stored.Secret;
  }
}

/// The last store of a copy often overlaps the one before, with the same bytes.
static bool overwritesSecret(Cells Old, Cells New) {
  const bool GoesFurther = !Old.front().isSecret() || !Old.back().isSecret();
  return any_of(zip_equal(Old, New), [&](auto Pair) {
    const auto [Before, After] = Pair;
    return Before.isSecret() && Before != After &&
           !(GoesFurther && After.isSecret());
  });
}

void Access::storeTo(State &Now, const Destination &To, Cells Bytes,
                     bool IsCertain) {
  const RegionId Region = To.region();
  const int64_t Start = To.lowest();
  CellBuffer Kept(Bytes);
  if (To.In == Space::Stack) {
    if (!IsCertain) {
      Now.Written.read(Region, Start, Kept);
      Joiner(Ctx).blend(Kept, Now.Known, Bytes, Now.Known);
    }
    Now.Written.write(Region, Start, Kept);
    return;
  }

  Now.escape(Ctx.Values.inputsOf(Bytes).Provenance);
  forgetAliases(Now, To, Bytes.size());
  const Kind Is = To.In == Space::Buffer
                      ? Ctx.Layout.declared(Region).Declared->Is
                      : Kind::Public;
  // Other memory may change behind the function's back, as a device's does.
  const bool KeepsPublic = IsCertain && (Is == Kind::OutputPointer ||
                                         Is == Kind::SecretOutputPointer);
  Now.Written.read(Region, Start, Kept);
  if (IsCertain && Is == Kind::OutputPointer && overwritesSecret(Kept, Bytes))
    Ctx.report(Rule::Scratch, Now, Ctx.Values.inputsOf(Kept).Secret);
  for (auto [I, Old, New] : enumerate(Kept, Bytes)) {
    if (KeepsPublic && !New.isSecret())
      Now.PartlyPublic |= To.Regions;
    if (KeepsPublic || (New.isSecret() && IsCertain &&
                        !Ctx.isDeclaredSecret(Region, Start + I)))
      Old = New;
    else if (Ctx.isDeclaredSecret(Region, Start + I) ||
             (!New.isSecret() && (IsCertain || !Old.isSecret())))
      Old = Cell::untouched();
    else
      Ctx.Values.defineOpaque(Old, Ctx.Values.inputsOf({Old, New}));
  }
  Now.Written.write(Region, Start, Kept);
}

void Access::store(State &Now, const Address &To, Cells Bytes, bool Partial) {
  Ctx.Result.Steps += Bytes.size() / Cell::MaxIndex;
  const Destinations Targets = resolve(Now, To);
  Element Stored{Bytes.size(), Ctx.Values.inputsOf(Bytes)};
  checkStore(Now, Targets, Bytes.size(), Stored.Stored.Secret);

  for (const Destination &Each : Targets) {
    if (Each.isExact() && Each.In != Space::Public) {
      storeTo(Now, Each, Bytes, Targets.size() == 1 && !Partial);
      continue;
    }
    Stored.IsSmallNumber = Bytes.size() <= 8 && !Stored.Stored.Secret &&
                           Ctx.Values.read(Bytes, Now.Known).isSmall();
    if (Stored.IsSmallNumber && Bytes.size() == Ctx.Convention.PointerSize)
      Stored.Stored.Provenance &= ~region::Tracked;
    storeSomewhere(Now, Each, Stored);
  }
}

void Access::storeAll(State &Now, const Address &To, Element Each) {
  const Destinations Targets = resolve(Now, To);
  checkStore(Now, Targets, Each.Size, Each.Stored.Secret);
  for (const Destination &Target : Targets)
    storeSomewhere(Now, Target, Each);
}

/// Whether copying upwards could read what it has just written.
static bool overruns(const Value &To, const Value &From, uint64_t Count) {
  const Value Distance = compute(Op::Sub, To, From);
  return !To.isNumber() && Distance.isNumber() &&
         Distance.range().meet(Interval::of({0, Count - 1, 1}, To.size()));
}

Inputs Access::copy(State &Now, const Address &To, const Address &From,
                    Cells Count) {
  const std::optional<Address> Target = spanOf(Now, To, Count);
  if (!Target)
    return {};
  const std::optional<uint64_t> Size =
      Ctx.Values.read(Count, Now.Known).constant();
  if (Size && *Size <= MaxExactBulk && !overruns(To.Is, From.Is, *Size)) {
    CellBuffer Bytes(*Size);
    load(Now, From, Bytes);
    store(Now, To, Bytes);
    return Ctx.Values.inputsOf(Bytes);
  }
  const Inputs Copied = scan(Now, From, Count);
  storeAll(Now, *Target, {1, Copied, false, /*IsBulk=*/true});
  return Copied;
}

void Access::fill(State &Now, const Address &To, Cells Pattern, Cells Count) {
  const std::optional<Address> Target = spanOf(Now, To, Count);
  if (!Target)
    return;
  const std::optional<uint64_t> Size =
      Ctx.Values.read(Count, Now.Known).constant();
  if (Size && *Size <= MaxExactBulk) {
    CellBuffer Bytes(*Size);
    for (auto [I, Byte] : enumerate(Bytes))
      Byte = Pattern[I % Pattern.size()];
    store(Now, To, Bytes);
    return;
  }
  const bool IsSmall = Pattern.size() == 1 || constantIn(Pattern) == 0U;
  storeAll(Now, *Target,
           {1, Ctx.Values.inputsOf(Pattern), IsSmall, /*IsBulk=*/true});
}

void Access::spread(State &Now, const Address &To, Inputs Stored, Cells Count) {
  if (const std::optional<Address> Target = spanOf(Now, To, Count))
    storeAll(Now, *Target, {1, Stored, false, /*IsBulk=*/true});
}

void Access::overwrite(State &Now, const Value &Pointer) {
  spread(Now, {Pointer}, {}, CellBuffer(2, Cell::constant(0xff)));
}

void Access::lend(State &Now, const Value &Pointer) {
  Now.escape(Pointer.provenance() & ~setOf(region::Caller));
  for (const Destination &Lent : destinationsOf(Pointer, Ctx)) {
    if (Lent.In != Space::Stack || !Lent.isExact())
      continue;
    // It may be a structure of pointers, which the other code can follow or
    // replace. Take it to end at the first word that is not in use.
    const unsigned PointerSize = Ctx.Convention.PointerSize;
    CellBuffer Word(PointerSize);
    for (int64_t Offset = Lent.lowest();; Offset += PointerSize) {
      Now.Written.read(Lent.region(), Offset, Word);
      if (Word[0].isUntouched() || Ctx.isSaved(Lent.region(), Offset))
        break;
      if (!Ctx.Values.isOfPointer(Word[0]))
        continue;
      Inputs Old = Ctx.Values.inputsOf(Word);
      Now.escape(Old.Provenance);
      Old.Provenance |= publicContents(Now).Provenance;
      Ctx.Values.defineOpaque(Word, Old);
      Now.Written.write(Lent.region(), Offset, Word);
    }
  }
}

int64_t Access::lendStackArguments(State &Now) {
  constexpr unsigned MaxWords = 32;
  const std::optional<StackSlot> Top = Ctx.stackPointer(Now);
  if (!Top)
    return INT64_MAX;
  CellBuffer Word(Ctx.Convention.PointerSize);
  int64_t Offset = Top->Offset + pushedSize(Ctx.Convention);
  for (unsigned Left = MaxWords; Left && !Ctx.isSaved(Top->Region, Offset);
       --Left, Offset += Word.size()) {
    Now.Written.read(Top->Region, Offset, Word);
    const Inputs Held = Ctx.Values.inputsOf(Word);
    // Spills look the same. A pointer that is used again was one of those.
    if (Ctx.Values.isOfPointer(Word[0])) {
      if (Held.Provenance & region::Stacks)
        lend(Now, Ctx.Values.read(Word, Now.Known));
    } else if (!Held.Secret && Word[0].hasIdentity()) {
      Ctx.Values.defineOpaque(Word, Held);
      Now.Written.write(Top->Region, Offset, Word);
    }
  }
  return Offset;
}

void Access::forgetEscaped(State &Now) {
  forgetPublicOutput(Now, region::Declared);
  Form Anywhere(Interval::any(Ctx.Convention.PointerSize));
  Anywhere.Anchor = INT32_MAX;
  for (RegionId Stack = region::Stack; Stack <= Now.TopStack; ++Stack)
    if (Now.Escaped & setOf(Stack))
      storeSomewhere(Now, {Space::Stack, setOf(Stack), Anywhere},
                     {1, {}, false, /*IsBulk=*/true});
}

} // namespace onsoc::verifier
