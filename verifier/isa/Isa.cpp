//===- Isa.cpp - Choosing a target ----------------------------------------===//

#include "verifier/isa/Targets.h"
#include "llvm/Support/ErrorHandling.h"

namespace onsoc::verifier {

std::unique_ptr<Isa> Isa::create(Architecture Arch) {
  switch (Arch) {
  case Architecture::X86_64:
    return createX86();
  case Architecture::AArch64:
    return createAArch64();
  case Architecture::Arm:
    return createArm();
  }
  llvm_unreachable("every architecture is listed");
}

} // namespace onsoc::verifier
