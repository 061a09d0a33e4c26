//===- Executor.h - Runs one instruction ------------------------*- C++ -*-===//

#ifndef ONSOC_VERIFIER_ANALYSIS_EXECUTOR_H
#define ONSOC_VERIFIER_ANALYSIS_EXECUTOR_H

#include "verifier/analysis/Arithmetic.h"
#include "verifier/analysis/Boundary.h"
#include "verifier/analysis/FlowGraph.h"
#include "verifier/analysis/StackPointer.h"

namespace onsoc::verifier {

/// Performs all of an instruction but its transfer of control.
class Executor {
public:
  Executor(Context &Ctx, Access &Accesses, Boundary &Edges)
      : Ctx(Ctx), Accesses(Accesses), Edges(Edges), Computes(Ctx), Stack(Ctx) {}

  /// Ignores the instruction's predicate.
  void run(State &Now, const Block::Item &Item);
  /// For an instruction that changes only registers, under a secret predicate.
  void runSecretly(State &Now, const Block::Item &Item, NodeId Secret);
  void checkInterrupts(State &Now);

private:
  void perform(State &Now, const Effect &Does);
  void compute(State &Now, const Effect &Does);
  void sign(State &Now, const Effect &Does);
  void writeMode(const State &Now, const Effect &Does);
  CellBuffer operand(const State &Now, const Operand &From, unsigned Size);
  void access(State &Now, const Effect &Does);
  void noteSavedRegister(const State &Now, const Address &To, Slice Register);
  void noteReload(const State &Now, const Address &From, MutableCells Loaded);
  void afterWrite(State &Now, Slice Written);
  void recogniseAddresses(State &Now, Slice Written);

  Context &Ctx;
  Access &Accesses;
  Boundary &Edges;
  Arithmetic Computes;
  StackPointer Stack;
  /// The pointers that were popped from Context::ExposedSlots.
  std::map<NodeId, std::pair<RegionId, int64_t>> Popped;

  struct SignedAddress {
    CellBuffer Pointer, Modifier;
    int64_t Key;
  };
  /// The return addresses that were signed, by the node of the result.
  std::map<NodeId, SignedAddress> Signed;
  /// The bytes that hold a status register's mode bits, with their mask.
  std::map<std::pair<NodeId, unsigned>, uint8_t> ModeBytes;
};

} // namespace onsoc::verifier

#endif // ONSOC_VERIFIER_ANALYSIS_EXECUTOR_H
