//===- Subject.h - The lifter under test ------------------------*- C++ -*-===//

#ifndef ONSOC_TEST_ISA_SUBJECT_H
#define ONSOC_TEST_ISA_SUBJECT_H

#include "verifier/isa/Platform.h"
#include "llvm/ADT/BitVector.h"
#include <random>

namespace onsoc::isatest {

using namespace verifier;

using Random = std::mt19937_64;

/// An instruction's bytes, and the mode to decode them in.
struct Sample {
  llvm::SmallVector<uint8_t, 16> Code;
  DecodeMode Mode = 0;

  /// Hexadecimal bytes, then any IT state after a colon.
  std::string text() const;
};

/// A way to make the lifter wrong, so as to see that the checks notice.
enum class Sabotage : uint8_t {
  None,
  DropInput,
  DropStore,
  DropWrite,
  WrongOp,
  WrongLane
};

struct Subject {
  Subject(Architecture Arch, bool Thumb)
      : Arch(Arch), Thumb(Thumb), Lifter(platformOf(Arch).CreateIsa()) {}

  bool isArm() const { return platformOf(Arch).HasThumbBit; }

  Architecture Arch;
  bool Thumb;
  std::unique_ptr<Isa> Lifter;
  Sabotage Fault = Sabotage::None;

  std::optional<Sample> parse(llvm::StringRef Text) const;
  Instruction lift(const Sample &Given) const;
  std::string print(const Sample &Given) const;
  /// The instruction's text, without what tells one instance from another: the
  /// numbers of registers, immediates, conditions and x86 addressing modes.
  std::string form(const Sample &Given, const Instruction &Lifted) const;
  std::optional<Register::Class> classOf(Slice Bytes) const;
};

/// Which bytes of the register file some effects read before they write them,
/// and which they write.
struct Footprint {
  Footprint(const Abi &Target, const Instruction &Lifted);

  bool reads(Slice Bytes) const { return marks(Reads, Bytes); }
  bool writes(Slice Bytes) const { return marks(Writes, Bytes); }

  llvm::BitVector Reads, Writes;
  bool Loads = false, Stores = false;

private:
  static bool marks(const llvm::BitVector &Marked, Slice Bytes) {
    return Marked.find_first_in(Bytes.Offset, Bytes.end()) >= 0;
  }
};

} // namespace onsoc::isatest

#endif // ONSOC_TEST_ISA_SUBJECT_H
