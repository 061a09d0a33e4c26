//===- Platform.cpp - The targets -----------------------------------------===//

#include "verifier/isa/Platform.h"
#include "llvm/ADT/STLExtras.h"

namespace onsoc::verifier {

/// In the order of Architecture.
static constexpr const Platform *Platforms[] = {&X86Platform, &AArch64Platform,
                                                &ArmPlatform, &CortexMPlatform,
                                                &RiscVPlatform};

const Platform &platformOf(Architecture Arch) {
  return *Platforms[llvm::to_underlying(Arch)];
}

std::optional<Architecture> findArchitecture(uint16_t ElfMachine,
                                             unsigned PointerSize) {
  for (auto [Index, Each] : llvm::enumerate(Platforms))
    if (Each->ElfMachine == ElfMachine && Each->PointerSize == PointerSize)
      return static_cast<Architecture>(Index);
  return std::nullopt;
}

} // namespace onsoc::verifier
