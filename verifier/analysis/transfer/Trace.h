//===- Trace.h - What the solver tells the checker --------------*- C++ -*-===//
//
// The transfer functions judge nothing. They record events: what an instruction
// does with a secret, and what the analysis could not follow. An event of a
// round that turns out not to be the fixpoint is dropped, and the checker sees
// only the others.
//
//===----------------------------------------------------------------------===//

#ifndef ONSOC_VERIFIER_ANALYSIS_TRANSFER_TRACE_H
#define ONSOC_VERIFIER_ANALYSIS_TRANSFER_TRACE_H

#include "verifier/analysis/code/Program.h"
#include "verifier/analysis/domain/ByteSet.h"
#include "verifier/analysis/domain/History.h"
#include "llvm/ADT/FunctionExtras.h"
#include <memory>
#include <variant>

namespace onsoc::verifier {

/// A call that has not yet returned, and the calls around it.
struct CallChain {
  Position Site;
  const CallChain *Caller;
};

using RegisterList = llvm::SmallVector<Slice, 2>;

/// A place in one of region::Stacks.
struct StackSlot {
  auto key() const { return std::pair(Region, Offset); }

  RegionId Region;
  int64_t Offset;
};

struct Event;

namespace event {

/// What memory may be used for, from least to most.
enum class Clearance : uint8_t { Dram, Output, OnChip };

/// A secret is part of an address, or is stored. Memory has at least Lowest.
struct SecretAddress {
  NodeId Secret;
  Clearance Lowest;
};
struct SecretStore {
  NodeId Secret;
  Clearance Lowest;
};
/// A secret is stored on a stack, where it may stay until that is left. Bytes
/// are as inWholeStack gives them.
struct StackStore {
  NodeId Secret;
  StackRange Bytes;
};
/// A stack is left, and these bytes may not have been wiped.
struct SecretLeft {
  StackRange Bytes;
};
/// A secret picks a path, or whether or how much memory is accessed.
struct SecretChoice {
  NodeId Secret;
};
/// A secret decides how long the instruction takes.
struct VariableTime {
  NodeId Secret;
};
/// Something other than the analysed code can see Event::Registers.
struct Handover {
  enum class Receiver : uint8_t { Callee, Caller, Interrupt };

  NodeId Secret;
  Receiver To;
};
/// A function that needs interrupts off is called while they may be on.
struct UnmaskedCall {
  llvm::StringRef Callee;
};
/// Point is a store or a call in the history. For OutputStore::IsLoan, Claim
/// says that nothing is overwritten.
struct OutputWrite {
  PointId Point;
  llvm::StringRef Claim = {};
};

/// Code that is not analysed could take the pointer to secrets in this slot for
/// an argument.
struct SlotVisible {
  StackSlot Slot;
  llvm::StringRef Callee;
};
struct SlotReloaded {
  StackSlot Slot;
};

/// How much a proof may rest on a claim.
enum class Standing : uint8_t {
  /// The user has said it, or can check it. The report lists it.
  Assumed,
  /// It holds of what onsoc-cc emits. Of other code it is only a guess.
  Conventional,
  /// It keeps the findings precise, and no proof may rest on it.
  Guessed,
};
struct Claim {
  Standing Is;
  llvm::StringRef Text;
};
/// The path cannot be followed further.
struct Gap {
  llvm::StringRef Reason;
};

/// The instruction calls or jumps to code in the file.
struct Call {};
/// The routine at Opener calls Source for a seal key.
struct KeyRequest {
  uint64_t Opener, Source;
};
/// The events of a summary happen here.
struct Summarised {
  std::shared_ptr<const std::vector<Event>> Events;
};
/// The state before an instruction, whose secrets are in Event::Registers.
struct Snapshot {
  llvm::StringRef Text;
};

using Any = std::variant<SecretAddress, SecretStore, StackStore, SecretLeft,
                         SecretChoice, VariableTime, Handover, UnmaskedCall,
                         OutputWrite, SlotVisible, SlotReloaded, Claim, Gap,
                         Call, KeyRequest, Summarised, Snapshot>;

} // namespace event

struct Event {
  event::Any What;
  Position At;
  const CallChain *Callers;
  /// Those that hold the secret.
  RegisterList Registers = {};
};

/// Holds events back while the states that they came from may be superseded.
class Trace {
public:
  /// If IsHasty, a loop does not hold back a secret's store to DRAM, which its
  /// fixpoint would have too.
  explicit Trace(llvm::unique_function<void(const Event &)> Check,
                 bool IsHasty = false)
      : Check(std::move(Check)), IsHasty(IsHasty) {}

  void add(Event Next) {
    const auto *Store = std::get_if<event::SecretStore>(&Next.What);
    if (Starts.empty() || (IsHasty && !Starts.back().IsInTrial && Store &&
                           Store->Lowest == event::Clearance::Dram))
      Check(Next);
    else
      Held.push_back(std::move(Next));
  }

  /// Begins a round of a loop, or a trial of a callee in a state that may lack
  /// what it reads. Each ends by one of the next three, and they nest.
  void beginRound() {
    Starts.push_back({Held.size(), !Starts.empty() && Starts.back().IsInTrial});
  }
  void beginTrial() { Starts.push_back({Held.size(), true}); }
  void discard() {
    Held.erase(Held.begin() + Starts.pop_back_val().Index, Held.end());
  }
  void commit() {
    Starts.pop_back();
    if (!Starts.empty())
      return;
    for (const Event &Each : Held)
      Check(Each);
    Held.clear();
  }
  std::vector<Event> take() {
    std::vector<Event> Taken(Held.begin() + Starts.back().Index, Held.end());
    discard();
    return Taken;
  }

private:
  struct Start {
    size_t Index;
    bool IsInTrial;
  };

  llvm::unique_function<void(const Event &)> Check;
  bool IsHasty;
  std::vector<Event> Held;
  llvm::SmallVector<Start> Starts;
};

} // namespace onsoc::verifier

#endif // ONSOC_VERIFIER_ANALYSIS_TRANSFER_TRACE_H
