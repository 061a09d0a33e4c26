//===- RegisterFile.h - A target's registers, by name -----------*- C++ -*-===//

#ifndef ONSOC_VERIFIER_ISA_REGISTERFILE_H
#define ONSOC_VERIFIER_ISA_REGISTERFILE_H

#include "verifier/isa/Isa.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/ADT/Twine.h"

namespace onsoc::verifier {

/// Equal registers, side by side in the register file.
struct Bank {
  uint16_t Offset, Size, Count;

  constexpr Slice operator[](unsigned Number) const {
    return all().part(Number * Size, Size);
  }
  constexpr Slice all() const {
    return {Offset, static_cast<uint16_t>(Size * Count)};
  }
  constexpr uint16_t end() const { return all().end(); }
};

class RegisterFile {
public:
  /// Adds a whole register.
  void define(const llvm::Twine &Name, Slice Bytes, Register::Class Is);
  /// Adds Prefix0, Prefix1 and so on.
  void define(llvm::StringRef Prefix, Bank Registers, Register::Class Is);
  /// Names part of a register, for reports too.
  void view(const llvm::Twine &Name, Slice Bytes);
  /// Names some bytes, but not for reports.
  void alias(const llvm::Twine &Name, Slice Bytes);

  std::optional<Slice> find(llvm::StringRef Name) const;
  /// The narrowest register or view that covers Bytes.
  std::string name(Slice Bytes) const;

  Abi Convention = {};

private:
  llvm::StringMap<Slice> ByName;
  std::vector<std::pair<Slice, std::string>> Reported;
};

/// The part of an Isa that its RegisterFile answers.
class IsaWithRegisters : public Isa {
public:
  explicit IsaWithRegisters(const RegisterFile &Registers)
      : Registers(Registers) {}

  const Abi &abi() const final { return Registers.Convention; }
  std::optional<Slice> findRegister(llvm::StringRef Name) const final {
    return Registers.find(Name);
  }
  std::string registerName(Slice Bytes) const final {
    return Registers.name(Bytes);
  }

private:
  const RegisterFile &Registers;
};

} // namespace onsoc::verifier

#endif // ONSOC_VERIFIER_ISA_REGISTERFILE_H
