//===- MarkCheck.cpp - Holds a function's marks to its source -------------===//

#include "verifier/policy/MarkCheck.h"
#include "verifier/Support.h"
#include "verifier/loader/Image.h"

using namespace llvm;

namespace onsoc::verifier {

SetVector<unsigned> declarationsReachedBy(const FunctionRecords &Records) {
  const auto &Functions = Records.Declarations->Functions;
  SetVector<unsigned> Reached;
  Reached.insert_range(Functions.at(Records.Declaration).Uses);
  for (size_t Next = 0; Next < Reached.size(); ++Next)
    if (const auto Callee = Functions.find(Reached[Next]);
        Callee != Functions.end() && Callee->first != Records.Declaration &&
        !Records.Unmarked.count(Callee->first)) {
      Reached.insert_range(Callee->second.Boundary);
      Reached.insert_range(Callee->second.Uses);
    }
  return Reached;
}

/// Whether a mark of one kind can stand for a value declared as another.
static bool canStandFor(Kind Marked, Kind Declared) {
  if (Marked == Declared)
    return true;
  // What a pointer leads to may have been moved into registers.
  if (Marked == Kind::Secret)
    return isDeclaredPointer(Declared);
  if (Declared == Kind::SecretOutputPointer)
    return Marked == Kind::SecretPointer || Marked == Kind::OutputPointer;
  // A secret local may stay in memory, under a waiver or on an overflow stack.
  // The analysis checks that such a mark is on an address in the stack.
  return Marked == Kind::SecretPointer && Declared == Kind::Secret;
}

/// Whether \p Address holds a nop of the function, as far as symbols can tell.
static bool isNopOf(const FunctionRecords &Records, uint64_t Address,
                    AnnotationBuilder &Into) {
  const Image &File = Into.File;
  if (!File.isCode(Address))
    return false;
  // The parts of a function that is split have its name and a suffix.
  const StringRef Name =
      Records.Declarations->Functions.at(Records.Declaration).Name;
  const uint64_t Start = File.withoutThumbBit(Records.Start);
  if (const Symbol *Holder = File.symbolAt(Address);
      Holder && Holder->Size && Holder->Address != Start &&
      !Holder->Name.starts_with((Name + ".").str()))
    return false;
  const DecodeMode Mode = Start != Records.Start;
  return Into.Target.print(File.bytesFrom(Address), Address, Mode) == "nop";
}

/// Why the mark cannot be believed; empty if it can.
static std::string objectionTo(const MarkRecord &Each,
                               const FunctionRecords &Records,
                               const SetVector<unsigned> &Reached,
                               AnnotationBuilder &Into) {
  const std::string Subject = ("its " + nameOf(Each.Says.Is) + " mark at " +
                               Into.File.describe(Each.Address))
                                  .str();
  if (!isNopOf(Records, Each.Address, Into))
    return Subject + " is not on one of its nops";
  // An undeclared secret mark is safe: it can only make a proof fail.
  if (!Each.Declaration &&
      (Each.Says.Is == Kind::Secret || Each.Says.Is == Kind::SecretPointer))
    return "";
  const auto &Values = Records.Declarations->Values;
  const auto Value = Values.find(Each.Declaration.value_or(~0U));
  if (Value == Values.end() || !Reached.contains(Value->first) ||
      !canStandFor(Each.Says.Is, Value->second.Is))
    return Subject + " stands for nothing that its source declares";
  return "";
}

static std::string listOf(ArrayRef<std::string> Items) {
  if (Items.size() == 1)
    return Items.front();
  return join(Items.drop_back(), ", ") + " and " + Items.back();
}

void checkMarks(const FunctionRecords &Records,
                const SetVector<unsigned> &Reached, AnnotationBuilder &Into) {
  const Unit &Declared = *Records.Declarations;
  DenseSet<unsigned> Marked;
  for (const MarkRecord &Each : Records.Marks) {
    if (const std::string Objection = objectionTo(Each, Records, Reached, Into);
        !Objection.empty()) {
      Into.doubt(Records.Start, Objection);
      continue;
    }
    Mark &Added = Into.Result.Marks.emplace(Each.Address, Each.Says)->second;
    if (Each.Declaration) {
      Marked.insert(*Each.Declaration);
      const auto &[Is, Description] = Declared.Values.at(*Each.Declaration);
      Added.Source = Description.str();
      Added.IsAddressOfLocal =
          Is == Kind::Secret && Added.Is == Kind::SecretPointer;
    }
  }

  std::vector<std::string> Placed, Declassified, Omitted, Called;
  for (const unsigned Number : Reached) {
    const bool IsUnmarked = Records.Unmarked.count(Number);
    const auto Value = Declared.Values.find(Number);
    if (Value == Declared.Values.end()) {
      if (IsUnmarked)
        Called.push_back(
            ("'" + Declared.Functions.at(Number).Name + "'").str());
      continue;
    }
    const auto &[Is, Description] = Value->second;
    if (Marked.contains(Number))
      (Is == Kind::Public ? Declassified : Placed).push_back(Description.str());
    else if (Is != Kind::Public && IsUnmarked)
      Omitted.push_back(Description.str());
    else if (Is != Kind::Public)
      Into.doubt(Records.Start, "its source declares " + Description + " " +
                                    nameOf(Is) + ", but that has no record");
  }

  auto Assume = [&](ArrayRef<std::string> Items, StringRef Before,
                    StringRef After) {
    if (!Items.empty())
      Into.assume(Records.Start, Before + listOf(Items) + After);
  };
  Assume(Placed, "the compiler has marked ",
         " wherever needed, and in the right registers");
  Assume(Declassified, "the compiler's public marks are on ",
         ", as declassified, and on nothing else");
  Assume(Omitted, "the compiler is right that no mark is needed for ",
         ", as unused or secret already");
  Assume(Called, "the compiler has not inlined ", " here");
}

} // namespace onsoc::verifier
