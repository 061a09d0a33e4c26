//===- Analysis.h - Checks one function -------------------------*- C++ -*-===//
//
// This comment is the specification of the analysis. docs/analysis.md has the
// glossary.
//
//   code/      binds the files, decodes them and builds flow graphs, once
//   domain/    the lattice
//   seal/      proves that a routine encrypts, by symbolic execution
//   transfer/  the rule for each effect
//   solver/    the fixpoint, over blocks, loops and calls
//   check/     holds the fixpoint to the rules
//
// THE LATTICE
//
// A state (State.h) stands for a set of *pairs* of machine states, from two
// runs that differ only in their secrets and have so far taken the same path.
// It maps each byte of the registers and the stack to a cell (Cell.h):
//
//   cell  = constant | byte i of a node | any public byte;  public < secret
//   node  = one execution of one effect, or a phi; it has a value
//   value = a few forms, and a provenance                           (Value.h)
//   form  = a strided range, plus and minus the addresses of regions
//
// A public byte is equal in both runs, and two bytes that are the same cell are
// equal within a run. A word is in one of its forms. Its provenance has each
// region whose address went into it as data. Beside the cells, a state has sets
// of regions: those whose address has been stored where it is not followed
// (Escaped), has decided a branch or an index (Exposure.h), or that may hold a
// secret at an unknown offset (Tainted), perhaps by another name (Aliased).
//
// The order is pointwise. The join (Join.h) gives a word on which two states
// differ a new phi that covers both; the widening also drops bounds, so that
// every chain is finite.
//
// THE RULE FOR EACH EFFECT (isa/Effect.h)
//
//   Copy, Extend, Permute   Cells move, with all that is known of them.
//   Add, Sub                Forms add; addresses that are subtracted cancel.
//   Other arithmetic, Mix   A number, with the provenance of the operands.
//                           Each byte is secret if one that it depends on is.
//   Flags, Test, Select     Flags remember their operands. A public condition
//                           narrows them on each side, and exposes any address
//                           that it shows. A secret one makes the result
//                           secret.
//   Load                    The join of each place that the address may be
//                           (Places.h): its form's region or, with no form,
//                           public memory and each region that is in its
//                           provenance or Exposed. Once decisions have shown
//                           more than a few bits of an address or a distance,
//                           any large offset may lead to those too. Declared
//                           memory gives what is declared, and public memory
//                           anything that has Escaped.
//   Store                   A strong update at one known offset, or else a weak
//                           update of every byte in range (Stack.h). Off the
//                           stack, the stored word's provenance escapes. A
//                           secret may go to a stack that is on-chip, or under
//                           a waiver to any, if it is wiped (Overflow.h).
//   CopyMemory, FillMemory  A load and a store of each byte in range.
//   Jump, Return            To every member of the target. Any other is a gap.
//   Call                    The callee in this state, or a summary of it that
//                           covers this state (Summaries.h). Code that is not
//                           analysed may write all that has escaped, and must
//                           not get a pointer to secrets (Outside.h). An import
//                           is each definition in the other files (Program.h),
//                           and an ifunc all that its resolver may return
//                           (Candidates.h). A routine that is proved to encrypt
//                           the stack is a load or a store (Seal.h).
//   SystemCall, Breakpoint  Like such a call.
//   (Un)MaskInterrupts      Set a flag of the state.
//   Sign, WriteMode, ...    See Modes.h.
//
// SOLVING, THEN CHECKING
//
// The rules above judge nothing. They record events (Trace.h), and those of a
// loop or a recursion are held back until it has reached its fixpoint. The
// checker then finds `store`, `address`, `branch`, `timing`, `call`, `residue`
// and `interrupts` in the events, and `scratch` in the history (Overwrites.h).
//
// WHY A PROOF IS TRUE
//
// The entry state covers every pair of entries that the declaration allows.
// Each rule maps a pair that its state covers to one that its result covers,
// given that the lifter omits no dependency and that the code is memory-safe:
//
//   - an access through a pointer stays in that pointer's object, and neither
//     an index nor an address wraps around;
//   - saved registers, return addresses and stack canaries are in no object;
//   - nothing reads a byte of the stack that no function has written for it.
//
// The two runs part only at a branch on a secret, which is a finding. Joins and
// widening only go up, and a loop or a summary is accepted only once its entry
// covers all that arrives there, but for registers that it overwrites unread.
// So by induction on the length of a run, every step of it is covered by a
// state whose events were checked, or by a gap. With no finding and no gap, no
// address, branch, stored byte or register that the rules speak of differs
// between the two runs, but for ciphertext under a pad that is used once
// (docs/sealing.md).
//
// Anything else that a rule relies on is a claim (event::Standing). The report
// lists those that the user made or can check. A guess serves only to keep the
// findings precise, and a function that needs one is never proved.
//
//===----------------------------------------------------------------------===//

#ifndef ONSOC_VERIFIER_ANALYSIS_ANALYSIS_H
#define ONSOC_VERIFIER_ANALYSIS_ANALYSIS_H

#include "verifier/analysis/check/Outcome.h"
#include "verifier/analysis/code/FileCode.h"

namespace onsoc::verifier {

struct AnalysisOptions {
  static constexpr uint64_t DefaultEffort = 10'000'000;

  bool Kernel = false;
  /// Whether to fill Outcome::Listing, and whether with whole states.
  bool Listing = false, States = false;
  /// How many instructions may be interpreted.
  uint64_t Effort = DefaultEffort;
  /// Whether the declaration is an entry, and not the file's own record.
  bool IsEntry = false;
  /// Whether to tell `wiped-store` from `store`.
  bool AllowsWipedStores = false;
  bool ChecksTiming = false;
};

/// Start has the Thumb bit.
Outcome analyse(FileCode &Code, TargetFinder &Finder, Isa &Target,
                uint64_t Start, const Signature &Declared,
                const AnalysisOptions &Options);

} // namespace onsoc::verifier

#endif // ONSOC_VERIFIER_ANALYSIS_ANALYSIS_H
