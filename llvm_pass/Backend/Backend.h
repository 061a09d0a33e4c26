//===- Backend.h - The second half of confinement ---------------*- C++ -*-===//
//
// Takes over code generation for a module with confined functions, so that it
// can try again when one does not fit, and writes nothing until onsoc-verify
// has proved the very object that is to be written.
//
//===----------------------------------------------------------------------===//

#ifndef ONSOC_LLVM_PASS_BACKEND_BACKEND_H
#define ONSOC_LLVM_PASS_BACKEND_BACKEND_H

#include "llvm/Support/CodeGen.h"
#include "llvm/Support/raw_ostream.h"

namespace llvm {
class Module;
class TargetMachine;
} // namespace llvm

namespace onsoc {

/// Returns false, having changed nothing, if the module has no secrets.
bool generateConfinedCode(llvm::Module &M, llvm::TargetMachine &TM,
                          llvm::CodeGenFileType Type,
                          llvm::raw_pwrite_stream &Out);

} // namespace onsoc

#endif // ONSOC_LLVM_PASS_BACKEND_BACKEND_H
