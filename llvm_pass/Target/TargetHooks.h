//===- TargetHooks.h - All that depends on the CPU --------------*- C++ -*-===//

#ifndef ONSOC_LLVM_PASS_TARGET_TARGETHOOKS_H
#define ONSOC_LLVM_PASS_TARGET_TARGETHOOKS_H

#include "abi/SubroutineConvention.h"
#include "llvm_pass/Target/Convention.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/CodeGen/MachineInstrBuilder.h"
#include <memory>

namespace llvm {
class TargetMachine;
class TargetSubtargetInfo;
} // namespace llvm

namespace onsoc {

class SealHooks;

/// Registers whose lanes can stand in for stack slots.
struct ParkingArea {
  /// The cheapest first.
  llvm::SmallVector<llvm::MCRegister, 32> Registers;
  unsigned RegisterBytes;
  /// Whether a move to or from a lane may need a second vector register.
  bool NeedsScratch;
};

/// A move of four or eight bytes between a register and a lane.
struct LaneMove {
  llvm::MCRegister Value, Parking, Scratch;
  unsigned Offset, Bytes;
  /// Where the bytes lie in Value, if that is a vector. The lower come first.
  unsigned ValueOffset;
  /// The end of the highest other lane of Parking in use; 0 if there is none.
  unsigned OthersEnd;
};

/// What must be cleared at one point.
struct Scrub {
  llvm::SmallVector<llvm::MCRegister> Registers;
  /// Results, the rest of whose registers must be cleared.
  llvm::SmallVector<llvm::MCRegister> NarrowResults;
  /// A general register that is free, if there is one.
  llvm::MCRegister Spare;
  /// Dead flags are cleared; live flags must be preserved.
  bool FlagsAreDead = true;
};

/// The register whose sticky bits record floating-point exceptions and
/// saturation. Each field is a regular expression.
struct StatusRegister {
  /// The opcodes that may set those bits without LLVM's tables saying so.
  llvm::StringRef SettingOpcodes;
  /// The text of inline assembly that may set them, in any case.
  llvm::StringRef SettingAssembly;
  /// The opcodes that write the whole register.
  llvm::StringRef WritingOpcodes;
};

struct InsertionPoint {
  llvm::MachineBasicBlock &Block;
  llvm::MachineBasicBlock::iterator Before;
};

/// One function's CPU, with the features that its flags and attributes allow.
class TargetHooks {
public:
  /// Null if the target is not supported.
  static std::unique_ptr<TargetHooks> create(const llvm::Function &F,
                                             const llvm::TargetMachine &TM);
  virtual ~TargetHooks() = default;

  virtual Convention convention(const llvm::Function &F) const = 0;
  virtual const abi::SubroutineConvention &subroutineRegisters() const = 0;
  /// The convention of LLVM's that passes values in those registers.
  virtual llvm::CallingConv::ID subroutineConvention() const = 0;
  /// Sets what a subroutine, or a function that calls one, needs besides.
  virtual void tuneForSubroutines(llvm::Function &) const {}
  /// Of the general registers that the allocator may use.
  virtual unsigned generalBytes() const = 0;
  unsigned vectorBytes() const;

  /// The inline-assembly constraint for a vector of \p Bytes; empty if no
  /// register holds one.
  virtual llvm::StringRef vectorConstraint(unsigned Bytes) const = 0;
  /// Whether the back end divides without calling a library.
  virtual bool dividesInline(unsigned Bits, bool ByConstant) const = 0;
  /// Without one, the back end branches for every choice, also within minima,
  /// bit counts and operations on more than a word.
  virtual bool hasConditionalMove() const { return true; }
  /// Whether it makes a float of an unsigned 64-bit integer without a choice.
  virtual bool convertsUnsigned() const { return true; }
  /// Whether it reads a byte of a vector without going through the stack.
  virtual bool hasByteLanes() const { return true; }
  /// Whether it may fold a choice by lane into a load, which then reads only
  /// the chosen lanes.
  virtual bool masksLoads() const { return false; }
  /// Turns off the tunings that add branches, and the extensions that the
  /// verifier does not know but that plain code would get.
  virtual void tune(llvm::Function &) const {}

  /// Null if the function cannot have a sealed stack.
  virtual const SealHooks *sealing() const { return nullptr; }
  /// Whether its flags promise an instruction that draws random numbers.
  virtual bool hasGenerator() const { return false; }

  /// Each is tried in turn, so the smaller and cheaper come first.
  virtual llvm::SmallVector<ParkingArea, 2> parkingAreas() const = 0;
  /// The size of the lane for a spill of \p Bytes; 0 if none will do.
  virtual unsigned laneBytes(llvm::MCRegister Value, unsigned Bytes) const = 0;
  /// The register that a move from a lane to \p Value overwrites.
  virtual llvm::MCRegister overwrittenWith(llvm::MCRegister Value) const {
    return Value;
  }
  /// Whether a move and extendLike can stand for \p Reload, which reads fewer
  /// bytes than its register has.
  virtual bool canExtendLike(const llvm::MachineInstr & /*Reload*/) const {
    return false;
  }
  /// The register that the instruction loads or stores whole, if it is a spill
  /// or a reload that LLVM does not report as one.
  virtual llvm::Register unreportedSpill(const llvm::MachineInstr &) const {
    return {};
  }
  /// The allocator may fold an extension into \p Reload. Repeats that on the
  /// register, once it holds the whole slot.
  virtual void extendLike(InsertionPoint,
                          const llvm::MachineInstr & /*Reload*/) const {}
  /// General registers, for the halves of a \p Value that is spilled when all
  /// the vector registers are taken; none if it cannot be moved there.
  virtual ParkingArea areaForVector(llvm::MCRegister /*Value*/) const {
    return {};
  }
  /// Whether \p R is the low half of a general register, to write which is to
  /// clear the rest, and a lane of that size will do for the whole.
  virtual bool clearsUpperHalf(llvm::MCRegister /*R*/) const { return false; }
  virtual void park(InsertionPoint At, const LaneMove &Move) const = 0;
  virtual void unpark(InsertionPoint At, const LaneMove &Move) const = 0;

