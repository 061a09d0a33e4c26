//===- SecondOpinion.h - Holding x86 effects to LLVM's tables ---*- C++ -*-===//
//
// For what the processor at hand cannot run, AVX-512 above all. LLVM must agree
// on the length, the address, and where a shuffle takes each element from. The
// effects must have every access, input and output that LLVM describes.
//
//===----------------------------------------------------------------------===//

#ifndef ONSOC_TEST_ISA_SECONDOPINION_H
#define ONSOC_TEST_ISA_SECONDOPINION_H

#include "test/isa/Subject.h"

namespace onsoc::isatest {

class SecondOpinion {
public:
  explicit SecondOpinion(const Subject &Tested);
  ~SecondOpinion();

  /// What LLVM disagrees with; empty if nothing.
  std::string check(const Sample &Given) const;

private:
  struct Tables;
  const Subject &Tested;
  std::unique_ptr<Tables> Llvm;
};

} // namespace onsoc::isatest

#endif // ONSOC_TEST_ISA_SECONDOPINION_H
