//===- Defer.cpp - Leaving confinement to the link ------------------------===//

#include "llvm_pass/Link/Defer.h"
#include "llvm_pass/Diagnostics.h"
#include "llvm_pass/IR/Shield.h"
#include "llvm_pass/IR/Signature.h"
#include "llvm_pass/Prepare/PreparePass.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Intrinsics.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/PassInstrumentation.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Transforms/Utils/ModuleUtils.h"

using namespace llvm;
using namespace onsoc;

static cl::opt<bool> Defer("onsoc-defer",
                           cl::desc("Leave confinement to the link"));
static cl::opt<std::string>
    Promise("onsoc-promise", cl::init("-fonsoc-overflow=refuse"),
            cl::desc("The flags that a link must share with its inputs"));

/// For each deferred file: its name, and its Promise.
static constexpr StringLiteral FilesMetadata = "onsoc.deferred";
/// For each annotated symbol of each: the file, the symbol, its signature and
/// its positions.
static constexpr StringLiteral SymbolsMetadata = "onsoc.symbols";
static constexpr StringLiteral AlwaysInlineAttribute = "onsoc-always-inline";
/// Never defined, and hidden, so that not even a shared library can be linked
/// without ResumePass. The linker's error then spells out the cure.
static constexpr StringLiteral Tripwire = "onsoc.link.with.onsoc-cc.-flto";

bool onsoc::wantsDeferring() { return Defer; }

bool onsoc::isDeferred(const Module &M) {
  return M.getNamedMetadata(FilesMetadata);
}

static void addRow(Module &M, StringRef Table, ArrayRef<StringRef> Cells) {
  SmallVector<Metadata *> Row;
  for (const StringRef Cell : Cells)
    Row.push_back(MDString::get(M.getContext(), Cell));
  M.getOrInsertNamedMetadata(Table)->addOperand(
      MDNode::get(M.getContext(), Row));
}

static SmallVector<SmallVector<StringRef>> takeRows(Module &M,
                                                    StringRef Table) {
  SmallVector<SmallVector<StringRef>> Rows;
  NamedMDNode *Named = M.getNamedMetadata(Table);
  if (!Named)
    return Rows;
  for (const MDNode *Row : Named->operands()) {
    Rows.emplace_back();
    for (const MDOperand &Cell : Row->operands())
      if (const auto *Text = dyn_cast_if_present<MDString>(Cell.get()))
        Rows.back().push_back(Text->getString());
  }
  M.eraseNamedMetadata(Named);
  return Rows;
}

/// Whether \p F relies on passes that run only when a file is compiled.
static bool needsStockPipeline(const Function &F) {
  return asksForInstrumentation(F) || F.hasFnAttribute(CountedAttribute) ||
         F.isPresplitCoroutine() ||
         is_contained({Intrinsic::instrprof_increment,
                       Intrinsic::instrprof_increment_step,
                       Intrinsic::instrprof_cover},
                      F.getIntrinsicID());
}

/// The linker keeps the attributes of a definition, and drops those of the
/// declarations in other files.
static void recordSymbols(Module &M) {
  const StringRef File = M.getSourceFileName();
  for (const Function &F : M)
    if (isAnnotated(F) && !F.hasLocalLinkage())
      addRow(M, SymbolsMetadata,
             {File, F.getName(),
              F.getFnAttribute(SignatureAttribute).getValueAsString(),
              F.getFnAttribute(PositionsAttribute).getValueAsString()});
  for (const GlobalVariable &G : M.globals())
    if (G.hasAttribute(SignatureAttribute) && !G.hasLocalLinkage())
      addRow(M, SymbolsMetadata,
             {File, G.getName(),
              G.getAttribute(SignatureAttribute).getValueAsString(), ""});
}

static void restoreSymbol(Module &M, StringRef File, StringRef Symbol,
                          StringRef Declared, StringRef Positions) {
  GlobalValue *Named = M.getNamedValue(Symbol);
  GlobalObject *Object = Named ? Named->getAliaseeObject() : nullptr;
  Attribute Kept;
  SourcePosition Where;
  if (auto *F = dyn_cast_if_present<Function>(Object)) {
    // A static function may have the name of a symbol that was dropped.
    if (F == Named && F->getSubprogram() && F->getSubprogram()->isLocalToUnit())
      return;
    Where = positionOf(*F);
    Kept = F->getFnAttribute(SignatureAttribute);
    F->addFnAttr(SignatureAttribute, Declared);
    if (!Positions.empty())
      F->addFnAttr(PositionsAttribute, Positions);
  } else if (auto *G = dyn_cast_if_present<GlobalVariable>(Object)) {
    Kept = G->getAttribute(SignatureAttribute);
    G->addAttribute(SignatureAttribute, Declared);
  }
  if (Kept.isValid() && Kept.getValueAsString() != Declared)
    report(M, Severity::Error, Where,
           "'" + Symbol + "' is annotated as " + Declared + " in " + File +
               ", but as " + Kept.getValueAsString() + " in another file");
}

