//===- Decoder.h - A Capstone handle ----------------------------*- C++ -*-===//

#ifndef ONSOC_VERIFIER_ISA_DECODER_H
#define ONSOC_VERIFIER_ISA_DECODER_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"
#include <string>

struct cs_insn; // NOLINT(readability-identifier-naming): Capstone's.

namespace onsoc::verifier {

class Decoder {
public:
  enum class Dialect : uint8_t {
    /// Intel operand order. The only dialect with Capstone's operand details.
    X86,
    X86Att,
    AArch64,
    ArmV7,
    ArmV8,
    ThumbV7,
    ThumbV8,
    ThumbM,
    /// Without aliases, and with compressed instructions expanded.
    RiscV,
    RiscVAliases,
  };

  /// Valid until the next call of decode().
  struct Decoded {
    unsigned Size = 0;
    llvm::StringRef Mnemonic, Operands;
    /// The architecture does not say what this encoding does.
    bool Unpredictable = false;
    const cs_insn *Raw = nullptr;

    explicit operator bool() const { return Size != 0; }
    std::string text() const;
  };

  explicit Decoder(Dialect Reads);
  Decoder(const Decoder &) = delete;
  Decoder &operator=(const Decoder &) = delete;
  ~Decoder();

  Decoded decode(llvm::ArrayRef<uint8_t> Code, uint64_t Address);
  /// Decodes only for the sake of Capstone's state.
  void skip(llvm::ArrayRef<uint8_t> Code);
  llvm::StringRef registerName(unsigned Id) const;

private:
  size_t Handle = 0;
  cs_insn *Buffer = nullptr, *Discarded = nullptr;
};

} // namespace onsoc::verifier

#endif // ONSOC_VERIFIER_ISA_DECODER_H
