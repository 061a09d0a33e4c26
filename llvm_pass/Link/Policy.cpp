//===- Policy.cpp - Annotations by name -----------------------------------===//

#include "llvm_pass/Link/Policy.h"
#include "abi/Names.h"
#include "llvm_pass/Diagnostics.h"
#include "llvm_pass/IR/Shield.h"
#include "llvm_pass/IR/Signature.h"
#include "llvm_pass/Link/PolicyFile.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/CommandLine.h"

using namespace llvm;
using namespace onsoc;

static cl::opt<std::string>
    PolicyPath("onsoc-policy",
               cl::desc("A file that annotates functions by name"));

bool onsoc::hasPolicy() { return !PolicyPath.empty(); }

static bool isDefinedIn(const Function &F, StringRef File) {
  const StringRef Path = F.getSubprogram()
                             ? F.getSubprogram()->getFilename()
                             : StringRef(F.getParent()->getSourceFileName());
  return !F.isDeclaration() &&
         (Path == File || Path.ends_with(("/" + File).str()));
}

static std::string spellKind(const verifier::Parameter &P) {
  ByteRanges Ranges;
  for (const verifier::ByteRange &R : P.Ranges)
    Ranges.push_back({R.Begin, R.End});
  return verifier::nameOf(P.Is).str() + spell(Ranges);
}

/// Clang passes a struct in several arguments, NAME.coerce0 and so on, or in
/// one that fills several registers.
static bool isStructByValue(const Argument &A) {
  return A.getType()->isAggregateType() || A.hasByValAttr() ||
         A.getName().contains(".coerce");
}

/// An entry counts arguments as the ABI does, which may not be what its author
/// meant. So whatever would shift a secret to another argument is refused.
static Error checkArgument(const Argument &A, const verifier::Parameter &P) {
  const std::string Which = "argument " + utostr(A.getArgNo() + 1);
  if (isStructByValue(A))
    return createStringError(Which + " is a struct, which a policy cannot "
                                     "describe; annotate a declaration");
  if (A.getType()->isIntOrPtrTy() ==
      (P.Size == verifier::Parameter::Width::Vector))
    return createStringError(
        Which + (A.getType()->isIntOrPtrTy()
                     ? " is not a float or a vector"
                     : " is a float or a vector; write 'publicvec' or "
                       "'secretvec'"));
  if (P.IsPointer && !A.getType()->isPointerTy())
    return createStringError(Which + " is not a pointer");
  return Error::success();
}

static bool isResultInOwnRegister(const Argument &A) {
  return A.hasStructRetAttr() &&
         A.getParent()->getParent()->getTargetTriple().isAArch64();
}

/// What \p A is, if the source has no parameter of its own for it.
static StringRef describeHidden(const Argument &A) {
  if (A.hasStructRetAttr() && !isResultInOwnRegister(A))
    return "the address of its result";
  if (A.getName() == "this")
    return "'this'";
  // rustc passes a slice or a pair as NAME.0 and NAME.1.
  return A.getName().ends_with(".1") ? "the second half of a slice or a pair"
                                     : "";
}

/// An entry that leaves out a hidden argument looks like one that leaves out
/// the last, and would shift each secret to its neighbour.
static Error checkHiddenArguments(const Function &F, const PolicyEntry &E) {
  const size_t Count = F.arg_size() - count_if(F.args(), isResultInOwnRegister);
  if (E.Arguments.size() >= Count)
    return Error::success();
  for (const Argument &A : F.args())
    if (A.getArgNo() < E.Arguments.size() && !describeHidden(A).empty())
      return createStringError("argument " + Twine(A.getArgNo() + 1) + " is " +
                               describeHidden(A) + ", so list all " +
                               Twine(Count) + " arguments");
  return Error::success();
}

static Expected<std::string> signatureFor(const Function &F,
                                          const PolicyEntry &E) {
  if (Error Shifted = checkHiddenArguments(F, E))
    return Shifted;
  SmallVector<std::string> Kinds;
  ArrayRef<verifier::Parameter> Listed = E.Arguments;
  for (const Argument &A : F.args()) {
    if (Listed.empty() || isResultInOwnRegister(A)) {
      Kinds.emplace_back("public");
      continue;
    }
    if (Error Mismatch = checkArgument(A, Listed.front()))
      return Mismatch;
    Kinds.push_back(spellKind(Listed.consume_front()));
  }
  if (!Listed.empty())
    return createStringError("it has " + Twine(F.arg_size()) +
                             " arguments, not " + Twine(E.Arguments.size()));
  if (E.Result.Is != verifier::Kind::Public && F.getReturnType()->isVoidTy())
    return createStringError("it returns nothing in a register");
  Expected<Signature> Parsed =
      Signature::parse("(" + join(Kinds, ", ") + ") -> " + spellKind(E.Result));
  if (!Parsed)
    return Parsed.takeError();
  Parsed->IrqsOff = E.InterruptsOff;
  return Parsed->str();
}

