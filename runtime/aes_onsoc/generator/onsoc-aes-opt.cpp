//===- onsoc-aes-opt.cpp - Run single passes, for tests -------------------===//

#include "runtime/aes_onsoc/generator/Passes.h"

#include "mlir/Tools/mlir-opt/MlirOptMain.h"
#include "mlir/Transforms/Passes.h"

int main(int Argc, char **Argv) {
  mlir::DialectRegistry Registry;
  onsoc::aes::registerDialects(Registry);
  onsoc::aes::registerAesPasses();
  mlir::registerCanonicalizer();
  mlir::registerInliner();
  return mlir::asMainReturnCode(
      mlir::MlirOptMain(Argc, Argv, "onsoc's AES passes\n", Registry));
}
