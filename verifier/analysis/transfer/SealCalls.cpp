//===- SealCalls.cpp - What a call to a seal routine does -----------------===//

#include "verifier/analysis/transfer/SealCalls.h"
#include "abi/Seal.h"
#include "verifier/analysis/transfer/Access.h"
#include "verifier/analysis/transfer/StackPointer.h"

using namespace llvm;

namespace onsoc::verifier {

using Does = seal::Routine::Kind;

/// A key from the kernel's is new for as long as the count only goes up.
static void countCall(Machine &M, State &Now) {
  M.assume("'" + abi::SealKeyFunction +
           "' gives a secret that no earlier load of this code was given");
  M.assume("only the seal routines write their count of calls");
  Access Accesses(M, Now);
  const Address At = Accesses.addressIn(Now[M.Sealing.Calls]);
  const Destinations Found = destinationsOf(At.Is, 0, M);
  if (Found.size() != 1 || Found[0].In != Destination::Space::Image ||
      !Found[0].isExact())
    M.giveUp("a seal routine must count its calls in a global variable");
  CellBuffer Count(abi::SealGranule);
  Accesses.load(At, Count);
  if (anySecret(Count))
    M.giveUp("a seal routine's count of calls is secret");
  M.Values.defineOpaque(Count, Now.publicContents());
  Accesses.store(At, Count);
}

const seal::Routine *SealCalls::find(uint64_t Start, int64_t Distance) {
  const auto [Found, IsNew] = Known.try_emplace({Start, Distance});
  if (IsNew)
    Found->second =
        Distance ? seal::recogniseAccess(M.Code, M.Target, Start, Distance)
                 : seal::recogniseOpen(M.Code, M.Target, Start);
  return Found->second ? &*Found->second : nullptr;
}

bool SealCalls::call(State &Now, uint64_t Start) {
  if (Now.Seal && !Now.Seal->HasNonces)
    takeOverNonces(M, Now);
  const seal::Routine *Routine = find(Start, Now.Seal ? Now.Seal->Distance : 0);
  if (!Routine || (Now.Seal && !mayCallSealRoutine(M, Now)))
    return false;

  const Slice Moved = M.Sealing.Value.part(0, Routine->Size);
  CellBuffer Loaded;
  if (Routine->Does == Does::Open) {
    // It traps if it gets no key.
    M.handOver(event::Handover::Receiver::Callee, Now);
    if (Routine->KeyCalls.empty())
      M.assume("the CPU's random numbers cannot be predicted");
    else
      countCall(M, Now);
    // With interrupts on there, the key breaks `interrupts` right after.
    for (const auto &[Call, Source] : Routine->KeyCalls)
      M.Events.add({event::KeyRequest{Start, Source}, Call, nullptr});
    RedZone::release(M, Now);
    openSeal(M, Now);
    M.introduce(Now.edit(M.Sealing.Key), "the seal key");
    M.SealKey = Now[M.Sealing.Key].front().node();
  } else {
    Access Accesses(M, Now,
                    Routine->IsAligned ? Route::AlignedRoutine
                                       : Route::GeneralRoutine);
    M.noteUse(Now[M.Sealing.Address]);
    const Address At = Accesses.addressIn(Now[M.Sealing.Address]);
    if (At.Secret)
      M.giveUp("a seal routine may branch on its address, which is secret");
    if (Routine->Does == Does::Store) {
      M.noteUse(Now[Moved]);
      Accesses.store(At, Now[Moved]);
    } else {
      Loaded.resize(Moved.Size);
      Accesses.load(At, Loaded);
      Loaded.resize(std::max<size_t>(Moved.Size, abi::SealGranule),
                    Cell::constant(0));
    }
  }

  for (const Slice Bytes : Routine->PublicClobbers) {
    M.Values.defineOpaque(
        Now.edit(Bytes),
        Now.publicContents() |
            Taint{0, setOf(region::Image) | setOf(region::Caller)});
    Now.PossibleFlags = UINT16_MAX;
  }
  // Whatever else it leaves in the registers counts as secret.
  NodeId Id = 0;
  unsigned Used = Cell::MaxIndex;
  for (const Slice Bytes : Routine->Clobbers) {
    if (Bytes.overlaps(M.Convention.Flags))
      Now.PossibleFlags = UINT16_MAX;
    if (Used + Bytes.Size > Cell::MaxIndex) {
      Id = M.Values.createOpaque({M.SealKey, 0});
      Used = 0;
    }
    for (Cell &Byte : Now.edit(Bytes))
      Byte = Cell(Id, Used++, /*Secret=*/true);
  }
  copy(Loaded, Now.edit(M.Sealing.Value).begin());
  return true;
}

} // namespace onsoc::verifier
