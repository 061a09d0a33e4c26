//===- Selection.cpp - What to check, in which files ----------------------===//

#include "verifier/Selection.h"
#include "verifier/Support.h"
#include "llvm/ADT/DenseSet.h"

using namespace llvm;

namespace onsoc::verifier {

Isa &isaFor(Architecture Arch) {
  thread_local std::map<Architecture, std::unique_ptr<Isa>> Lifters;
  std::unique_ptr<Isa> &Lifter = Lifters[Arch];
  if (!Lifter)
    Lifter = Isa::create(Arch);
  return *Lifter;
}

Expected<Program> loadProgram(MemoryBufferRef Buffer) {
  Program Loaded;
  if (Error E = Image::load(Buffer).moveInto(Loaded.File))
    return E;
  if (Error E = readAnnotations(*Loaded.File, isaFor(Loaded.File->Arch))
                    .moveInto(Loaded.Notes))
    return E;
  return Loaded;
}

Expected<Resolution> parseResolution(StringRef Text) {
  auto [Slot, Target] = Text.split('=');
  if (Slot.trim().empty() || Target.trim().empty())
    return failure("expected SLOT=TARGET, not '" + Text + "'");
  return Resolution{Slot.trim().str(), Target.trim().str()};
}

static std::optional<uint64_t> parseAddress(StringRef Text) {
  uint64_t Address = 0;
  if (!Text.consume_front_insensitive("0x") || Text.getAsInteger(16, Address))
    return std::nullopt;
  return Address;
}

/// Takes `symbol+0x10` apart. Any other name has the offset 0.
static std::pair<StringRef, uint64_t> splitOffset(StringRef Name) {
  const auto [Head, Tail] = Name.rsplit('+');
  if (const std::optional<uint64_t> Offset = parseAddress(Tail))
    return {Head, *Offset};
  return {Name, 0};
}

/// What a symbol, `symbol+0x10` or an address of the file stands for.
static SmallVector<uint64_t, 1> lookUp(const Image &File, StringRef Name,
                                       bool OnlyCode) {
  SmallVector<uint64_t, 1> Found;
  if (const std::optional<uint64_t> Address = parseAddress(Name)) {
    // In an object every section starts at 0, and `.text` is the one meant.
    for (const Section &Each : File.Sections) {
      if (*Address - Each.FileAddress >= Each.Size ||
          (OnlyCode && !Each.Executable))
        continue;
      const uint64_t Loaded = *Address - Each.FileAddress + Each.Address;
      if (Each.Name == (OnlyCode ? ".text" : ".data"))
        return {Loaded};
      Found.push_back(Loaded);
    }
    return Found;
  }
  const auto [Base, Offset] = splitOffset(Name);
  for (const Symbol *Each : File.symbolsNamed(Base))
    if (!OnlyCode || File.isCode(Each->Address + Offset))
      Found.push_back(Each->Address + Offset);
  return Found;
}

static bool resolveIn(Program &Subject, StringRef Slot, uint64_t Target) {
  const Image &File = *Subject.File;
  const SmallVector<uint64_t, 1> Places =
      lookUp(File, Slot, /*OnlyCode=*/false);
  const Import *Callee = File.importNamed(Slot);
  // An ifunc may go by another name, or by the address of its resolver.
  if (!Callee && Places.size() == 1 && !File.importAt(Target))
    Callee = File.importNamed(File.describe(Places.front()));
  if (Callee) {
    Subject.ResolvedImports[Callee] = Target;
    return true;
  }
  if (Places.size() != 1 || File.isCode(Places.front()))
    return false;
  Subject.ResolvedSlots[Places.front()] = Target;
  return true;
}

Error applyResolution(const Resolution &Given,
                      MutableArrayRef<Program> Subjects) {
  bool FoundTarget = false, Applied = false;
  for (Program &Subject : Subjects) {
    const Image &File = *Subject.File;
    SmallVector<uint64_t, 1> Targets = lookUp(File, Given.Target, false);
    // A variable may lead to another file's function, such as memset.
    if (const Import *Elsewhere = File.importNamed(Given.Target);
        Elsewhere && Targets.empty() && !File.importNamed(Given.Slot))
      Targets = {Elsewhere->Data};
    if (Targets.size() > 1)
      return failure("'" + Given.Target + "' names several things in " +
                     File.Buffer.getBufferIdentifier());
    if (Targets.empty())
      continue;
    FoundTarget = true;
    const uint64_t Target = Targets.front();
    Applied |=
        resolveIn(Subject, Given.Slot,
                  File.isCode(Target) ? File.withThumbBit(Target) : Target);
  }
  if (!FoundTarget)
    return failure("'" + Given.Target + "' is not in any file");
  if (!Applied)
    return failure("'" + Given.Slot +
                   "' is not an ifunc, an import or a variable of the file "
                   "that holds '" +
                   Given.Target + "'");
  return Error::success();
}

static Error addTasks(const Program &Subject, const Entry &Given,
                      std::vector<Task> &Tasks) {
  const Image &File = *Subject.File;
  SmallVector<uint64_t, 1> Starts = lookUp(File, Given.Name, /*OnlyCode=*/true);
  if (Starts.size() > 1 && parseAddress(Given.Name))
    return failure(Given.Name + " is in several sections; give a symbol");
  if (const Import *Callee = File.importNamed(Given.Name);
      Callee && Callee->IsIfunc) {
    auto Target = Subject.ResolvedImports.find(Callee);
    if (Target == Subject.ResolvedImports.end())
      return failure("'" + Given.Name +
                     "' is an ifunc; say where it leads with "
                     "--resolve");
    Starts = {Target->second};
  }
  for (const uint64_t Start : Starts) {
    Expected<Signature> Placed = place(Given, isaFor(File.Arch));
    if (!Placed)
      return failure(Given.Name, Placed.takeError());
    Tasks.push_back({&Subject, File.withThumbBit(Start), std::move(*Placed)});
  }
  return Error::success();
}

namespace {

/// Finds the files that an entry may name, without asking each of them.
class FileIndex {
public:
  explicit FileIndex(ArrayRef<Program> Subjects) : Subjects(Subjects) {
    for (const Program &Subject : Subjects) {
      auto Add = [&](StringRef Name) {
        if (auto &Files = ByName[Name];
            Files.empty() || Files.back() != &Subject)
          Files.push_back(&Subject);
      };
      for (const Symbol &Each : Subject.File->Symbols)
        if (Subject.File->isCode(Each.Address))
          Add(Each.Name);
      for (const Import &Each : Subject.File->Imports)
        if (Each.IsIfunc)
          Add(Each.Name);
    }
  }

