//===- Memory.cpp - Bytes at known offsets of known regions ---------------===//

#include "verifier/analysis/domain/Memory.h"
#include "llvm/Support/MathExtras.h"

using namespace llvm;

namespace onsoc::verifier {

static int64_t pageStart(int64_t Offset) { return Offset & -Memory::PageSize; }

MutableCells Memory::Page::edit() {
  if (Data->UseCount() > 1)
    Data = makeIntrusiveRefCnt<Contents>(*Data);
  return Data->Bytes;
}

Memory::ByteMask Memory::Page::bytesIn(Wide Begin, Wide End) const {
  auto Below = [&](Wide Offset) {
    return maskTrailingOnes<ByteMask>(
        std::clamp<Wide>(Offset - Start, 0, PageSize));
  };
  return Below(End) & ~Below(Begin);
}

Memory::ByteMask Memory::Page::untouched() const {
  ByteMask Found = 0;
  for (auto [I, Byte] : enumerate(Data->Bytes))
    Found |= ByteMask(Byte.isUntouched()) << I;
  return Found;
}

void Memory::Page::erase(ByteMask Bytes) {
  Noted = Noted & ~Bytes;
  for (; Bytes; Bytes &= Bytes - 1)
    if (!Data->Bytes[countr_zero(Bytes)].isUntouched())
      edit()[countr_zero(Bytes)] = Cell::untouched();
}

bool Memory::Page::isBlank() const { return Noted == Notes() && !~untouched(); }

Memory::Page Memory::untouchedPage(RegionId Region, int64_t Start) {
  Page Fresh{Region, Start, makeIntrusiveRefCnt<Contents>()};
  Fresh.Data->Bytes.fill(Cell::untouched());
  return Fresh;
}

size_t Memory::lowerBound(RegionId Region, Wide Start) const {
  return partition_point(Pages,
                         [&](const Page &Each) {
                           return Each.Region != Region ? Each.Region < Region
                                                        : Each.Start < Start;
                         }) -
         Pages.begin();
}

Memory::Page &Memory::pageAt(RegionId Region, int64_t Start) {
  const size_t Index = lowerBound(Region, Start);
  if (Index == Pages.size() || Pages[Index].key() != std::pair(Region, Start))
    Pages.insert(Pages.begin() + Index, untouchedPage(Region, Start));
  return Pages[Index];
}

void Memory::read(RegionId Region, int64_t Offset, MutableCells Into) const {
  while (!Into.empty()) {
    const int64_t Start = pageStart(Offset);
    const size_t Index = lowerBound(Region, Start);
    const MutableCells Part = Into.take_front(PageSize - (Offset - Start));
    if (Index < Pages.size() && Pages[Index].key() == std::pair(Region, Start))
      std::copy_n(&Pages[Index].Data->Bytes[Offset - Start], Part.size(),
                  Part.begin());
    else
      fill(Part, Cell::untouched());
    Into = Into.drop_front(Part.size());
    Offset += Part.size();
  }
}

template <typename Function>
static void forEachPart(int64_t Offset, Cells Bytes, Function Visit) {
  while (!Bytes.empty()) {
    const Cells Part =
        Bytes.take_front(Memory::PageSize - (Offset - pageStart(Offset)));
    Visit(Offset, Part);
    Bytes = Bytes.drop_front(Part.size());
    Offset += Part.size();
  }
}

void Memory::write(RegionId Region, int64_t Offset, Cells Bytes) {
  forEachPart(Offset, Bytes, [&](int64_t At, Cells Part) {
    Page &Into = pageAt(Region, pageStart(At));
    copy(Part, &Into.edit()[At - Into.Start]);
    if (!(Into.Noted == Notes()))
      Into.Noted = Into.Noted & ~Into.bytesIn(At, Wide(At) + Part.size());
  });
}

void Memory::replace(RegionId Region, int64_t Offset, Cells Bytes) {
  forEachPart(Offset, Bytes, [&](int64_t At, Cells Part) {
    Page &Into = pageAt(Region, pageStart(At));
    copy(Part, &Into.edit()[At - Into.Start]);
  });
}

Memory::Notes Memory::notesAt(RegionId Region, int64_t Offset,
                              unsigned Size) const {
  assert(Size <= PageSize && "a mask has no room for that many bytes");
  Notes Found;
  for (const Page &Each : pagesIn(Region, Offset, Wide(Offset) + Size)) {
    auto Align = [&](ByteMask Bytes) {
      return Each.Start <= Offset ? Bytes >> (Offset - Each.Start)
                                  : Bytes << (Each.Start - Offset);
    };
    Found = Found | Notes{Align(Each.Noted.Saved), Align(Each.Noted.Indexed),
                          Align(Each.Noted.Lent), Align(Each.Noted.Sealed),
                          Align(Each.Noted.Clear)};
  }
  return Found & maskTrailingOnes<ByteMask>(Size);
}

ArrayRef<Memory::Page> Memory::pagesIn(RegionId Region, Wide Begin,
                                       Wide End) const {
  const size_t First = lowerBound(Region, Begin - PageSize + 1);
  size_t Last = First;
  while (Last < Pages.size() && Pages[Last].Region == Region &&
         Pages[Last].Start < End)
    ++Last;
  return ArrayRef(Pages).slice(First, Last - First);
}

MutableArrayRef<Memory::Page> Memory::pagesIn(RegionId Region, Wide Begin,
                                              Wide End) {
  const ArrayRef<Page> Found = std::as_const(*this).pagesIn(Region, Begin, End);
  return MutableArrayRef(Pages).slice(Found.data() - Pages.data(),
                                      Found.size());
}

NodeId Memory::secretIn(RegionSet Regions) const {
  for (const Page &Each : Pages)
    if (setOf(Each.Region) & Regions)
      for (const Cell Byte : Each.Data->Bytes)
        if (Byte.isSecret())
          return Byte.node();
  return 0;
}

void Memory::populate(RegionId Region, int64_t Begin, int64_t End) {
  if (Begin >= End)
    return;
  const MutableArrayRef<Page> Old = pagesIn(Region, Begin, End);
  ArrayRef<Page> Present = Old;
  if (Old.size() == size_t(divideCeil(End - pageStart(Begin), PageSize)))
    return;
  Page Blank = untouchedPage(Region, 0);
  std::vector<Page> All;
  for (Blank.Start = pageStart(Begin); Blank.Start < End;
       Blank.Start += PageSize)
    All.push_back(!Present.empty() && Present.front().Start == Blank.Start
                      ? Present.consume_front()
                      : Blank);
  const auto First = Pages.begin() + (Old.data() - Pages.data());
  Pages.insert(Pages.erase(First, First + Old.size()), All.begin(), All.end());
}

Memory Memory::extract(RegionId Region, Wide Begin, Wide End) {
  Memory Taken;
  const MutableArrayRef<Page> Within = pagesIn(Region, Begin, End);
  for (Page &Each : Within) {
    const ByteMask Bytes = Each.bytesIn(Begin, End);
    Page Part = Each;
    Part.erase(~Bytes);
    if (~Bytes)
      Each.erase(Bytes);
    else
      Each.Data.reset();
    if (!Part.isBlank())
      Taken.Pages.push_back(std::move(Part));
  }
  const auto First = Pages.begin() + (Within.data() - Pages.data());
  Pages.erase(std::remove_if(First, First + Within.size(),
                             [](const Page &Each) { return !Each.Data; }),
              First + Within.size());
  return Taken;
}

void Memory::overlay(const Memory &Other) {
  for (const Page &Each : Other.Pages) {
    Page &Into = pageAt(Each.Region, Each.Start);
    for (auto [Own, Theirs] : zip_equal(Into.edit(), Each.Data->Bytes))
      if (!Theirs.isUntouched())
        Own = Theirs;
    Into.Noted = Into.Noted | Each.Noted;
  }
}

} // namespace onsoc::verifier
