//===- Join.cpp - Where paths meet ----------------------------------------===//

#include "verifier/analysis/Join.h"
#include "verifier/analysis/Context.h"
#include <cstring>

using namespace llvm;

namespace onsoc::verifier {

static bool sameCells(Cells A, Cells B) {
  return std::memcmp(A.data(), B.data(), A.size() * sizeof(Cell)) == 0;
}

/// A node claims that its copies are equal, so only one that this meeting has
/// made, which has no copies, can stand for a different cell.
bool Joiner::standsFor(Cells Word, Cells Other) const {
  for (size_t At = 0, Length = 0; At < Word.size(); At += Length) {
    Length = runLength(Word.drop_front(At));
    const Cells Own = Word.slice(At, Length), Theirs = Other.slice(At, Length);
    if (Own == Theirs)
      continue;
    const Node &Made = Ctx.Values[Own[0].node()];
    if (Own[0].hasNode() &&
        (Made.Is != Node::Kind::Joined || Made.Detail != Meeting))
      return false;
    for (auto [A, B] : zip_equal(Own, Theirs))
      if (B.isSecret() && !A.isSecret())
        return false;
    // A branch may have said more of the whole word than its bytes show.
    Value Narrower = Own[0].isConstant()
                         ? Ctx.Values.read(Other, *OtherFacts).bytes(At, Length)
                         : Ctx.Values.read(Theirs, *OtherFacts);
    if (Own[0].isConstant() || anySecret(Word))
      Narrower.DerivedFrom &= Own[0].isConstant() ? 0 : region::Tracked;
    if (!Ctx.Values.read(Own, *OwnFacts)
             .covers(Ctx.Layout.withAddresses(std::move(Narrower))))
      return false;
  }
  return true;
}

void Joiner::joinWord(MutableCells Into, Cells Other) {
  if (sameCells(Into, Other))
    return;
  const size_t Size = Into.size(), Half = Size / 2;
  if (Size == 8 && !Into[Half].follows(Into[Half - 1]) &&
      !Other[Half].follows(Other[Half - 1]) &&
      !(constantIn(Into) && Ctx.File.isAbsoluteAddress(*constantIn(Into)))) {
    joinWord(Into.take_front(Half), Other.take_front(Half));
    joinWord(Into.drop_front(Half), Other.drop_front(Half));
    return;
  }

  if (Meeting && standsFor(Into, Other))
    return;
  Changed = true;

  Inputs Both = Ctx.Values.inputsOf(Into);
  Ctx.Values.gather(Other, Both);
  Value Joined = Ctx.Layout.withAddresses(Ctx.Values.read(Into, *OwnFacts));
  Value Theirs = Ctx.Layout.withAddresses(Ctx.Values.read(Other, *OtherFacts));
  if (Meeting)
    Joined.widen(Theirs, Both.Secret ? ArrayRef<uint64_t>() : Limits);
  else
    Joined.join(Theirs);

  if (IsImpatient && Joined.isNumber())
    Joined = Value::any(Size, Joined.DerivedFrom);

  const unsigned SecretBytes = secretBytesOf(Into) | secretBytesOf(Other);
  Cell Fresh[8];
  const MutableCells Word(Fresh, Size);
  Ctx.Values.define(Word, Joined, SecretBytes, Both.Secret);
  if (Word[0].hasNode())
    Ctx.Values.markJoined(Word[0].node(), Meeting);

  // Beside a secret, a byte that both agree on is worth more than a range.
  const bool KeepCommon = SecretBytes && Joined.isNumber() && !IsImpatient;
  for (size_t I = 0; I < Size; ++I)
    if (!KeepCommon || Into[I] != Other[I] || Into[I].isSecret())
      Into[I] = Word[I];
}

void Joiner::joinCells(MutableCells Into, Cells Other) {
  const size_t WordSize = Ctx.Convention.PointerSize;
  for (size_t Line = 0; Line < Into.size(); Line += Cell::MaxIndex) {
    const size_t End = std::min(Line + Cell::MaxIndex, Into.size());
    if (sameCells(Into.slice(Line, End - Line), Other.slice(Line, End - Line)))
      continue;
    for (size_t At = Line; At < End; At += WordSize) {
      const size_t Size = std::min(WordSize, End - At);
      joinWord(Into.slice(At, Size), Other.slice(At, Size));
    }
  }
}

void Joiner::blend(MutableCells Into, const Facts &IfOwn, Cells Other,
                   const Facts &IfOther) {
  OwnFacts = &IfOwn;
  OtherFacts = &IfOther;
  joinCells(Into, Other);
}

void Joiner::chooseSecretly(MutableCells Into, Cells Other, const Facts &Known,
                            NodeId Secret) {
  const size_t WordSize = Ctx.Convention.PointerSize;
  for (size_t At = 0; At < Into.size(); At += WordSize) {
    const MutableCells Word = Into.drop_front(At).take_front(WordSize);
    const Cells Theirs = Other.slice(At, Word.size());
    if (identical(Word, Theirs))
      continue;
    unsigned SecretBytes = 0;
    for (size_t I = 0; I < Word.size(); ++I)
      SecretBytes |= (Word[I].isSecret() || !identical(Word[I], Theirs[I]))
                     << I;
    Value Either = Ctx.Layout.withAddresses(Ctx.Values.read(Word, Known));
    Either.join(Ctx.Layout.withAddresses(Ctx.Values.read(Theirs, Known)));
    Ctx.Values.define(Word, Either, SecretBytes, Secret);
  }
}

void Joiner::renew(State &Now, const Facts &Known) {
  const size_t WordSize = Ctx.Convention.PointerSize;
  auto Renew = [&](MutableCells Bytes) {
    for (size_t At = 0; At < Bytes.size(); At += WordSize) {
      const MutableCells Word = Bytes.drop_front(At).take_front(WordSize);
      if (any_of(Word, std::mem_fn(&Cell::hasNode)))
        Ctx.Values.define(Word, Ctx.Values.read(Word, Known),
                          secretBytesOf(Word),
                          Ctx.Values.inputsOf(Word).Secret);
    }
  };
  Renew(Now.Registers);
  // Outside the stack, an untouched byte stands for any public one.
  for (Memory::Page &Each : Now.Written.Pages)
    for (Cell &Byte : Each.edit())
      if (Byte.isSecret())
        Renew(Byte);
      else
        Byte = Cell::untouched();
}

void Joiner::joinPage(Memory::Page &Into, const Memory::Page &Other) {
  if (Into.Data == Other.Data)
    return;
  Memory::PageCells Own = Into.Data->Bytes, Theirs = Other.Data->Bytes;
  // An untouched byte of the stack is just unknown. Elsewhere it stands for
  // what the region is declared to hold, which covers all but a stray secret.
  if (!(setOf(Into.Region) & region::Stacks))
    for (auto [I, A, B] : enumerate(Own, Theirs)) {
      if (A.isUntouched() == B.isUntouched())
        continue;
      const bool IsStray = (A.isSecret() || B.isSecret()) &&
                           !Ctx.isDeclaredSecret(Into.Region, Into.Start + I);
      if (IsStray)
        continue;
      Changed |= !A.isUntouched();
      A = B = Cell::untouched();
    }
  joinCells(Own, Theirs);
  if (!sameCells(Own, Into.Data->Bytes))
    copy(Own, Into.edit().begin());
}

void Joiner::joinMemory(Memory &Into, const Memory &Other) {
  std::vector<Memory::Page> Pages;
  auto Own = Into.Pages.begin();
  auto Theirs = Other.Pages.begin();
  while (Own != Into.Pages.end() || Theirs != Other.Pages.end()) {
    const bool InOwn =
        Own != Into.Pages.end() &&
        (Theirs == Other.Pages.end() || Own->key() <= Theirs->key());
    const auto [Region, Start] = InOwn ? Own->key() : Theirs->key();
    const bool InTheirs = Theirs != Other.Pages.end() &&
                          Theirs->key() == std::pair(Region, Start);
    Memory::Page Next =
        InOwn ? std::move(*Own++) : Memory::untouchedPage(Region, Start);
    joinPage(Next, InTheirs ? *Theirs++ : Memory::untouchedPage(Region, Start));
    if (!all_of(Next.Data->Bytes, [](Cell Byte) { return Byte.isUntouched(); }))
      Pages.push_back(std::move(Next));
  }
  Into.Pages = std::move(Pages);
}

bool Joiner::join(State &Into, const State &Other) {
  OwnFacts = &Into.Known;
  OtherFacts = &Other.Known;
  const Slice Lasting{0, Ctx.Convention.Temporaries.Offset};
  joinCells(Into.edit(Lasting), Other[Lasting]);
  joinMemory(Into.Written, Other.Written);
  Changed |= Ctx.Values.joinFacts(Into.Known, Other.Known, Meeting != 0);

  auto Include = [&](auto &Own, auto Theirs) {
    Changed |= (Own | Theirs) != Own;
    Own |= Theirs;
  };
  Include(Into.PossibleFlags, Other.PossibleFlags);
  Include(Into.Escaped, Other.Escaped);
  Include(Into.Spoiled, Other.Spoiled);
  Include(Into.InterruptsMayBeOn, Other.InterruptsMayBeOn);
  Changed |= Other.TopStack > Into.TopStack;
  Into.TopStack = std::max(Into.TopStack, Other.TopStack);
  Into.PartlyPublic |= Other.PartlyPublic;
  Into.Spoiler = Into.Spoiler ? Into.Spoiler : Other.Spoiler;
  Into.Exposed |= Other.Exposed;
  return Changed;
}

} // namespace onsoc::verifier
