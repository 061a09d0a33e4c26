//===- Execution.h - Holding effects to what a processor does ---*- C++ -*-===//
//
// An instruction runs from a random state, and again with some inputs flipped.
// Every byte whose value the effects give must have that value, and every byte
// that they call independent of the flipped inputs must be the same both times.
//
//===----------------------------------------------------------------------===//

#ifndef ONSOC_TEST_ISA_EXECUTION_H
#define ONSOC_TEST_ISA_EXECUTION_H

#include "test/isa/Processor.h"

namespace onsoc::isatest {

struct Trial {
  /// From the least to the most telling.
  enum class Result : uint8_t {
    /// It calls the kernel, uses a system register, or has no usable operands.
    NotRun,
    Faulted,
    Illegal,
    Agreed,
    Disagreed,
  };

  Result Is = Result::NotRun;
  std::string Complaint = {};
};

Trial runTrial(const Subject &Tested, Processor &Cpu, const Sample &Given,
               Random &Rng);

} // namespace onsoc::isatest

#endif // ONSOC_TEST_ISA_EXECUTION_H
