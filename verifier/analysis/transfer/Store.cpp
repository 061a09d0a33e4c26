//===- Store.cpp - What a store may change --------------------------------===//

#include "verifier/analysis/transfer/Access.h"
#include "verifier/analysis/transfer/Fields.h"
#include "verifier/analysis/transfer/Overflow.h"
#include "verifier/analysis/transfer/Unmarked.h"

using namespace llvm;

namespace onsoc::verifier {

using Space = Destination::Space;

/// The longest copy or fill that is followed byte by byte.
static constexpr uint64_t MaxExactBulk = 1 << 18;
/// Up to so many slots are each updated by themselves, which keeps the pointers
/// in an array apart.
static constexpr uint64_t MaxSlots = 16;

/// A public byte stays public under another, though its value is lost.
void Access::overwrite(Memory::Page &Page, Memory::ByteMask Bytes,
                       NodeId Secret) {
  if (Secret || !Bytes)
    return Page.erase(Bytes);
  const NodeId Id = M.Values.createOpaque(Now.publicContents());
  for (auto [I, Byte] : enumerate(Page.edit()))
    if ((Bytes >> I & 1) && !Byte.isUntouched())
      Byte = Cell(Id, I, /*Secret=*/false);
}

void Access::forgetPublicOutput(NodeId Secret) {
  for (Memory::Page &Page : Now.PublicOutput.Pages)
    overwrite(Page, ~Memory::ByteMask(0), Secret);
}

/// A store outside the stack may be to an output by another name.
void Access::forgetAliases(const Destination &To, uint64_t Size,
                           NodeId Secret) {
  const bool IsConfined = To.In == Space::Buffer && To.isBounded();
  for (Memory::Page &Page : Now.PublicOutput.Pages)
    overwrite(Page,
              IsConfined && Page.Region == To.region()
                  ? Page.bytesIn(To.lowest(), To.end(Size))
                  : ~Memory::ByteMask(0),
              Secret);
  if (Secret)
    erase_if(Now.PublicOutput.Pages, std::mem_fn(&Memory::Page::isBlank));
}

static bool isInOwnFrame(const Machine &M, const Destination &To,
                         uint64_t Size) {
  const StackSlot Top = M.Frames.back().Top;
  return To.In == Space::Stack && To.isBounded() &&
         (To.region() > Top.Region ||
          (To.region() == Top.Region && To.end(Size) <= Top.Offset));
}

Destinations Access::beginStore(const Address &To, uint64_t Size,
                                NodeId Secret) {
  Destinations Targets = resolve(To, Size);
  for (const Destination &Each : Targets) {
    Now.Modified |= Each.Regions & region::Declared;
    if (Each.In == Space::Image && M.Subject.isCode(Each.Where.Anchor))
      M.giveUp("the code may be overwritten");
    checkStoreToFields(M, Each, Size);
    if (!Secret)
      continue;
    if (isSealed(M, Now, Each, Size, Through)) {
      M.HasOverflowed = true;
      continue;
    }
    const event::Clearance Lowest = clearanceOf(Each, Size, M);
    if (Lowest == event::Clearance::Dram) {
      Now.HasStoredInClear = true;
      M.HasStoredInUndeclared |= (Each.Regions & region::Undeclared) != 0;
      M.HasLeftSecretForCaller |= !isInOwnFrame(M, Each, Size);
    }
    if (Each.In == Space::Stack && Lowest == event::Clearance::Dram) {
      const StackRange Bytes = inWholeStack(Now, Each.stackRange(Size));
      if (Bytes.Region == region::Stack ? M.Options.AllowsWipedStores
                                        : isOnChip(Now, Bytes)) {
        M.record(event::StackStore{Secret, Bytes}, Now);
        M.HasOverflowed = true;
        continue;
      }
    }
    M.record(event::SecretStore{Secret, Lowest}, Now);
  }
  return Targets;
}

void Access::recordOutputStore(const Destination &To, OutputStore Stored) {
  const std::optional<OutputId> Output = outputOf(To, M);
  if (!Output)
    return;
  Stored.Output = *Output;
  ++M.OutputStores;
  Now.Path = M.Past.store(Now.Path, std::move(Stored));
  M.record(event::OutputWrite{Now.Path}, Now);
}

/// Whether all that an access can touch is declared to hold secrets.
static bool isAllSecret(const Destination &To, uint64_t Size,
                        const Machine &M) {
  const Parameter *Declared = nullptr;
  Wide Start = 0;
  if (To.In == Space::Buffer) {
    Declared = M.Layout.declared(To.region()).Declared;
  } else if (To.In == Space::Image &&
             clearanceOf(To, Size, M) != event::Clearance::Dram) {
    const DeclaredGlobal *Variable = M.Layout.globalAt(To.Where.Anchor);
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

void Access::storeSomewhere(const Destination &To, Element Each) {
  const NodeId Secret = Each.Stored.Secret;
  // What goes through a marked pointer is read back as a secret through that
  // pointer, and may be published through any other.
  if (To.Marks && clearanceOf(To, Each.Size, M) != event::Clearance::Dram)
    Each.Stored.Secret = 0;
  if (To.In == Space::Stack)
    return storeStack(M, Now, To, Each);

  Now.escape(Each.Stored.Provenance);
  M.noteUse(Each.Stored.Provenance);
  forgetAliases(To, Each.Size, Secret);
  if (Each.Stored.Secret && !isAllSecret(To, Each.Size, M)) {
    Now.Tainted |= To.Regions;
    Now.TaintedBy = Secret;
  }
}

void Access::storeExactly(const Destination &To, Cells Bytes, bool IsCertain) {
  const RegionId Region = To.region();
  const int64_t Start = To.lowest();
  if (To.In == Space::Stack)
    return storeStack(M, Now, {Region, Start}, Bytes, IsCertain);

  if (To.In == Space::Image && M.NoteImageStore)
    M.NoteImageStore(Start, Bytes, Now);
  const Taint Stored = M.Values.taintOf(Bytes);
  Now.escape(Stored.Provenance);
  M.noteUse(Stored.Provenance);
  forgetAliases(To, Bytes.size(), Stored.Secret);
  // Other memory may change behind the function's back, as a device's does.
  const Kind Is = To.In == Space::Buffer
                      ? M.Layout.declared(Region).Declared->Is
                      : Kind::Public;
  const bool IsOutput =
      Is == Kind::OutputPointer || Is == Kind::SecretOutputPointer;
  CellBuffer Public(Bytes.size(), Cell::untouched()), Stray(Bytes.size());
  Now.Written.read(Region, Start, Stray);
  const bool HadStray = anySecret(Stray);
  for (auto [I, New] : enumerate(Bytes)) {
    if (IsOutput && IsCertain && !New.isSecret())
      Public[I] = New;
    if (New.isSecret() && !M.Layout.isDeclaredSecret(Region, Start + I))
      Stray[I] = New;
    else if (IsCertain)
      Stray[I] = Cell::untouched();
  }
  if (!all_of(Public, std::mem_fn(&Cell::isUntouched)))
    Now.PublicOutput.write(Region, Start, Public);
  // The memory may hold something else by the time that it is read.
  if (anySecret(Stray)) {
    const CellBuffer Held = Stray;
    M.Values.defineOpaque(Stray, M.Values.taintOf(Held));
    for (auto [Byte, Old] : zip_equal(Stray, Held))
      Byte = Old.isSecret() ? Byte : Cell::untouched();
  }
  if (HadStray || anySecret(Stray))
    Now.Written.write(Region, Start, Stray);
}

void Access::store(const Address &To, Cells Bytes, bool Partial) {
  M.Steps += Bytes.size() / Cell::MaxIndex;
  // What an on-chip stack then holds shows where the store went.
  if (To.Secret && Now.isOnChipStack() && !anySecret(Bytes) &&
      (To.Is.provenance() & region::Stacks)) {
    CellBuffer Tainted(Bytes.size());
    M.Values.defineOpaque(Tainted,
                          M.Values.taintOf(Bytes) | Taint{To.Secret, 0});
    return store(To, Tainted, /*Partial=*/true);
  }
  Element Each{Bytes.size(), M.Values.taintOf(Bytes)};
  Each.Base = To.Base;
  const NodeId Secret = Each.Stored.Secret;
  const Destinations Targets = beginStore(To, Bytes.size(), Secret);
  if (any_of(Targets, [](const Destination &Target) {
        return Target.In != Space::Stack;
      })) {
    M.HasStoredSecretAddress |=
        !Secret && (Each.Stored.Provenance & M.Layout.secretBuffers());
    escapeUnmarked(M, Now, Bytes);
  }
  for (const Destination &Target : Targets) {
    if (Target.In != Space::Stack || Target.Marks)
      recordOutputStore(Target, {0,
                                 To.Secret ? Word() : To.Base,
                                 To.Displacement,
                                 {},
                                 SmallVector<Cell, 16>(Bytes),
                                 Secret});
    const Interval &Offsets = Target.Where.Offset;
    if (Target.isExact() && Target.In != Space::Public) {
      storeExactly(Target, Bytes, Targets.size() == 1 && !Partial);
    } else if (Target.In == Space::Stack && !Secret &&
               Offsets.steps() < MaxSlots &&
               Bytes.size() >= M.Convention.PointerSize &&
               staysInFrame(M, Now, Target, Bytes.size())) {
      for (uint64_t I = 0; I <= Offsets.steps(); ++I)
        storeStack(
            M, Now,
            {Target.region(), Target.lowest() + int64_t(I * Offsets.stride())},
            Bytes, /*IsCertain=*/false);
    } else {
      Each.IsSmallNumber = Bytes.size() <= 8 && !Secret &&
                           M.Values.read(Bytes, Now.Known).isSmall();
      storeSomewhere(Target, Each);
    }
    noteSealing(M, Now, Target, Bytes.size(), Through);
  }
}

void Access::storeAll(const Address &To, Cells Count, Element Each) {
  const std::optional<Address> Span = spanOf(To, Count);
  if (!Span)
    return;
  if (Now.isOnChipStack() && (To.Is.provenance() & region::Stacks))
    Each.Stored |= {To.Secret, 0};
  Each.Base = To.Base;
  const NodeId Secret = Each.Stored.Secret;
  const bool IsKnown = !To.Secret && !anySecret(Count);
  for (const Destination &Target : beginStore(*Span, 1, Secret)) {
    recordOutputStore(
        Target,
        {0, IsKnown ? To.Base : Word(), To.Displacement, Count, {}, Secret});
    if (Target.In != Space::Stack)
      escapeUnmarked(M, Now, Each.Stored);
    storeSomewhere(Target, Each);
    noteSealing(M, Now, Target, 1, Through);
  }
}

/// Whether copying upwards could read what it has just written.
static bool overruns(const Value &To, const Value &From, uint64_t Count) {
  if (!(To.provenance() & From.provenance() & region::Tracked))
    return false;
  const Value Distance = compute(Op::Sub, To, From);
  return !Distance.isNumber() ||
         Distance.range().meet(Interval::of({0, Count - 1, 1}, To.size()));
}

Taint Access::copy(const Address &To, const Address &From, Cells Count) {
  const std::optional<uint64_t> Size =
      M.Values.read(Count, Now.Known).constant();
  if (Size && *Size && *Size <= MaxExactBulk && !anySecret(Count) &&
      !overruns(To.Is, From.Is, *Size)) {
    CellBuffer Bytes(*Size);
    load(From, Bytes);
    store(To, Bytes);
    return M.Values.taintOf(Bytes);
  }
  const Taint Copied = scan(From, Count);
  storeAll(To, Count, {1, Copied, false, /*IsBulk=*/true});
  return Copied;
}

void Access::fill(const Address &To, Cells Pattern, Cells Count) {
  const std::optional<uint64_t> Size =
      M.Values.read(Count, Now.Known).constant();
  if (Size && *Size && *Size <= MaxExactBulk && !anySecret(Count)) {
    CellBuffer Bytes(*Size);
    for (auto [I, Byte] : enumerate(Bytes))
      Byte = Pattern[I % Pattern.size()];
    store(To, Bytes);
    return;
  }
  const bool IsSmall = Pattern.size() == 1 || constantIn(Pattern) == 0U;
  storeAll(To, Count, {1, M.Values.taintOf(Pattern), IsSmall, /*IsBulk=*/true});
}

void Access::spread(const Address &To, Taint Stored, Cells Count) {
  storeAll(To, Count, {1, Stored, false, /*IsBulk=*/true});
}

} // namespace onsoc::verifier
