//===- Quirks.h - What Capstone gets wrong on x86-64 ------------*- C++ -*-===//

#ifndef ONSOC_VERIFIER_ISA_X86_QUIRKS_H
#define ONSOC_VERIFIER_ISA_X86_QUIRKS_H

#include "verifier/isa/Decoder.h"
#include "verifier/isa/x86/Lifter.h"

namespace onsoc::verifier::x86 {

/// The mnemonic, without any `lock` or `rep`. Capstone's instruction ids will
/// not do: they confuse the comparisons.
llvm::StringRef mnemonicOf(const Decoder::Decoded &Insn);

/// Like Decoder::decode, but knows the VEX forms of VNNI and IFMA too.
Decoder::Decoded decode(Decoder &Reader, llvm::ArrayRef<uint8_t> Code,
                        uint64_t Address);

/// Puts L's mnemonic and operands right, or rejects the instruction.
void correct(Lifter &L, const Decoder::Decoded &Insn);

/// Extensions make new instructions by putting 66, F2 or F3 before old ones. If
/// Capstone does not know the new one it decodes the old, and perhaps at the
/// wrong size. Finding that out takes Reader, and so overwrites Insn.
bool ignoresPrefix(const Lifter &L, const Decoder::Decoded &Insn,
                   Decoder &Reader);

} // namespace onsoc::verifier::x86

#endif // ONSOC_VERIFIER_ISA_X86_QUIRKS_H
