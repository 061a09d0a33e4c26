//===- Backend.cpp - The table of back ends -------------------------------===//

#include "runtime/aes_onsoc/generator/Backend.h"

#include "runtime/aes_onsoc/include/onsoc/aes_table.h"

#include "mlir/IR/BuiltinOps.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace onsoc::aes;

bool Backend::has(StringRef Feature) const {
  return llvm::is_contained(llvm::split(Features, ','), ("+" + Feature).str());
}

#define FEATURE(NAME) ",+" #NAME
#define UNWRAP(...) __VA_ARGS__
#define ROW(NAME, BUDGET, FEATURES, ARCH)                                      \
  {#NAME, Architecture::ARCH, UNWRAP BUDGET, StringRef(FEATURES).drop_front()},

ArrayRef<Backend> onsoc::aes::getBackends() {
  // clang-format off
  static const Backend Backends[] = {
    ONSOC_AES_BACKENDS_x86_64(ROW, FEATURE, X86)
    ONSOC_AES_BACKENDS_aarch64(ROW, FEATURE, AArch64)
    ONSOC_AES_BACKENDS_arm(ROW, FEATURE, Arm)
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
