//===- Registers.cpp - The AArch64 register file --------------------------===//

#include "verifier/isa/aarch64/Registers.h"
#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace onsoc::verifier::aarch64 {

using Class = Register::Class;

static void defineGeneral(RegisterFile &File) {
  for (unsigned I = 0; I <= 30; ++I) {
    File.define("x" + Twine(I), General[I], Class::General);
    File.alias("w" + Twine(I), General[I].part(0, 4));
  }
  File.define("sp", Sp, Class::General);
  File.alias("wsp", Sp.part(0, 4));
  File.alias("fp", General[29]);
  File.alias("lr", Lr);
}

static void defineSystem(RegisterFile &File) {
  const char *FlagNames[] = {"nzcv.n", "nzcv.z", "nzcv.v", "nzcv.c",
                             "fpsr",   "fpcr",   "daif",   "dit"};
  for (auto [I, Name] : enumerate(FlagNames))
    File.define(Name, Flags[I], Class::Flag);
  File.view("nzcv", Nzcv);

  const char *Pointers[System.Count] = {"tpidr_el0", "tpidrro_el0", "tpidr_el1",
                                        "tpidr_el2", "sp_el0"};
  for (auto [I, Name] : enumerate(Pointers))
    File.define(Name, System[I], Class::System);
  for (unsigned I = 0; I < Breakpoints.Count; ++I)
    File.define("dbgbvr" + Twine(I) + "_el1", Breakpoints[I], Class::Debug);
  for (unsigned I = 0; I < Watchpoints.Count; ++I)
    File.define("dbgwvr" + Twine(I) + "_el1", Watchpoints[I], Class::Debug);
}

static void defineConvention(Abi &Convention) {
  Convention.PointerSize = 8;
  Convention.Temporaries = {Vectors.end(), 192};
  Convention.Flags = Nzcv;
  Convention.CarryIsBorrow = false;
  Convention.StackPointer = Sp;
  Convention.LinkRegister = Lr;
  Convention.ResultPointer = General[8];
  for (unsigned I = 0; I < 8; ++I) {
    Convention.IntegerArguments.push_back(General[I]);
    Convention.VectorArguments.push_back(Vectors[I]);
  }
  Convention.IntegerResults = {General[0], General[1]};
  Convention.VectorResults = {Vectors[0], Vectors[1], Vectors[2], Vectors[3]};
  for (unsigned I = 19; I <= 29; ++I)
    Convention.CalleeSaved.push_back(General[I]);
  for (unsigned I = 8; I <= 15; ++I)
    Convention.CalleeSaved.push_back(Vectors[I].part(0, 8));
}

static RegisterFile describe() {
  RegisterFile File;
  defineGeneral(File);
  defineSystem(File);
  File.define("v", Vectors, Class::Vector);
  for (unsigned I = 0; I < Vectors.Count; ++I)
    for (auto [Log2Size, Letter] : enumerate(StringRef("bhsdq")))
      File.alias(Twine(Letter) + Twine(I), Vectors[I].part(0, 1U << Log2Size));
  defineConvention(File.Convention);
  return File;
}

const RegisterFile &registers() {
  static const RegisterFile File = describe();
  return File;
}

} // namespace onsoc::verifier::aarch64
