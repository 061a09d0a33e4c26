//===- Registers.cpp - The x86-64 register file ---------------------------===//

#include "verifier/isa/x86/Registers.h"
#include "verifier/isa/EffectBuilder.h"

using namespace llvm;

namespace onsoc::verifier::x86 {

using Class = Register::Class;

static void defineGeneral(RegisterFile &File) {
  const StringRef Names[] = {"ax", "cx", "dx", "bx", "sp", "bp", "si", "di"};
  for (unsigned I = 0; I < 8; ++I) {
    StringRef Name = Names[I];
    File.define("r" + Name, General[I], Class::General);
    File.alias("e" + Name, General[I].part(0, 4));
    File.alias(Name, General[I].part(0, 2));
    if (Name.consume_back("x"))
      File.alias(Name + "h", General[I].part(1, 1));
    File.alias(Name + "l", General[I].part(0, 1));
  }
  for (unsigned I = 8; I < General.Count; ++I) {
    File.define("r" + Twine(I), General[I], Class::General);
    File.alias("r" + Twine(I) + "d", General[I].part(0, 4));
    File.alias("r" + Twine(I) + "w", General[I].part(0, 2));
    File.alias("r" + Twine(I) + "b", General[I].part(0, 1));
  }
}

static void defineFlags(RegisterFile &File) {
  const std::pair<const char *, Slice> Named[] = {{"sf", SF},
                                                  {"zf", ZF},
                                                  {"of", OF},
                                                  {"cf", CF},
                                                  {"pf", PF},
                                                  {"af", AF},
                                                  {"rflags", SystemFlags},
                                                  {"mxcsr", SseStatus},
                                                  {"mxcsr.control", SseControl},
                                                  {"fpsw", X87Status},
                                                  {"fpcw", X87Control}};
  for (auto [Name, Bytes] : Named)
    File.define(Name, Bytes, Class::Flag);
  File.view("eflags", span(SF, SystemFlags));
}

static void defineConvention(Abi &Convention) {
  Convention.PointerSize = 8;
  Convention.Temporaries = {Vectors.end(), 384};
  Convention.Flags = span(SF, CF);
  Convention.CarryIsBorrow = true;
  Convention.StackPointer = Rsp;
  Convention.IntegerArguments = {Rdi, Rsi, Rdx, Rcx, General[8], General[9]};
  Convention.IntegerResults = {Rax, Rdx};
  for (unsigned I = 0; I < 8; ++I)
    Convention.VectorArguments.push_back(Vectors[I].part(0, 16));
  Convention.VectorResults = {Vectors[0].part(0, 16), Vectors[1].part(0, 16)};
  Convention.CalleeSaved = {Rbx,         Rbp,         General[12],
                            General[13], General[14], General[15]};
}

static RegisterFile describe() {
  RegisterFile File;
  defineGeneral(File);
  defineFlags(File);
  File.define("fs_base", FsBase, Class::System);
  File.define("gs_base", GsBase, Class::System);
  File.define("dr6", System[2], Class::System);
  File.define("dr7", System[3], Class::System);
  File.define("dr", Debug, Class::Debug);
  File.define("mm", Mmx, Class::Vector);
  File.define("k", Masks, Class::Vector);
  File.define("zmm", Vectors, Class::Vector);
  for (unsigned I = 0; I < Vectors.Count; ++I) {
    File.view("xmm" + Twine(I), Vectors[I].part(0, 16));
    File.view("ymm" + Twine(I), Vectors[I].part(0, 32));
  }
  defineConvention(File.Convention);
  return File;
}

const RegisterFile &registers() {
  static const RegisterFile File = describe();
  return File;
}

} // namespace onsoc::verifier::x86
