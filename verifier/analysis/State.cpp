//===- State.cpp - What is known at one point of a path -------------------===//

#include "verifier/analysis/State.h"

using namespace llvm;

namespace onsoc::verifier {

static int64_t pageStart(int64_t Offset) { return Offset & -Memory::PageSize; }

MutableCells Memory::Page::edit() {
  if (Data->UseCount() > 1)
    Data = makeIntrusiveRefCnt<Contents>(*Data);
  return Data->Bytes;
}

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

void Memory::write(RegionId Region, int64_t Offset, Cells Bytes) {
  while (!Bytes.empty()) {
    const int64_t Start = pageStart(Offset);
    const size_t Index = lowerBound(Region, Start);
    if (Index == Pages.size() || Pages[Index].key() != std::pair(Region, Start))
      Pages.insert(Pages.begin() + Index, untouchedPage(Region, Start));
    const Cells Part = Bytes.take_front(PageSize - (Offset - Start));
    copy(Part, &Pages[Index].edit()[Offset - Start]);
    Bytes = Bytes.drop_front(Part.size());
    Offset += Part.size();
  }
}

MutableArrayRef<Memory::Page> Memory::pagesIn(RegionId Region, Wide Begin,
                                              Wide End) {
  const size_t First = lowerBound(Region, Begin - PageSize + 1);
  return MutableArrayRef(Pages).slice(
      First, std::max(lowerBound(Region, End), First) - First);
}

void Memory::populate(RegionId Region, int64_t Begin, int64_t End) {
  const MutableArrayRef<Page> Old = pagesIn(Region, Begin, End);
  ArrayRef<Page> Present = Old;
  std::vector<Page> All;
  for (int64_t Start = pageStart(Begin); Start < End; Start += PageSize)
    All.push_back(!Present.empty() && Present.front().Start == Start
                      ? Present.consume_front()
                      : untouchedPage(Region, Start));
  const auto First = Pages.begin() + (Old.data() - Pages.data());
  Pages.insert(Pages.erase(First, First + Old.size()), All.begin(), All.end());
}

void Memory::discardBelow(RegionId Region, int64_t End) {
  const int64_t Start = pageStart(End);
  Pages.erase(Pages.begin() + lowerBound(Region, INT64_MIN),
              Pages.begin() + lowerBound(Region, Start));
  for (Page &Straddling : pagesIn(Region, Start, End))
    fill(Straddling.edit().take_front(End - Start), Cell::untouched());
}

} // namespace onsoc::verifier
