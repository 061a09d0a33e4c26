//===- Interpreter.h - What effects promise about one run -------*- C++ -*-===//
//
// Follows effects on concrete values, exactly as Effect.h defines them. It
// shares nothing with the verifier's analysis.
//
//===----------------------------------------------------------------------===//

#ifndef ONSOC_TEST_ISA_INTERPRETER_H
#define ONSOC_TEST_ISA_INTERPRETER_H

#include "test/isa/Machine.h"
#include "test/isa/Subject.h"

namespace onsoc::isatest {

struct Byte {
  uint8_t Value = 0;
  /// Op::Mix does not say what its result is.
  bool Known = true;
  /// May differ in a run whose flipped inputs have other values.
  bool Flipped = false;
};

/// Up to eight bytes, taken together.
struct Word {
  uint64_t Value = 0;
  bool Known = true, Flipped = false;

  Word &dependOn(Word Other) {
    Known &= Other.Known;
    Flipped |= Other.Flipped;
    return *this;
  }
};

struct State {
  /// The register file, followed by the window of memory.
  std::vector<Byte> Bytes;
  uint64_t WindowAddress = 0;
  Word Pc;

  Byte *window() { return &Bytes[Bytes.size() - WindowSize]; }
  Word read(Slice Register) const;
  void write(Slice Register, Word Value);
};

struct Prediction {
  State After;
  /// The first access, and whether they all lay at known places in the window.
  std::optional<uint64_t> FirstAddress;
  bool StaysInWindow = true;
  /// A flipped input chose an address, or whether the instruction ran.
  bool Diverges = false;
};

Prediction predict(const Abi &Target, const Instruction &Lifted, State Before);

} // namespace onsoc::isatest

#endif // ONSOC_TEST_ISA_INTERPRETER_H
