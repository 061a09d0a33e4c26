//===- Interpreter.h - Runs a small routine on formulas ---------*- C++ -*-===//
//
// Follows every path, and joins them only where an atomic update is retried. It
// gives up on a branch that depends on a secret, on memory other than it is
// given or is constant, and on any call but for a key. A result that the
// algebra cannot express is a new symbol.
//
//===----------------------------------------------------------------------===//

#ifndef ONSOC_VERIFIER_ANALYSIS_SEAL_INTERPRETER_H
#define ONSOC_VERIFIER_ANALYSIS_SEAL_INTERPRETER_H

#include "verifier/analysis/code/FileCode.h"
#include "verifier/analysis/seal/Algebra.h"

namespace onsoc::verifier::seal {

struct Path {
  /// Those that have been written, by their offsets in the register file.
  std::map<unsigned, Byte> Registers;
  /// By offset from Sum::Granule. No byte may be stored twice.
  std::map<int64_t, Byte> Stored;
  std::set<int64_t> Loaded;
  /// What abi::SealKeyFunction has returned, if it has been called.
  Bytes KernelKey;
};

struct Scenario {
  /// Any other register has a secret of its own.
  std::map<unsigned, Byte> Registers;
  /// By offset from Sum::Granule.
  std::map<int64_t, Byte> Memory;
  /// The one comparison of addresses that may be decided: whether Left is below
  /// Right, unsigned.
  Sum Left, Right;
  std::optional<bool> IsBelow;
  /// Whether abi::SealKeyFunction may be called, once.
  bool MayAskForKey = false;
  /// Whether other CPUs change Memory, so that it takes one atomic update.
  bool IsShared = false;
};

class Interpreter {
public:
  Interpreter(FileCode &Code, Isa &Target, Algebra &Formulas, Scenario Given);

  /// The paths that return, or nothing if any is not followed.
  std::optional<std::vector<Path>> run(uint64_t Start);
  /// Whether any path traps.
  bool traps() const { return Traps; }
  /// Where any has asked for a key, and whom.
  const std::map<Position, uint64_t> &keyCalls() const { return KeyCalls; }
  Bytes read(const Path &Now, Slice Register);
  /// The bytes that differ from what they were on entry.
  llvm::SmallVector<unsigned> changesOf(const Path &Now);

private:
  Bytes fetch(const Path &Now, const Operand &From, unsigned Size);
  std::optional<Bytes> load(Path &Now, const Sum &From, unsigned Size);
  bool access(Path &Now, const Effect &Does, bool IsAtomic, bool Succeeds);
  std::optional<Bytes> compare(const Effect &Does, Span A, Span B);
  Bytes draw(const Effect &Does, bool Succeeds);
  bool perform(Path &Now, const Effect &Does, bool Succeeds);
  /// Bit 0 says that it may be false, and bit 1 true. 0 if a secret decides.
  unsigned outcomesOf(const Path &Now, Condition Cond, Slice Tested);
  bool finish(Path Now, unsigned Popped, Span To);
  bool askForKey(Path Now, const Step &Call);
  bool transfer(Path Now, const Step &Here);
  bool execute(Path Now, const Step &Here, bool Succeeds);
  /// Makes Now stand for every try so far. False if it adds nothing to them.
  bool joinTries(Path &Now);
  bool fallThrough(Path Now, const Step &Here);

  FileCode &Code;
  Isa &Target;
  const Abi &Convention;
  Algebra &Formulas;
  Scenario Given;
  Bytes ReturnAddress;
  /// The parts of the image whose addresses the code has named.
  std::set<uint32_t> Units;
  std::vector<std::pair<Position, Path>> Pending;
  std::vector<Path> Returned;
  std::map<Position, uint64_t> KeyCalls;
  /// The atomic load, the state before it, and the bytes that tries differ in.
  const Step *Retried = nullptr;
  std::optional<Path> BeforeTry;
  std::set<unsigned> Widened;
  bool Traps = false;
};

bool callsForKey(const Program &Subject, const Step &Here);
void assign(std::map<unsigned, Byte> &Registers, Slice To, Span Value);

} // namespace onsoc::verifier::seal

#endif // ONSOC_VERIFIER_ANALYSIS_SEAL_INTERPRETER_H
