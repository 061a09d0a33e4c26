//===- Backend.cpp - The table of back ends -------------------------------===//

#include "runtime/aes_onsoc/generator/Backend.h"

#include "mlir/IR/BuiltinOps.h"

using namespace mlir;
using namespace onsoc::aes;

ArrayRef<Backend> onsoc::aes::getBackends() {
  // clang-format off
  static constexpr Backend Backends[] = {
    // Name, architecture, features,
    //             registers lanes vectors temporaries AES   carryless
    {"vaes_avx512", Architecture::X86, "+aes,+vaes,+vpclmulqdq,+avx512f,+avx512bw,+avx512vl",
                   32,       4,    4,      0,          true,  true},
    {"vaes_avx2", Architecture::X86, "+aes,+vaes,+vpclmulqdq,+avx2",
                   16,       2,    8,      0,          true,  true},
    {"aesni", Architecture::X86, "+aes,+pclmul,+ssse3",
                   16,       1,    8,      0,          true,  true},
    {"ssse3", Architecture::X86, "+ssse3",
                   16,       1,    4,      5,          false, false},
    {"armv8_ce", Architecture::AArch64, "+neon,+aes",
                   32,       1,    8,      0,          true,  false},
    {"armv8_neon", Architecture::AArch64, "+neon",
                   32,       1,    4,      6,          false, false},
    {"armv7_neon", Architecture::Arm, "+neon",
                   16,       1,    4,      6,          false, false},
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
