//===- Registers.cpp - The 32-bit Arm register file -----------------------===//

#include "verifier/isa/arm/Registers.h"
#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace onsoc::verifier::arm {

using Class = Register::Class;

static void defineGeneral(RegisterFile &File) {
  for (unsigned I = 0; I <= 12; ++I)
    File.define("r" + Twine(I), General[I], Class::General);
  File.define("sp", Sp, Class::General);
  File.define("lr", Lr, Class::General);
  const char *FromR9[] = {"sb", "sl", "fp", "ip", "r13", "r14"};
  for (auto [I, Name] : enumerate(FromR9))
    File.alias(Name, General[9 + I]);
}

static void defineSystem(RegisterFile &File) {
  const char *FlagNames[] = {"apsr.n", "apsr.z",  "apsr.v",      "apsr.c",
                             "apsr.q", "apsr.ge", "cpsr.control"};
  for (auto [I, Name] : enumerate(FlagNames))
    File.define(Name, Flags[I], Class::Flag);
  File.view("apsr", Flags.all().part(0, std::size(FlagNames)));
  File.define("fpscr.status", FloatStatus, Class::Flag);
  File.define("fpscr.control", FloatControl, Class::Flag);
  File.define("fpscr.nzcv", FloatFlags, Class::Flag);
  File.view("fpscr", Fpscr);

  File.define("tpidrurw", ThreadPointers[0], Class::System);
  File.define("tpidruro", ThreadPointers[1], Class::System);
  File.define("tpidrprw", ThreadPointers[2], Class::System);
  File.define("dbgbvr", Breakpoints, Class::Debug);
  File.define("dbgwvr", Watchpoints, Class::Debug);
}

static void defineConvention(Abi &Convention) {
  Convention.PointerSize = 4;
  Convention.Temporaries = {Vectors.end(), 128};
  Convention.Flags = Nzcv;
  Convention.CarryIsBorrow = false;
  Convention.StackPointer = Sp;
  Convention.StackGranule = 4;
  Convention.LinkRegister = Lr;
  for (unsigned I = 0; I < 4; ++I) {
    Convention.IntegerArguments.push_back(General[I]);
    Convention.VectorArguments.push_back(Vectors[I]);
    Convention.VectorResults.push_back(Vectors[I]);
  }
  Convention.IntegerResults = {General[0], General[1]};
  for (unsigned I = 4; I <= 11; ++I)
    Convention.CalleeSaved.push_back(General[I]);
  for (unsigned I = 4; I <= 7; ++I)
    Convention.CalleeSaved.push_back(Vectors[I]);
}

static RegisterFile describe() {
  RegisterFile File;
  defineGeneral(File);
  defineSystem(File);
  File.define("q", Vectors, Class::Vector);
  for (unsigned I = 0; I < 32; ++I) {
    File.view("d" + Twine(I), Vectors.all().part(8 * I, 8));
    File.view("s" + Twine(I), Vectors.all().part(4 * I, 4));
  }
  defineConvention(File.Convention);
  return File;
}

const RegisterFile &registers() {
  static const RegisterFile File = describe();
  return File;
}

} // namespace onsoc::verifier::arm
