//===- ByteSet.cpp - Which bytes of the stack -----------------------------===//

#include "verifier/analysis/domain/ByteSet.h"
#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace onsoc::verifier {

size_t ByteSet::lowerBound(RegionId Region, int64_t Offset) const {
  return partition_point(Ranges,
                         [&](const StackRange &Each) {
                           return std::pair(Each.Region, Each.End) <
                                  std::pair(Region, Offset);
                         }) -
         Ranges.begin();
}

bool ByteSet::insert(StackRange Bytes) {
  const auto First = Ranges.begin() + lowerBound(Bytes.Region, Bytes.Begin);
  auto Last = First;
  for (; Last != Ranges.end() && Last->Region == Bytes.Region &&
         Last->Begin <= Bytes.End;
       ++Last) {
    if (Last->Begin <= Bytes.Begin && Bytes.End <= Last->End)
      return false;
    Bytes.Begin = std::min(Bytes.Begin, Last->Begin);
    Bytes.End = std::max(Bytes.End, Last->End);
  }
  Ranges.insert(Ranges.erase(First, Last), Bytes);
  return true;
}

bool ByteSet::insert(const ByteSet &Other) {
  bool HasGrown = false;
  for (const StackRange Bytes : Other)
    HasGrown |= insert(Bytes);
  return HasGrown;
}

void ByteSet::erase(StackRange Bytes) {
  const auto First = Ranges.begin() + lowerBound(Bytes.Region, Bytes.Begin + 1);
  auto Last = First;
  SmallVector<StackRange, 2> Ends;
  for (; Last != Ranges.end() && Last->Region == Bytes.Region &&
         Last->Begin < Bytes.End;
       ++Last) {
    if (Last->Begin < Bytes.Begin)
      Ends.push_back({Bytes.Region, Last->Begin, Bytes.Begin});
    if (Last->End > Bytes.End)
      Ends.push_back({Bytes.Region, Bytes.End, Last->End});
  }
  Ranges.insert(Ranges.erase(First, Last), Ends.begin(), Ends.end());
}

bool ByteSet::overlaps(StackRange Bytes) const {
  const size_t Next = lowerBound(Bytes.Region, Bytes.Begin + 1);
  return Next < Ranges.size() && Ranges[Next].Region == Bytes.Region &&
         Ranges[Next].Begin < Bytes.End;
}

} // namespace onsoc::verifier
