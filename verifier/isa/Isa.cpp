//===- Isa.cpp - Choosing a target ----------------------------------------===//

#include "verifier/isa/Targets.h"
#include "llvm/Support/ErrorHandling.h"

namespace onsoc::verifier {

llvm::StringRef multiarchOf(Architecture Arch) {
  static constexpr llvm::StringLiteral Names[] = {
      "x86_64-linux-gnu", "aarch64-linux-gnu", "arm-linux-gnueabihf"};
  return Names[static_cast<size_t>(Arch)];
}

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

std::optional<std::vector<uint64_t>>
Isa::findMentions(llvm::ArrayRef<uint8_t>, uint64_t, uint64_t) const {
  return std::nullopt;
}

} // namespace onsoc::verifier
