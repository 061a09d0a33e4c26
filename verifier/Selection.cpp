//===- Selection.cpp - What to check, in which files ----------------------===//

#include "verifier/Selection.h"
#include "verifier/Support.h"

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
  const std::optional<uint64_t> Offset = parseAddress(Name.rsplit('+').second);
  for (const Symbol *Each :
       File.symbolsNamed(Offset ? Name.rsplit('+').first : Name))
    if (!OnlyCode || File.isCode(Each->Address + Offset.value_or(0)))
      Found.push_back(Each->Address + Offset.value_or(0));
  return Found;
}

static bool resolveIn(Program &Subject, StringRef Slot, uint64_t Target) {
  const Image &File = *Subject.File;
  const SmallVector<uint64_t, 1> Places =
      lookUp(File, Slot, /*OnlyCode=*/false);
  const Import *Callee = File.importNamed(Slot);
  // An ifunc may go by another name, or by the address of its resolver.
  if (!Callee && Places.size() == 1)
    Callee = File.importNamed(File.describe(Places.front()));
  if (Callee)
    return Subject.ResolvedImports.insert_or_assign(Callee, Target), true;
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
    const SmallVector<uint64_t, 1> Targets = lookUp(File, Given.Target, false);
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

static Error addTasks(ArrayRef<Program> Subjects, const Entry &Given,
                      std::vector<Task> &Tasks) {
  const size_t Before = Tasks.size();
  for (const Program &Subject : Subjects)
    if (Error E = addTasks(Subject, Given, Tasks))
      return E;
  if (Tasks.size() == Before)
    return failure("no file defines a function '" + Given.Name + "'");
  return Error::success();
}

Expected<std::vector<Task>> selectTasks(ArrayRef<Program> Subjects,
                                        ArrayRef<Entry> Entries) {
  std::vector<Task> Tasks;
  for (const Entry &Given : Entries)
    if (Error E = addTasks(Subjects, Given, Tasks))
      return Given.Origin.empty() ? std::move(E)
                                  : failure(Given.Origin, std::move(E));
  if (Entries.empty())
    for (const Program &Subject : Subjects) {
      for (const auto &[Start, Declared] : Subject.Notes.Functions)
        Tasks.push_back({&Subject, Start, Declared});
      for (const auto &[Start, Declared] : Subject.Notes.Aliases)
        Tasks.push_back({&Subject, Start, Declared});
    }
  if (Tasks.empty())
    return failure("nothing to check: no file has annotated functions; name "
                   "some with --entry or --policy");
  return Tasks;
}

} // namespace onsoc::verifier
