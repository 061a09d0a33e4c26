//===- LlvmPlugin.cpp - The entry point of onsoc-llvm.so ------------------===//
//
// onsoc.so needs Clang's symbols, so opt, llc and lld load this instead.
//
//===----------------------------------------------------------------------===//

#include "llvm_pass/Link/Merge.h"
#include "llvm_pass/PassRegistry.h"
#include "llvm/Plugins/PassPlugin.h"

using namespace llvm;

extern "C" [[gnu::visibility("default")]] PassPluginLibraryInfo
llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "onsoc", ONSOC_VERSION,
          [](PassBuilder &Builder) {
            onsoc::registerPassNames(Builder);
            onsoc::registerLinkerPasses(Builder);
          }};
}
