//===- StackAreas.cpp - Bytes of the stack with two names -----------------===//

#include "verifier/analysis/transfer/StackAreas.h"
#include "verifier/analysis/transfer/Overflow.h"
#include "llvm/ADT/Sequence.h"

using namespace llvm;

namespace onsoc::verifier {

static constexpr int64_t MaxStackSize = 1 << 18;

void noteAccess(Machine &M, const State &Now, StackRange Bytes) {
  addToFootprint(M, Now, Bytes);
  if (M.NoteStackAccess)
    M.NoteStackAccess(Bytes);
}

static StackRange allOf(RegionId Area) { return {Area, INT32_MIN, INT32_MAX}; }

SmallVector<RegionId> areasBeside(const State &Now, RegionId Own) {
  SmallVector<RegionId> Others;
  for (const RegionId Area :
       seq<RegionId>(region::Stack, region::Stack + Now.Areas.size()))
    if (Area != Own &&
        (!Now.hasArea(Own) || inWholeStack(Now, allOf(Area)).Region ==
                                  inWholeStack(Now, allOf(Own)).Region))
      Others.push_back(Area);
  return Others;
}

static bool hasAreaBelow(State &Now, RegionId Area) {
  return Now.hasArea(Area + 1) && !Now.area(Area + 1).OnChipSize;
}

bool mayAliasOtherArea(State &Now, StackRange Bytes) {
  // An area that has been closed has given its bytes back.
  if (!Now.hasArea(Bytes.Region))
    return true;
  bool Overlaps = false;
  if (Bytes.Region != region::Stack) {
    StackArea &Own = Now.area(Bytes.Region);
    Overlaps = Bytes.End > Own.Ceiling;
    if (!Overlaps)
      Own.Reach = std::max(Own.Reach, Bytes.End);
  }
  if (hasAreaBelow(Now, Bytes.Region)) {
    StackArea &Below = Now.area(Bytes.Region + 1);
    Overlaps |= Bytes.Begin - Below.Origin < Below.Reach;
    Below.Ceiling = std::min(Below.Ceiling, Bytes.Begin - Below.Origin);
  }
  return Overlaps;
}

StackRange liveBytesOf(Machine &M, State &Now, RegionId Area) {
  const std::optional<StackSlot> Top = M.stackPointer(Now);
  int64_t Begin = Top && Top->Region == Area ? Top->Offset : 0, End = 0;
  if (hasAreaBelow(Now, Area))
    Begin = std::min(Begin, Now.area(Area + 1).Origin);
  if (Area != region::Stack)
    End = Now.area(Area).Reach;
  const auto Pages = Now.Written.pagesIn(Area, INT32_MIN, INT32_MAX);
  Begin -= RedZoneSize;
  if (Pages.empty())
    return {Area, Begin, End};
  return {Area, std::min(Begin, Pages.front().Start),
          std::max(End, Pages.back().Start + Memory::PageSize)};
}

bool populate(Machine &M, State &Now, StackRange Bytes) {
  if (Bytes.End - Bytes.Begin > MaxStackSize) {
    M.giveUp("a stack of more than 256 KiB is indexed");
    return false;
  }
  M.Steps += (Bytes.End - Bytes.Begin) / (4 * Memory::PageSize);
  Now.Written.populate(Bytes.Region, Bytes.Begin, Bytes.End);
  return true;
}

void addStray(State &Now, Taint Stored) {
  Now.Stray |= Stored | Taint{0, setOf(region::Forged)};
}

void storeToOtherAreas(Machine &M, State &Now, RegionId Own, Taint Stored) {
  // Under another name, a byte does not say whether it was sealed.
  addStray(Now, Stored | Taint{M.SealKey, 0});
  for (const RegionId Area : areasBeside(Now, Own)) {
    noteAccess(M, Now, allOf(Area));
    populate(M, Now, liveBytesOf(M, Now, Area));
    for (Memory::Page &Page : Now.Written.pagesIn(Area, INT32_MIN, INT32_MAX))
      Page.Noted.Indexed = ~Memory::ByteMask(0);
  }
}

Taint loadFromOtherAreas(Machine &M, State &Now, RegionId Own) {
  if (M.relyOn(event::Standing::Guessed,
               "a part of the stack that is allocated or "
               "aligned at run time has only one name"))
    return {};
  Taint Found = Now.Stray | Now.publicContents() | Taint{M.SealKey, 0};
  for (const RegionId Area : areasBeside(Now, Own)) {
    noteAccess(M, Now, allOf(Area));
    for (const Memory::Page &Page :
         Now.Written.pagesIn(Area, INT32_MIN, INT32_MAX))
      M.Values.gather(Page.Data->Bytes, Found);
  }
  return Found;
}

} // namespace onsoc::verifier