  bool hasCodeNamed(StringRef Symbol) const { return ByName.contains(Symbol); }

  SmallVector<const Program *, 1> candidatesFor(StringRef Name) const {
    if (parseAddress(Name))
      return SmallVector<const Program *, 1>(make_pointer_range(Subjects));
    return ByName.lookup(splitOffset(Name).first);
  }

private:
  ArrayRef<Program> Subjects;
  DenseMap<StringRef, SmallVector<const Program *, 1>> ByName;
};

} // namespace

static Error addTasks(const FileIndex &Files, const Entry &Given,
                      std::vector<Task> &Tasks) {
  const size_t Before = Tasks.size();
  for (const Program *Subject : Files.candidatesFor(Given.Name))
    if (Error E = addTasks(*Subject, Given, Tasks))
      return E;
  if (Tasks.size() == Before)
    return failure("no file defines a function '" + Given.Name + "'");
  return Error::success();
}

static Expected<std::vector<Task>> namedTasks(ArrayRef<Program> Subjects,
                                              ArrayRef<Entry> Entries) {
  const FileIndex Files(Subjects);
  std::vector<Task> Tasks;
  for (const Entry &Given : Entries)
    if (Error E = addTasks(Files, Given, Tasks))
      return Given.Origin.empty() ? std::move(E)
                                  : failure(Given.Origin, std::move(E));
  return Tasks;
}

static std::vector<Task> declaredTasks(ArrayRef<Program> Subjects) {
  std::vector<Task> Tasks;
  for (const Program &Subject : Subjects) {
    for (const auto &[Start, Declared] : Subject.Notes.Functions)
      Tasks.push_back({&Subject, Start, Declared});
    for (const auto &[Start, Declared] : Subject.Notes.Aliases)
      Tasks.push_back({&Subject, Start, Declared});
  }
  return Tasks;
}

Expected<Selection> selectTasks(ArrayRef<Program> Subjects,
                                ArrayRef<Entry> Entries) {
  Selection Chosen;
  if (Entries.empty())
    Chosen.Tasks = declaredTasks(Subjects);
  else if (Error E = namedTasks(Subjects, Entries).moveInto(Chosen.Tasks))
    return E;

  DenseSet<const Program *> Checked;
  for (const Task &Each : Chosen.Tasks)
    Checked.insert(Each.Subject);
  for (const Program &Subject : Subjects) {
    if (Checked.contains(&Subject))
      continue;
    const StringRef Name = Subject.File->Buffer.getBufferIdentifier();
    if (Subject.File->isLinked())
      return failure(Name + ": nothing to check: " +
                     (Entries.empty()
                          ? "it has no annotated functions; name some with "
                            "--entry or --policy"
                          : "it defines none of the entries"));
    Chosen.Unchecked.push_back(Name.str());
  }
  if (Chosen.Tasks.empty())
    return failure("nothing to check: no file has annotated functions; name "
                   "some with --entry or --policy");
  return Chosen;
}

Error checkWaivers(ArrayRef<Waiver> Waivers, ArrayRef<Program> Subjects,
                   ArrayRef<Task> Tasks) {
  if (Waivers.empty())
    return Error::success();
  const FileIndex Files(Subjects);
  DenseSet<StringRef> Checked;
  for (const Task &Each : Tasks)
    Checked.insert(Each.Declared.Name);
  for (const Waiver &Each : Waivers) {
    const StringRef Name = Each.Function;
    if (Name.empty() || Checked.contains(Name) || Files.hasCodeNamed(Name))
      continue;
    if (parseAddress(Name) || splitOffset(Name).first != Name)
      return failure("'" + Name +
                     "' is an address, but a waiver covers a whole function; "
                     "give its symbol, or its name as an entry");
    return failure("no file defines a function '" + Name + "'");
  }
  return Error::success();
}

} // namespace onsoc::verifier
