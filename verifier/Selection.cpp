//===- Selection.cpp - What to check, in which files ----------------------===//

#include "verifier/Selection.h"
#include "verifier/Lookup.h"
#include "verifier/Support.h"
#include "llvm/ADT/DenseSet.h"

using namespace llvm;

namespace onsoc::verifier {

/// Fills in each Parameter::Addresses. Sets Missing to a name that no file has.
static Error lookUpPointees(Parameter &Declared, const Input &In,
                            std::string &Missing) {
  for (const Pointee &Each : Declared.Pointees) {
    const Targets Found = lookUp(In.Home->Subject, In.image(), Each.Name);
    if (Found.empty())
      Missing = Each.Name;
    for (const uint64_t Address : Found) {
      const std::optional<Targets> Held =
          Each.IsResult
              ? In.Home->Finder.returnedBy(Address, isaFor(In.image().Arch))
              : Targets{Address};
      if (!Held)
        return failure("cannot tell which addresses '" + Each.Name +
                       "' returns");
      append_range(Declared.Addresses, *Held);
    }
  }
  for (Field &Each : Declared.Fields)
    if (Error E = lookUpPointees(Each.Holds, In, Missing))
      return E;
  return Error::success();
}

static Expected<Targets> candidatesOf(const Import &Ifunc, const Input &In) {
  const auto &Resolved = In.Home->Subject.ResolvedImports;
  if (const auto Stated = Resolved.find(&Ifunc); Stated != Resolved.end())
    return Stated->second;
  if (std::optional<Targets> Found =
          In.Home->Finder.returnedBy(Ifunc.Resolver, isaFor(In.image().Arch)))
    return *Found;
  return failure("'" + Ifunc.Name +
                 "' is an ifunc; say where it leads with --resolve");
}

static Error addTasks(FunctionIndex::Match Function, Entry Given,
                      std::vector<Task> &Tasks, std::string &Missing) {
  const Input &In = *Function.In;
  const Image &File = In.image();
  Given.Name = Function.Name.str();
  Targets Starts = lookUp(File, Given.Name, /*OnlyCode=*/true);
  if (Starts.size() > 1 && Function.Name.starts_with_insensitive("0x"))
    return failure(Given.Name + " is in several sections; give a symbol");
  const Import *Ifunc = File.importNamed(Given.Name);
  const bool IsIfunc = Ifunc && Ifunc->Resolver;
  if (IsIfunc)
    if (Error E = candidatesOf(*Ifunc, In).moveInto(Starts))
      return E;
  for (Parameter &Each : Given.Arguments)
    if (Error E = lookUpPointees(Each, In, Missing))
      return E;
  if (!Missing.empty())
    return Error::success();

  Expected<Signature> Placed = place(Given, isaFor(File.Arch));
  if (!Placed)
    return failure(Given.Name, Placed.takeError());
  const Program &Subject = In.Home->Subject;
  for (const uint64_t Start : Starts) {
    Task &Added = Tasks.emplace_back(
        Task{&In, Subject.withThumbBit(Start), *Placed, Given.Label});
    if (IsIfunc && Starts.size() > 1)
      Added.Label +=
          (Added.Label.empty() ? "" : ", ") + Subject.describe(Start);
  }
  return Error::success();
}

static Error addTasks(FunctionIndex &Functions, const Entry &Given,
                      Selection &Into) {
  auto Matches = Functions.find(Given.Name);
  if (!Matches)
    return Matches.takeError();
  const size_t Before = Into.Tasks.size();
  for (const FunctionIndex::Match Each : *Matches) {
    std::string Missing;
    if (Error E = addTasks(Each, Given, Into.Tasks, Missing))
      return E;
    if (!Missing.empty() && !Given.IsOptional)
      return failure("no file defines '" + Missing + "'");
  }
  if (Into.Tasks.size() != Before)
    return Error::success();
  if (!Given.IsOptional)
    return failure("no file defines a function '" + Given.Name + "'");
  Into.Absent.push_back(Given.Name +
                        (Given.Label.empty() ? "" : " as " + Given.Label));
  return Error::success();
}

static void addDeclaredTasks(const Input &In, std::vector<Task> &Tasks) {
  for (const auto &[Start, Declared] : In.File->Notes.Functions)
    Tasks.push_back({&In, Start, Declared});
  for (const auto &[Start, Declared] : In.File->Notes.Aliases)
    Tasks.push_back({&In, Start, Declared});
}

static Error noteUnchecked(ArrayRef<Input> Given, bool HasEntries,
                           Selection &Chosen) {
  DenseSet<const Input *> Checked;
  for (const Task &Each : Chosen.Tasks)
    Checked.insert(Each.In);
  for (const Input &In : Given) {
    if (Checked.contains(&In))
      continue;
    const StringRef Name = In.image().name();
    if (In.image().isLinked() && !In.IsImportedFrom)
      return failure(Name + ": nothing to check: " +
                     (HasEntries ? "it defines none of the entries"
                                 : "it has no annotated functions; name some "
                                   "with --entry or --policy"));
    Chosen.Unchecked.push_back(Name.str());
  }
  if (!Chosen.Tasks.empty())
    return Error::success();
  return failure(HasEntries ? "nothing to check: no file defines an entry"
                            : "nothing to check: no file has annotated "
                              "functions; name some with --entry or --policy");
}

static Error checkWaivers(ArrayRef<Waiver> Waivers, ArrayRef<Input> Given,
                          ArrayRef<Task> Tasks) {
  if (all_of(Waivers, [](const Waiver &Each) { return Each.Function.empty(); }))
    return Error::success();
  DenseSet<StringRef> Known;
  DenseSet<const LinkedProgram *> Seen;
  for (const Input &In : Given)
    if (Seen.insert(In.Home).second)
      for (const LoadedFile *File : In.Home->Subject.Files)
        for (const Symbol &Each : File->Contents->Symbols)
          if (File->Contents->isCode(Each.Address))
            Known.insert(Each.Name);
  for (const Task &Each : Tasks)
    Known.insert(Each.Declared.Name);
  for (const Waiver &Each : Waivers) {
    const StringRef Name = Each.Function;
    if (Name.empty() || Known.contains(Name))
      continue;
    if (namesPlace(Name))
      return failure(Each.Origin + ": '" + Name +
                     "' is an address, but a waiver covers a whole function; "
                     "give its symbol, or its name as an entry");
    return failure(Each.Origin + ": no file defines a function '" + Name + "'");
  }
  return Error::success();
}

Expected<Selection> selectTasks(ArrayRef<Input> Given, const Policy &Wanted) {
  Selection Chosen;
  if (Wanted.Entries.empty()) {
    for (const Input &In : Given)
      addDeclaredTasks(In, Chosen.Tasks);
  } else {
    FunctionIndex Functions(Given);
    for (const Entry &Each : Wanted.Entries)
      if (Error E = addTasks(Functions, Each, Chosen))
        return Each.Origin.empty() ? std::move(E)
                                   : failure(Each.Origin, std::move(E));
  }
  if (Error E = noteUnchecked(Given, !Wanted.Entries.empty(), Chosen))
    return E;
  if (Error E = checkWaivers(Wanted.Waivers, Given, Chosen.Tasks))
    return E;
  return Chosen;
}

} // namespace onsoc::verifier