static Error annotate(Function &F, const PolicyEntry &E) {
  Expected<std::string> Text = signatureFor(F, E);
  if (!Text)
    return Text.takeError();
  if (const Attribute Old = F.getFnAttribute(SignatureAttribute);
      Old.isValid() && Old.getValueAsString() != *Text)
    return createStringError("it is already annotated as " +
                             Old.getValueAsString());
  F.addFnAttr(SignatureAttribute, *Text);
  return validateSignature(F);
}

static void noteMatch(Module &M, const PolicyEntry &E) {
  LLVMContext &Context = M.getContext();
  MDNode *Comment = MDNode::get(
      Context, MDString::get(Context, (MatchedComment + E.Name).str()));
  NamedMDNode *Comments = M.getOrInsertNamedMetadata("llvm.ident");
  if (!is_contained(Comments->operands(), Comment))
    Comments->addOperand(Comment);
}

static void apply(const PolicyEntry &E, GlobalValue &Named, Function &F) {
  Module &M = *F.getParent();
  // Calls go straight to an alias's target, so that they see its signature.
  if (&Named != &F && !Named.isInterposable())
    Named.replaceUsesWithIf(&F,
                            [](Use &U) { return isa<CallBase>(U.getUser()); });
  if (Error Mismatch = annotate(F, E))
    report(M, Severity::Error, positionOf(F),
           E.Origin + " does not fit " + quoted(F) + ": " +
               toString(std::move(Mismatch)));
  if (!F.isDeclaration())
    noteMatch(M, E);
}

using EntriesByName = StringMap<SmallVector<const PolicyEntry *, 1>>;

/// rustc inlines before it writes bitcode, and such a copy has no signature.
/// Only debug information shows it.
static void warnOfInlinedCopies(Function &F, const EntriesByName &ByName) {
  SmallPtrSet<const DISubprogram *, 8> Seen;
  for (Instruction &I : instructions(F))
    for (const DILocation *At = I.getDebugLoc(); At && At->getInlinedAt();
         At = At->getInlinedAt()) {
      const DISubprogram *Callee = At->getScope()->getSubprogram();
      if (!Seen.insert(Callee).second)
        continue;
      const StringRef Symbol = Callee->getLinkageName();
      for (const std::string &Name :
           namesOf(Symbol.empty() ? Callee->getName() : Symbol))
        for (const PolicyEntry *E : ByName.lookup(Name))
          if (splitName(E->Name).first.empty())
            report(*F.getParent(), Severity::Warning, positionOf(I),
                   E->Origin + " does not reach the copy of '" + Name +
                       "' that was inlined into " + quoted(F) +
                       " before onsoc saw it; in Rust, mark it "
                       "#[inline(never)]");
    }
}

PreservedAnalyses PolicyPass::run(Module &M, ModuleAnalysisManager &) {
  if (!hasPolicy())
    return PreservedAnalyses::all();
  Expected<std::vector<PolicyEntry>> Entries = readPolicy(PolicyPath);
  if (!Entries) {
    report(M, Severity::Error, {}, toString(Entries.takeError()));
    return PreservedAnalyses::all();
  }
  EntriesByName ByName;
  for (const PolicyEntry &E : *Entries)
    ByName[splitName(E.Name).second].push_back(&E);

  for (GlobalValue &Named : M.global_values()) {
    auto *F = dyn_cast_if_present<Function>(Named.getAliaseeObject());
    if (!F)
      continue;
    for (const std::string &Name :
         namesOf(GlobalValue::dropLLVMManglingEscape(Named.getName())))
      for (const PolicyEntry *E : ByName.lookup(Name))
        if (const StringRef File = splitName(E->Name).first;
            File.empty() || isDefinedIn(*F, File))
          apply(*E, Named, *F);
  }
  for (Function &F : M)
    if (!isShielded(F))
      warnOfInlinedCopies(F, ByName);
  return PreservedAnalyses::none();
}
