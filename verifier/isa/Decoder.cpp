//===- Decoder.cpp - A Capstone handle ------------------------------------===//

#include "verifier/isa/Decoder.h"
#include "llvm/ADT/Twine.h"
#include "llvm/Support/ErrorHandling.h"
#include <capstone/capstone.h>

using namespace llvm;

namespace onsoc::verifier {

static std::pair<cs_arch, unsigned> configuration(Decoder::Dialect Reads) {
  switch (Reads) {
  case Decoder::Dialect::X86:
  case Decoder::Dialect::X86Att:
    return {CS_ARCH_X86, CS_MODE_64};
  case Decoder::Dialect::AArch64:
    return {CS_ARCH_AARCH64, CS_MODE_ARM};
  case Decoder::Dialect::ArmV7:
    return {CS_ARCH_ARM, CS_MODE_ARM};
  case Decoder::Dialect::ArmV8:
    return {CS_ARCH_ARM, CS_MODE_ARM | CS_MODE_V8};
  case Decoder::Dialect::ThumbV7:
    return {CS_ARCH_ARM, CS_MODE_THUMB};
  case Decoder::Dialect::ThumbV8:
    return {CS_ARCH_ARM, CS_MODE_THUMB | CS_MODE_V8};
  case Decoder::Dialect::ThumbM:
    return {CS_ARCH_ARM, CS_MODE_THUMB | CS_MODE_V8 | CS_MODE_MCLASS};
  case Decoder::Dialect::RiscV:
  case Decoder::Dialect::RiscVAliases:
    return {CS_ARCH_RISCV,
            CS_MODE_RISCV64 | CS_MODE_RISCV_C | CS_MODE_RISCV_FD |
                CS_MODE_RISCV_A | CS_MODE_RISCV_ZBA | CS_MODE_RISCV_ZBB |
                CS_MODE_RISCV_ZBC | CS_MODE_RISCV_ZBS | CS_MODE_RISCV_ZBKB |
                CS_MODE_RISCV_ZBKC | CS_MODE_RISCV_ZBKX | CS_MODE_RISCV_V};
  }
  llvm_unreachable("every dialect is listed");
}

static void check(cs_err Status) {
  if (Status != CS_ERR_OK)
    report_fatal_error(Twine("Capstone: ") + cs_strerror(Status));
}

Decoder::Decoder(Dialect Reads) {
  auto [Arch, Mode] = configuration(Reads);
  // NOLINTNEXTLINE(clang-analyzer-optin.core.EnumCastOutOfRange): a bit set.
  check(cs_open(Arch, static_cast<cs_mode>(Mode), &Handle));
  if (Reads == Dialect::X86)
    check(cs_option(Handle, CS_OPT_DETAIL, CS_OPT_ON));
  if (Reads == Dialect::X86Att)
    check(cs_option(Handle, CS_OPT_SYNTAX, CS_OPT_SYNTAX_ATT));
  if (Reads == Dialect::RiscV)
    check(cs_option(Handle, CS_OPT_SYNTAX, CS_OPT_SYNTAX_UNCOMPRESSED_REAL));
  Buffer = cs_malloc(Handle);
  Discarded = cs_malloc(Handle);
  check(Buffer && Discarded ? CS_ERR_OK : CS_ERR_MEM);
}

Decoder::~Decoder() {
  cs_free(Buffer, 1);
  cs_free(Discarded, 1);
  cs_close(&Handle);
}

Decoder::Decoded Decoder::decode(ArrayRef<uint8_t> Code, uint64_t Address) {
  const uint8_t *Bytes = Code.data();
  size_t Size = Code.size();
  Buffer->illegal = false;
  if (!cs_disasm_iter(Handle, &Bytes, &Size, &Address, Buffer))
    return {};
  return {Buffer->size, Buffer->mnemonic, Buffer->op_str, Buffer->illegal,
          Buffer};
}

void Decoder::skip(ArrayRef<uint8_t> Code) {
  const uint8_t *Bytes = Code.data();
  size_t Size = Code.size();
  uint64_t Address = 0;
  cs_disasm_iter(Handle, &Bytes, &Size, &Address, Discarded);
}

StringRef Decoder::registerName(unsigned Id) const {
  return cs_reg_name(Handle, Id);
}

std::string Decoder::Decoded::text() const {
  return Operands.empty() ? Mnemonic.str() : (Mnemonic + " " + Operands).str();
}

} // namespace onsoc::verifier