/// LLVM's always-inliner cannot be skipped, and would inline a function without
/// its signature.
static void hideAlwaysInline(Module &M) {
  const Attribute Hidden =
      Attribute::get(M.getContext(), AlwaysInlineAttribute);
  auto Hide = [&](auto &Holder) {
    if (!Holder.getAttributes().hasFnAttr(Attribute::AlwaysInline))
      return;
    Holder.removeFnAttr(Attribute::AlwaysInline);
    Holder.addFnAttr(Hidden);
  };
  for (Function &F : M) {
    Hide(F);
    for (Instruction &I : instructions(F))
      if (auto *Call = dyn_cast<CallBase>(&I))
        Hide(*Call);
  }
}

static void restoreAlwaysInline(Module &M) {
  auto Restore = [](auto &Holder) {
    if (!Holder.getAttributes().hasFnAttr(AlwaysInlineAttribute))
      return;
    Holder.removeFnAttr(AlwaysInlineAttribute);
    Holder.addFnAttr(Attribute::AlwaysInline);
  };
  for (Function &F : M) {
    Restore(F);
    for (Instruction &I : instructions(F))
      if (auto *Call = dyn_cast<CallBase>(&I))
        Restore(*Call);
  }
}

static void setTripwire(Module &M) {
  GlobalVariable *Missing =
      M.getOrInsertGlobal(Tripwire, Type::getInt8Ty(M.getContext()));
  Missing->setVisibility(GlobalValue::HiddenVisibility);
  appendToUsed(M, new GlobalVariable(M, Missing->getType(), /*isConstant=*/true,
                                     GlobalValue::PrivateLinkage, Missing,
                                     "onsoc.tripwire"));
}

static void removeTripwires(Module &M) {
  GlobalVariable *Missing = M.getNamedGlobal(Tripwire);
  if (!Missing)
    return;
  const SmallVector<User *> Holders(Missing->users());
  removeFromUsedLists(M, [&](Constant *C) { return is_contained(Holders, C); });
  for (User *Holder : Holders)
    if (auto *G = dyn_cast<GlobalVariable>(Holder)) {
      G->removeDeadConstantUsers();
      G->eraseFromParent();
    }
  if (Missing->use_empty())
    Missing->eraseFromParent();
}

DeferPass::DeferPass(PassInstrumentationCallbacks &Callbacks) {
  Callbacks.registerShouldRunOptionalPassCallback(
      [HasDeferred = HasDeferred](StringRef, const Any &) {
        return !*HasDeferred;
      });
}

PreservedAnalyses DeferPass::run(Module &M, ModuleAnalysisManager &) {
  *HasDeferred = Defer && none_of(M, needsStockPipeline);
  if (!*HasDeferred || !hasAnnotations(M))
    return PreservedAnalyses::all();
  addRow(M, FilesMetadata, {M.getSourceFileName(), Promise});
  recordSymbols(M);
  hideAlwaysInline(M);
  setTripwire(M);
  return PreservedAnalyses::none();
}

PreservedAnalyses ResumePass::run(Module &M, ModuleAnalysisManager &) {
  if (!isDeferred(M))
    return PreservedAnalyses::all();
  for (const auto &Row : takeRows(M, FilesMetadata))
    if (Row.size() == 2 && Row[1] != Promise && !wasRefused(M))
      report(M, Severity::Error, {},
             Row[0] + " was compiled with '" + Row[1] +
                 "', but is linked with '" + Promise +
                 "'; give both commands the same -fonsoc- flags");
  for (const auto &Row : takeRows(M, SymbolsMetadata))
    if (Row.size() == 4)
      restoreSymbol(M, Row[0], Row[1], Row[2], Row[3]);
  restoreAlwaysInline(M);
  removeTripwires(M);
  return PreservedAnalyses::none();
}

PreservedAnalyses RefuseLTOPass::run(Module &M, ModuleAnalysisManager &) {
  if (auto F = find_if(M, isShielded); F != M.end() && !isDeferred(M))
    report(M, Severity::Error, positionOf(*F),
           quoted(*F) +
               " cannot be confined under link-time optimisation in a file "
               "with sanitizers, profiles, coroutines or -ffat-lto-objects; "
               "compile this file with -fno-lto");
  return PreservedAnalyses::all();
}
