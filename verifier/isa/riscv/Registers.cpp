//===- Registers.cpp - The RV64 register file -----------------------------===//

#include "verifier/isa/riscv/Registers.h"
#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace onsoc::verifier::riscv {

using Class = Register::Class;

static constexpr StringLiteral GeneralNames[] = {
    "zero", "ra", "sp", "gp", "tp",  "t0",  "t1", "t2", "s0", "s1", "a0",
    "a1",   "a2", "a3", "a4", "a5",  "a6",  "a7", "s2", "s3", "s4", "s5",
    "s6",   "s7", "s8", "s9", "s10", "s11", "t3", "t4", "t5", "t6"};
static constexpr StringLiteral FloatNames[] = {
    "ft0", "ft1", "ft2",  "ft3",  "ft4", "ft5", "ft6",  "ft7",
    "fs0", "fs1", "fa0",  "fa1",  "fa2", "fa3", "fa4",  "fa5",
    "fa6", "fa7", "fs2",  "fs3",  "fs4", "fs5", "fs6",  "fs7",
    "fs8", "fs9", "fs10", "fs11", "ft8", "ft9", "ft10", "ft11"};

static void defineGeneral(RegisterFile &File) {
  for (auto [I, Name] : drop_begin(enumerate(GeneralNames))) {
    File.define(Name, General[I],
                Name == "gp" || Name == "tp" ? Class::System : Class::General);
    File.alias("x" + Twine(I), General[I]);
    if (Name.starts_with("a"))
      File.Convention.IntegerArguments.push_back(General[I]);
    else if (Name.starts_with("s") && Name != "sp")
      File.Convention.CalleeSaved.push_back(General[I]);
  }
  File.alias("fp", General[8]);
}

static void defineFloats(RegisterFile &File) {
  for (auto [I, Name] : enumerate(FloatNames)) {
    File.define(Name, Floats[I], Class::Vector);
    File.alias("f" + Twine(I), Floats[I]);
    if (Name.starts_with("fa"))
      File.Convention.VectorArguments.push_back(Floats[I]);
    else if (Name.starts_with("fs"))
      File.Convention.CalleeSaved.push_back(Floats[I]);
  }
}

static RegisterFile describe() {
  RegisterFile File;
  defineGeneral(File);
  File.define("fflags", Fflags, Class::Flag);
  File.define("frm", Frm, Class::Flag);
  File.view("fcsr", Fflags.part(0, 2));
  File.define("sstatus", Sstatus, Class::Flag);
  defineFloats(File);

  Abi &Convention = File.Convention;
  Convention.PointerSize = 8;
  Convention.Temporaries = {Floats.end(), 96};
  Convention.Flags = Convention.Temporaries.part(0, 4);
  Convention.CarryIsBorrow = true;
  Convention.StackPointer = Sp;
  Convention.LinkRegister = Ra;
  Convention.GlobalPointer = General[3];
  Convention.IntegerResults = {A0, General[11]};
  Convention.VectorResults = {Floats[10], Floats[11]};
  return File;
}

const RegisterFile &registers() {
  static const RegisterFile File = describe();
  return File;
}

} // namespace onsoc::verifier::riscv