  virtual llvm::SmallVector<llvm::MCRegister, 32> generalRegisters() const = 0;
  /// The vector and mask registers that the CPU has, each before its parts.
  virtual llvm::SmallVector<llvm::MCRegister, 32> otherRegisters() const = 0;
  /// None if it has no flags.
  virtual llvm::MCRegister flagsRegister() const = 0;
  virtual void scrub(InsertionPoint At, const Scrub &What) const = 0;
  /// Keeps a subroutine from pushing a register that holds nothing of its own.
  virtual void scrubPrologue(llvm::MachineBasicBlock &) const {}

  /// None if the function's flags leave it no such register.
  virtual std::optional<StatusRegister> statusRegister() const = 0;
  /// Before allocation: move it to and from the stack object \p Slot. Each
  /// returns the instruction that touches the register.
  virtual llvm::MachineInstr *saveStatus(InsertionPoint At, int Slot) const = 0;
  virtual llvm::MachineInstr *restoreStatus(InsertionPoint At,
                                            int Slot) const = 0;

  /// Whether \p Def merely steps the address that its instruction accesses.
  virtual bool isWriteBack(const llvm::MachineOperand &Def) const;
  /// Whether \p MI lists as defined some registers that keep their values.
  virtual bool keepsDefinedRegisters(const llvm::MachineInstr &) const {
    return false;
  }

  /// LLVM installs no headers for its targets, so these go by name.
  llvm::MCRegister reg(const llvm::Twine &Name) const;
  unsigned opcode(const llvm::Twine &Name) const;
  /// The number in the register's name.
  unsigned numberOf(llvm::MCRegister R) const;
  bool isInClass(llvm::MCRegister R, llvm::StringRef Class) const;
  llvm::MachineInstrBuilder emit(InsertionPoint At,
                                 const llvm::Twine &Opcode) const;
  llvm::MachineInstrBuilder emit(InsertionPoint At, const llvm::Twine &Opcode,
                                 llvm::MCRegister Destination) const;

  /// Where the arguments of \p F arrive, be it a subroutine or not.
  llvm::SmallVector<Place> placeArguments(const llvm::Function &F) const;

  /// \p Changes is a list of features, each with its plus or minus.
  static void changeFeatures(llvm::Function &F, llvm::StringRef Changes);
  /// Stops the allocator from using the frame pointer.
  static void reserveFramePointer(llvm::Function &F);

protected:
  /// Whether \p F calls one with one of these in its name, or has a scalable
  /// vector. It then needs its extension.
  static bool usesIntrinsics(const llvm::Function &F,
                             llvm::ArrayRef<llvm::StringRef> Parts);

  TargetHooks(const llvm::Function &F,
              const llvm::TargetSubtargetInfo &Subtarget);

  bool has(llvm::StringRef Feature) const;
  llvm::StringRef nameOf(const llvm::MachineInstr &MI) const;
  /// Whether the function may use vector registers that it did not ask for.
  bool mayAddVectorCode() const { return MayAddVectorCode; }
  /// The registers PREFIX<First> to PREFIX<Last>.
  void appendRegisters(llvm::SmallVectorImpl<llvm::MCRegister> &List,
                       llvm::StringRef Prefix, unsigned First,
                       unsigned Last) const;
  llvm::Register createRegister(InsertionPoint At, llvm::StringRef Class) const;
  /// For virtual registers.
  void storeToSlot(InsertionPoint At, llvm::Register Value, int Slot) const;
  llvm::Register loadFromSlot(InsertionPoint At, llvm::StringRef Class,
                              int Slot) const;

  const llvm::TargetSubtargetInfo &Subtarget;

private:
  const llvm::TargetRegisterClass *classNamed(llvm::StringRef Name) const;

  /// Filled as they are needed.
  mutable llvm::StringMap<unsigned> Opcodes, Registers, Classes;
  bool MayAddVectorCode;
};

std::unique_ptr<TargetHooks>
createX86Target(const llvm::Function &F, const llvm::TargetSubtargetInfo &STI);
std::unique_ptr<TargetHooks>
createAArch64Target(const llvm::Function &F,
                    const llvm::TargetSubtargetInfo &STI);
std::unique_ptr<TargetHooks>
createArmTarget(const llvm::Function &F, const llvm::TargetSubtargetInfo &STI);
/// Null for an ABI or an extension that is not supported.
std::unique_ptr<TargetHooks>
createRiscVTarget(const llvm::Function &F,
                  const llvm::TargetSubtargetInfo &STI);

} // namespace onsoc

#endif // ONSOC_LLVM_PASS_TARGET_TARGETHOOKS_H
