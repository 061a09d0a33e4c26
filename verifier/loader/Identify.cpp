//===- Identify.cpp - Which target a file is for --------------------------===//

#include "verifier/loader/Identify.h"
#include "verifier/Support.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/ARMAttributeParser.h"
#include "llvm/Support/RISCVAttributeParser.h"

using namespace llvm;
using namespace llvm::ELF;

namespace onsoc::verifier {

static Expected<Architecture> profileOf(ArrayRef<uint8_t> Attributes) {
  ARMAttributeParser Parser;
  if (Error E = Parser.parse(Attributes, endianness::little))
    return failure("its build attributes are corrupt", std::move(E));
  return Parser.getAttributeValue(ARMBuildAttrs::CPU_arch_profile) ==
                 ARMBuildAttrs::MicroControllerProfile
             ? Architecture::CortexM
             : Architecture::Arm;
}

/// Some extensions give the encodings of F and D other meanings.
static Expected<Architecture> checkExtensions(ArrayRef<uint8_t> Attributes) {
  RISCVAttributeParser Parser;
  if (Error E = Parser.parse(Attributes, endianness::little))
    return failure("its build attributes are corrupt", std::move(E));
  for (const StringRef Extension :
       split(Parser.getAttributeString(RISCVAttrs::ARCH).value_or(""), '_'))
    if (const StringRef Name = Extension.take_while(isAlpha);
        is_contained({"zfinx", "zcmp", "zcmt", "zce", "xqccmp"}, Name))
      return failure("RISC-V code with " + Name + " is not supported");
  return Architecture::RiscV64;
}

template <typename ELFT>
Expected<Architecture> identifyTarget(const object::ELFFile<ELFT> &Elf) {
  const unsigned Machine = Elf.getHeader().e_machine;
  const std::optional<Architecture> Arch =
      findArchitecture(Machine, ELFT::Is64Bits ? 8 : 4);
  if (!Arch)
    return failure(
        Twine(ELFT::Is64Bits ? "64-bit " : "32-bit ") +
        (Machine == EM_386 ? "x86" : convertEMachineToArchName(Machine)) +
        " code is not supported, only x86-64, AArch64, 32-bit Arm and RV64");
  if (Arch != Architecture::Arm && Arch != Architecture::RiscV64)
    return *Arch;

  static_assert(unsigned(SHT_ARM_ATTRIBUTES) == SHT_RISCV_ATTRIBUTES);
  auto Headers = Elf.sections();
  if (!Headers)
    return failure("truncated or corrupt", Headers.takeError());
  for (const auto &Each : *Headers) {
    if (Each.sh_type != SHT_ARM_ATTRIBUTES || Each.sh_size <= 1)
      continue;
    Expected<ArrayRef<uint8_t>> Bytes = Elf.getSectionContents(Each);
    if (!Bytes)
      return failure("truncated or corrupt", Bytes.takeError());
    return Arch == Architecture::Arm ? profileOf(*Bytes)
                                     : checkExtensions(*Bytes);
  }
  return *Arch;
}

template Expected<Architecture> identifyTarget(const object::ELF32LEFile &);
template Expected<Architecture> identifyTarget(const object::ELF64LEFile &);

} // namespace onsoc::verifier
