//===- Backend.cpp - The table of back ends -------------------------------===//

#include "runtime/aes_onsoc/generator/Backend.h"

#include "mlir/IR/BuiltinOps.h"

using namespace mlir;
using namespace onsoc::aes;

ArrayRef<Backend> onsoc::aes::getBackends() {
  constexpr auto X86 = Architecture::X86, AArch64 = Architecture::AArch64,
                 Arm = Architecture::Arm;
  // clang-format off
  static constexpr Backend Backends[] = {
    //                       Regs Lanes Vectors Temps Packs  AES    Carryless
    {"vaes_avx512", X86,     32,  4,    4,      0,    true,  true,  true,
     "+aes,+vaes,+vpclmulqdq,+avx512f,+avx512bw,+avx512vl"},
    {"vaes_avx2",   X86,     16,  2,    8,      0,    true,  true,  true,
     "+aes,+vaes,+vpclmulqdq,+avx2"},
    {"aesni_avx",   X86,     16,  1,    8,      0,    true,  true,  true,
     "+aes,+pclmul,+avx"},
    {"aesni",       X86,     16,  1,    8,      0,    false, true,  true,
     "+aes,+pclmul,+ssse3"},
    {"ssse3",       X86,     16,  1,    4,      5,    false, false, false,
     "+ssse3"},
    {"armv8_ce",    AArch64, 32,  1,    8,      0,    false, true,  false,
     "+neon,+aes"},
    {"armv8_neon",  AArch64, 32,  1,    4,      6,    false, false, false,
     "+neon"},
    {"armv7_neon",  Arm,     16,  1,    4,      6,    false, false, false,
     "+neon"},
  };
  // clang-format on
  return Backends;
}

const Backend *onsoc::aes::getBackend(ModuleOp Module) {
  auto Name = Module->getAttrOfType<StringAttr>(BackendAttribute);
  for (const Backend &Candidate : getBackends())
    if (Name && Candidate.Name == Name.getValue())
      return &Candidate;
  InFlightDiagnostic Error = emitError(Module.getLoc());
  Error << "the back end must be one of";
  for (const Backend &Candidate : getBackends())
    Error << ' ' << Candidate.Name;
  return nullptr;
}
