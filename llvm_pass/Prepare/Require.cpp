//===- Require.cpp - Functions that must be confined ----------------------===//

#include "llvm_pass/Prepare/Require.h"
#include "abi/Names.h"
#include "llvm_pass/Diagnostics.h"
#include "llvm_pass/IR/Signature.h"
#include "llvm_pass/Options.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/FileSystem.h"

using namespace llvm;
using namespace onsoc;

static cl::list<std::string>
    Required("onsoc-require", cl::CommaSeparated,
             cl::desc("Functions that must be confined"));
static cl::opt<std::string>
    Ledger("onsoc-ledger", cl::desc("File to append notes for the driver to"));

static void enterInLedger(const Twine &Entry) {
  std::error_code Ignored; // The driver would miss the entry, and fail.
  raw_fd_ostream(Ledger, Ignored, sys::fs::OF_Append) << Entry << '\n';
}

void onsoc::recordWaivers(const Function &F) {
  if (!Ledger.empty() && F.hasFnAttribute(WaiverAttribute))
    for (const Rule R : waiversOf(F))
      enterInLedger(WaiverEntry + spell(R) + ":" +
                    GlobalValue::dropLLVMManglingEscape(F.getName()));
}

void onsoc::checkRequired(Module &M, ArrayRef<Function *> Confined) {
  for (const std::string &Name : Required) {
    bool IsDefined = false;
    for (Function &F : M) {
      if (F.isDeclaration() || !goesBy(F.getName(), Name))
        continue;
      IsDefined = true;
      if (!is_contained(Confined, &F))
        report(M, Severity::Error, positionOf(F),
               quoted(F) +
                   " is required to be confined, but touches no secret");
    }
    if (IsDefined && !Ledger.empty()) {
      enterInLedger(ConfinedEntry + Name);
    } else if (!IsDefined && Ledger.empty()) {
      report(M, Severity::Error, {},
             "'" + Name +
                 "' is required to be confined, but is not defined in " +
                 M.getSourceFileName());
    }
  }
}
