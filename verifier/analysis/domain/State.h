//===- State.h - What may hold at one point of the program ------*- C++ -*-===//

#ifndef ONSOC_VERIFIER_ANALYSIS_DOMAIN_STATE_H
#define ONSOC_VERIFIER_ANALYSIS_DOMAIN_STATE_H

#include "verifier/analysis/domain/ByteSet.h"
#include "verifier/analysis/domain/Exposure.h"
#include "verifier/analysis/domain/History.h"
#include "verifier/analysis/domain/Memory.h"
#include "verifier/analysis/domain/Nodes.h"

namespace onsoc::verifier {

/// What the branches taken so far imply.
struct PathKnowledge {
  Facts Known;
  /// Bit N is set if the flags may spell N: bit 0 for N, then Z, V and C.
  uint16_t PossibleFlags = UINT16_MAX;
  Exposure Exposed;
  PointId Path = 0;
};

/// A part of the stack in which offsets are exact. Realigning the stack, or
/// allocating on it, opens another area below the last.
struct StackArea {
  /// What the address of offset 0 is known to be a multiple of.
  uint64_t Alignment = 1;
  /// The highest and the lowest offset of the area before at which this one
  /// may start.
  int64_t Origin = 0, LowestOrigin = INT32_MIN;
  /// If not 0, it is a stack of its own, with so many on-chip bytes below it.
  int64_t OnChipSize = 0;
  /// The area has been accessed below Reach, and the one before it from
  /// Ceiling up. Both count from this area's start.
  int64_t Reach = 0, Ceiling = INT32_MAX;
  /// If it was opened by `sub`: the old stack pointer, and the amount.
  Word Before, Amount;
  /// What frames that have ended may have left in untouched bytes below
  /// StaleEnd.
  Taint Stale;
  int64_t StaleEnd = INT64_MIN;
};

/// See Seal.h.
struct SealedStack {
  auto key() const { return std::tuple(Region, Top, Distance, HasNonces); }

  /// So many bytes are sealed below Top, and as many above it are nonces.
  RegionId Region;
  int64_t Top, Distance;
  /// Whether only the routines have changed the key and the counter.
  bool IsIntact = true;
  /// Whether the nonces have been cleared, and given over to the routines.
  bool HasNonces = false;
};

struct State : PathKnowledge {
  Cells operator[](Slice Bytes) const {
    return Cells(Registers).slice(Bytes.Offset, Bytes.Size);
  }
  MutableCells edit(Slice Bytes) {
    return MutableCells(Registers).slice(Bytes.Offset, Bytes.Size);
  }

  /// Unless they are watched, pointers into the image are public anyway, but
  /// for what their marks say.
  RegionSet mustFollow(RegionSet Provenance) const {
    return Provenance & region::Tracked &
           (Exposed.Watched | ~setOf(region::Image));
  }
  void escape(RegionSet Provenance) {
    Escaped |= mustFollow(Provenance);
    Aliased |= Provenance & (region::Undeclared | region::Stacks);
  }
  /// What may be read from memory that is not followed.
  Taint publicContents() const { return {0, setOf(region::Foreign) | Escaped}; }
  /// What frames that have ended may have left at this offset, or above it.
  Taint staleAt(RegionId Stack, int64_t Offset) const {
    if (!hasArea(Stack))
      return {};
    const StackArea &Area = Areas[Stack - region::Stack];
    return Offset < Area.StaleEnd ? Area.Stale : Taint();
  }
  /// All that untouched bytes may hold from there up. Those of a further area
  /// may have been written under another name.
  Taint untouchedAt(RegionId Stack, int64_t Offset) const {
    return publicContents() | staleAt(Stack, Offset) |
           (Stack == region::Stack ? Taint() : Stray);
  }
  void adopt(PathKnowledge Learnt) {
    static_cast<PathKnowledge &>(*this) = std::move(Learnt);
  }
  StackArea &area(RegionId Stack) { return Areas[Stack - region::Stack]; }
  bool hasArea(RegionId Stack) const {
    return Stack - region::Stack < Areas.size();
  }

  bool isOnChipStack() const {
    return llvm::any_of(Areas,
                        [](const StackArea &Each) { return Each.OnChipSize; });
  }

  std::vector<Cell> Registers;
  /// The stack, and elsewhere the secrets that lie where none is declared.
  Memory Written;
  /// The bytes of outputs that are certain to be public.
  Memory PublicOutput;
  /// One for each of region::Stacks that is in use.
  llvm::SmallVector<StackArea, 1> Areas;
  /// See Overflow.h.
  ByteSet Unwiped;
  /// For as long as the key may be in its register.
  std::optional<SealedStack> Seal;

  /// The regions whose addresses may be in memory that is not followed.
  RegionSet Escaped = 0;
  /// Those where no secret is declared, but to which a foreign pointer may
  /// lead. That matters once one is stored there. The stack counts only if its
  /// address was plainly given away as a public one.
  RegionSet Aliased = 0;
  /// The declared buffers that may have been written to.
  RegionSet Modified = 0;
  /// The regions in which a secret may lie at an unknown offset, and one of
  /// those secrets.
  RegionSet Tainted = 0;
  NodeId TaintedBy = 0;
  /// All that indexed stores may have put where Memory::Notes::Indexed says.
  Taint Stray;
  /// All that any call has found below the stack pointer. An access at no known
  /// offset may reach it, even while StackArea::Stale leaves it out.
  Taint LeftBelow;
  /// Whether a store may have broken the rule, or needed its waiver. Until
  /// then, memory holds only the secrets that annotations have let it take.
  bool HasStoredInClear = false;
  /// Whether any byte may be noted as Lent.
  bool HasLentStack = false;
  bool InterruptsMayBeOn = true;
  /// Whether an event already says that a secret is open to interrupts.
  bool IsInterruptible = false;

  // The rest only guides the widening or the report. It is no part of the
  // order.

  /// The last two constants to be compared, which the flags do not remember. A
  /// loop may end when the first reaches the second.
  int64_t LastCount = 0, LastBound = 0;
  /// The pointer variables that were read since the last call, each with the
  /// address that it starts as.
  llvm::SmallVector<std::pair<uint64_t, uint64_t>, 0> PointerVariables;
};

/// What the states of one analysis share.
struct Domain {
  Domain(const AddressSpace &Addresses, unsigned WordSize,
         unsigned RegisterBytes)
      : Addresses(Addresses), WordSize(WordSize), RegisterBytes(RegisterBytes),
        Values(Addresses) {}

  /// The value of a word, in which an absolute address counts as a pointer.
  Value readAddress(Cells Bytes, const Facts &Known) const {
    return Addresses.withAddresses(Values.read(Bytes, Known));
  }
  JoinId newJoin() { return ++LastJoin; }

  const AddressSpace &Addresses;
  const unsigned WordSize;
  /// How many bytes of the register file last from one instruction to the next.
  const unsigned RegisterBytes;
  Nodes Values;
  History Past;

private:
  JoinId LastJoin = 0;
};

} // namespace onsoc::verifier

#endif // ONSOC_VERIFIER_ANALYSIS_DOMAIN_STATE_H
