//===- CrossCheck.cpp - Holds the records to the declarations -------------===//

#include "verifier/policy/CrossCheck.h"
#include "verifier/Support.h"
#include "verifier/loader/Image.h"
#include "verifier/policy/MarkCheck.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/SmallVectorExtras.h"

using namespace llvm;

namespace onsoc::verifier {

namespace {

class CrossChecker {
public:
  explicit CrossChecker(AnnotationBuilder &Into)
      : Into(Into), File(Into.File) {}

  Error addRecorded(const FunctionRecords &Records);
  /// Adds the declarations that have no record. Call it last.
  Error addUnrecorded(const Unit &Declared);

private:
  bool canFind(Linkage Links) const;
  SmallVector<const Symbol *, 1> definitionsOf(StringRef Name,
                                               Linkage Links) const;
  Expected<Signature> signatureOf(const FunctionDeclaration &Declared) const;
  void addFunction(uint64_t Start, const FunctionDeclaration &Declared);
  Error addGlobals(const FunctionRecords &Records);
  void checkCallees(const FunctionRecords &Records, ArrayRef<unsigned> Reached);
  SetVector<unsigned> callersOfVanishedHelpers(const Unit &Declared) const;

  AnnotationBuilder &Into;
  const Image &File;
  /// The start and the name of each function that has a record.
  std::set<std::pair<uint64_t, StringRef>> Recorded;
  DenseSet<const FunctionDeclaration *> RecordedDeclarations;
};

} // namespace

/// Once objects are linked, a local symbol could be any unit's.
bool CrossChecker::canFind(Linkage Links) const {
  return Links != Linkage::Local ||
         (File.Is == Image::Type::Object && File.SourceFiles <= 1);
}

SmallVector<const Symbol *, 1>
CrossChecker::definitionsOf(StringRef Name, Linkage Links) const {
  if (!canFind(Links))
    return {};
  return filter_to_vector<1>(File.symbolsNamed(Name), [&](const Symbol *Each) {
    return Links == Linkage::Local || !Each->IsLocal;
  });
}

Expected<Signature>
CrossChecker::signatureOf(const FunctionDeclaration &Declared) const {
  Expected<Signature> Placed =
      Declared.Annotated ? place(*Declared.Annotated, File.Arch, Into.Target)
                         : Signature();
  if (Placed)
    Placed->Name = Declared.Name.str();
  return Placed;
}

void CrossChecker::addFunction(uint64_t Start,
                               const FunctionDeclaration &Declared) {
  Signature Placed;
  Placed.Name = Declared.Name.str();
  if (Error E = signatureOf(Declared).moveInto(Placed))
    Into.doubt(Start, toString(std::move(E)));
  // A function with external linkage must follow the ABI, or its callers break.
  if (Declared.Annotated && Declared.Links == Linkage::Local)
    Into.assume(Start, "the compiler has kept the C ABI for this function, "
                       "which is local to its file");
  Into.addFunction(Start, std::move(Placed));
}

Error CrossChecker::addGlobals(const FunctionRecords &Records) {
  for (const auto &[Name, Address] : Records.Globals) {
    const auto Found = Records.Declarations->Globals.find(Name);
    if (Found == Records.Declarations->Globals.end()) {
      Into.doubt(Records.Start,
                 "its record of the variable '" + Name + "' is not declared");
      continue;
    }
    const GlobalDeclaration &Declared = Found->second;
    const auto Symbols = definitionsOf(Name, Declared.Links);
    if (Address && !Symbols.empty() &&
        none_of(Symbols, [Address = Address](const Symbol *Each) {
          return Each->Address == Address;
        })) {
      Into.doubt(Records.Start, "its record of the variable '" + Name +
                                    "' is not at that symbol");
      continue;
    }
    if (Address && Symbols.empty() && !File.importAt(Address))
      Into.assume(Records.Start, "the compiler has recorded the right address "
                                 "for the variable '" +
                                     Name + "'");
    if (Error E =
            Into.addGlobal(Name, Address, Declared.Size, Declared.Declared))
      return failure("record 'global " + Name + "'", std::move(E));
  }
  return Error::success();
}

/// A callee with no signature would pass for one that takes and returns nothing
/// secret.
void CrossChecker::checkCallees(const FunctionRecords &Records,
                                ArrayRef<unsigned> Reached) {
  const auto &Functions = Records.Declarations->Functions;
  for (const unsigned Number : Reached)
    if (const auto Callee = Functions.find(Number);
        Callee != Functions.end() && Callee->second.Links == Linkage::Extern)
      if (Error E = signatureOf(Callee->second).takeError())
        Into.doubt(Records.Start, "it calls '" + Callee->second.Name +
                                      "', and " + toString(std::move(E)));
}

Error CrossChecker::addRecorded(const FunctionRecords &Records) {
  const FunctionDeclaration &Declared =
      Records.Declarations->Functions.at(Records.Declaration);
  Recorded.emplace(Records.Start, Declared.Name);
  RecordedDeclarations.insert(&Declared);
  addFunction(Records.Start, Declared);
  if (Records.Found != Records.Stated)
    Into.doubt(Records.Start, "it should have " + Twine(Records.Stated) +
                                  " further records, but has " +
                                  Twine(Records.Found));
  for (const Rule Waived : Records.Waivers)
    Into.Result.RecordedWaivers.emplace(Records.Start, Waived);

  const SetVector<unsigned> Reached = declarationsReachedBy(Records);
  checkMarks(Records, Reached, Into);
  checkCallees(Records, Reached.getArrayRef());
  return addGlobals(Records);
}

/// The compiler deletes a local function that must be confined only once it is
/// inlined into every caller. Those then hold its secrets.
SetVector<unsigned>
CrossChecker::callersOfVanishedHelpers(const Unit &Declared) const {
  SetVector<unsigned> Found;
  if (!canFind(Linkage::Local))
    return Found;
  auto HasVanished = [&](const FunctionDeclaration &Each) {
    return Each.Links == Linkage::Local &&
           !RecordedDeclarations.contains(&Each) &&
           definitionsOf(Each.Name, Each.Links).empty();
  };
  std::multimap<unsigned, unsigned> Callers;
  for (const auto &[Number, Each] : Declared.Functions) {
    for (const unsigned Used : Each.Uses)
      Callers.emplace(Used, Number);
    if (Each.IsConfined && HasVanished(Each))
      Found.insert(Number);
  }
  for (size_t Next = 0; Next < Found.size(); ++Next)
    if (const unsigned Number = Found[Next];
        HasVanished(Declared.Functions.at(Number)))
      Found.insert_range(
          make_second_range(make_range(Callers.equal_range(Number))));
  return Found;
}

Error CrossChecker::addUnrecorded(const Unit &Declared) {
  Into.Result.IsKernel |= Declared.IsKernel;
  const SetVector<unsigned> Callers = callersOfVanishedHelpers(Declared);
  for (const auto &[Number, Each] : Declared.Functions) {
    const bool MayBeElsewhere =
        Each.Links == Linkage::Extern || Each.Links == Linkage::Weak;
    if (Each.Annotated && MayBeElsewhere)
      if (std::optional<Signature> Placed =
              expectedToOptional(signatureOf(Each)))
        Into.Result.Externs.try_emplace(Each.Name, std::move(*Placed));

    const bool IsConfined = Each.IsConfined || Callers.contains(Number);
    if (!IsConfined && !Each.Annotated)
      continue;
    for (const Symbol *Definition : definitionsOf(Each.Name, Each.Links)) {
      const uint64_t Start = File.withThumbBit(Definition->Address);
      if (!File.isCode(Start) || Recorded.count({Start, Each.Name}))
        continue;
      // A weak function may have been replaced by code with no record, which is
      // fine if all its annotations are in its prototype.
      const bool NeedsRecord = Each.Links != Linkage::Extern &&
                               (Each.Links != Linkage::Weak ||
                                !Each.Annotated || !Each.Uses.empty());
      if (NeedsRecord)
        Into.doubt(Start, "it is declared to handle secrets, but the compiler "
                          "has left no record of it");
      if (NeedsRecord || !Into.Result.Functions.count(Start))
        addFunction(Start, Each);
    }
  }

  for (const auto &[Name, Each] : Declared.Globals) {
    for (const Symbol *Definition : definitionsOf(Name, Each.Links))
      if (Error E = Into.addGlobal(Name, Definition->Address, Each.Size,
                                   Each.Declared))
        return failure("variable '" + Name + "'", std::move(E));
    if (Each.Links != Linkage::Local && File.importNamed(Name))
      if (Error E = Into.addGlobal(Name, 0, Each.Size, Each.Declared))
        return E;
  }
  return Error::success();
}

Error crossCheck(const std::map<uint64_t, Unit> &Units,
                 ArrayRef<FunctionRecords> Recorded, AnnotationBuilder &Into) {
  CrossChecker Checker(Into);
  for (const FunctionRecords &Each : Recorded)
    if (Error E = Checker.addRecorded(Each))
      return E;
  for (const Unit &Each : make_second_range(Units))
    if (Error E = Checker.addUnrecorded(Each))
      return E;
  return Error::success();
}

} // namespace onsoc::verifier
