//===- Processor.h - A real or emulated processor ---------------*- C++ -*-===//

#ifndef ONSOC_TEST_ISA_PROCESSOR_H
#define ONSOC_TEST_ISA_PROCESSOR_H

#include "test/isa/Interpreter.h"

namespace onsoc::isatest {

class Processor {
public:
  /// Starts the runner.
  Processor(const Subject &Tested, llvm::ArrayRef<std::string> Command);
  Processor(const Processor &) = delete;
  Processor &operator=(const Processor &) = delete;
  ~Processor();

  /// Runs one instruction, and leaves the outcome in Current.
  Machine::Outcome run(const Sample &Given, State &Current);

  /// For each byte of a State, the bits that the processor has; often none.
  const std::vector<uint8_t> &validBits() const { return ValidBits; }

private:
  /// Where a register's bytes are in a Machine.
  struct Placed {
    Slice Bytes;
    size_t Offset;
  };
  /// Some bits of Machine::Status that the register file keeps in one byte.
  struct Packed {
    Slice Bytes;
    unsigned Word;
    uint32_t Mask;
  };

  void start(llvm::ArrayRef<std::string> Command);
  void describe(const Machine &Probed);
  void exchange(Machine &M) const;
  Machine blank(const Sample &Given) const;

  const Subject &Tested;
  int Child = -1, ToChild = -1, FromChild = -1;
  std::vector<Placed> Registers;
  std::vector<Packed> Flags;
  std::vector<uint8_t> ValidBits;
};

} // namespace onsoc::isatest

#endif // ONSOC_TEST_ISA_PROCESSOR_H
