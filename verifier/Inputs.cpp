//===- Inputs.cpp - The files of a run, and which see each other ----------===//

#include "verifier/Inputs.h"
#include "verifier/Support.h"
#include "verifier/loader/Layout.h"
#include "verifier/loader/Sysroot.h"
#include "verifier/report/Progress.h"
#include "llvm/ADT/IntEqClasses.h"
#include "llvm/BinaryFormat/Magic.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace onsoc::verifier {

Isa &isaFor(Architecture Arch) {
  thread_local std::map<Architecture, std::unique_ptr<Isa>> Lifters;
  std::unique_ptr<Isa> &Lifter = Lifters[Arch];
  if (!Lifter)
    Lifter = platformOf(Arch).CreateIsa();
  return *Lifter;
}

Expected<LoadedFile> loadFile(MemoryBufferRef Buffer, Placement Where,
                              MemoryBufferRef Debug) {
  LoadedFile Loaded;
  if (Error E = Image::load(Buffer, Where, Debug).moveInto(Loaded.Contents))
    return E;
  if (Error E = readAnnotations(*Loaded.Contents, isaFor(Loaded.Contents->Arch))
                    .moveInto(Loaded.Notes))
    return E;
  return Loaded;
}

/// Between two files, so that an address just outside one is not in the other.
static constexpr uint64_t Margin = 1 << 16;

/// The end of a part of A that B overlaps; 0 if there is none.
static uint64_t endOfOverlap(const Image &A, const Image &B) {
  for (const AddressRange Own :
       concat<const AddressRange>(A.Clusters, ArrayRef(A.ImportArea)))
    for (const AddressRange Other :
         concat<const AddressRange>(B.Clusters, ArrayRef(B.ImportArea)))
      if (Own.Begin < Other.End + Margin / 2 &&
          Other.Begin < Own.End + Margin / 2)
        return Own.End;
  return 0;
}

Error Inputs::loadNext(MemoryBufferRef Buffer, LoadedFile &Into) {
  MemoryBufferRef Debug;
  if (auto Found = findDebugFile(Buffer, DebugRoot))
    Debug = *Buffers.emplace_back(std::move(Found));
  for (uint64_t Taken = 1; Taken;) {
    if (Error E = loadFile(Buffer, Next, Debug).moveInto(Into))
      return failure(Buffer.getBufferIdentifier(), std::move(E));
    const Image &File = *Into.Contents;
    if (File.Is == Image::Type::Executable) {
      Fixed.push_back(&File);
      return Error::success();
    }
    Taken = 0;
    for (const Image *Each : Fixed)
      Taken = std::max(Taken, endOfOverlap(*Each, File));
    const uint64_t End = Taken ? Taken : File.ImportArea.End;
    // A relocatable kernel lies far from the base that it is given.
    if (End > UINT32_MAX && File.pointerSize() == 8)
      return Error::success();
    if (End > UINT32_MAX)
      return failure("the files do not fit in a 32-bit address space");
    Next.Base = alignTo(std::max(End, Next.Base) + Margin, Margin);
  }
  return Error::success();
}

Error Inputs::loadNeeded(StringRef Sysroot) {
  if (!sys::fs::is_directory(Sysroot))
    return failure("'" + Sysroot + "' is not a directory");
  std::set<std::pair<Architecture, StringRef>> Present;
  for (const LoadedFile &Each : Files)
    if (const Image &File = *Each.Contents; File.Is == Image::Type::Relocatable)
      Present.emplace(File.Arch, File.SharedName.empty()
                                     ? sys::path::filename(File.name())
                                     : File.SharedName);
  // NOLINTNEXTLINE(modernize-loop-convert): the list grows.
  for (size_t Index = 0; Index < Files.size(); ++Index) {
    const Image &User = *Files[Index].Contents;
    for (const StringRef Name : User.Needed) {
      if (!Present.emplace(User.Arch, Name).second)
        continue;
      if (Error E =
              findLibrary(Name, User, Sysroot).moveInto(Buffers.emplace_back()))
        return E;
      if (Error E = loadNext(*Buffers.back(), Files.emplace_back()))
        return E;
    }
  }
  return Error::success();
}

/// For each file, those that define one of its imports.
static std::vector<std::set<size_t>>
findProviders(const std::deque<LoadedFile> &Files) {
  std::vector<std::set<size_t>> Providers(Files.size());
  if (Files.size() == 1)
    return Providers;
  DenseMap<StringRef, SmallVector<size_t, 1>> Offers;
  for (auto [Index, Each] : enumerate(Files))
    for (const Symbol &Offered : Each.Contents->Symbols)
      if (Offered.IsOffered)
        Offers[Offered.Name].push_back(Index);
  for (auto [Index, Each] : enumerate(Files))
    for (const Import &Wanted : Each.Contents->Imports)
      for (const size_t Other : Offers.lookup(Wanted.Name))
        if (const Image &Provider = *Files[Other].Contents;
            !Wanted.Resolver && Provider.Arch == Each.Contents->Arch &&
            mayBind(Wanted.Name, Provider))
          Providers[Index].insert(Other);
  return Providers;
}

/// Files that imports connect are one program. Executables have the same
/// addresses as each other, so each is a program with the files that it uses.
Error Inputs::link() {
  const std::vector<std::set<size_t>> Providers = findProviders(Files);
  auto StandsApart = [&](size_t Index) {
    const Image &File = *Files[Index].Contents;
    return File.Is == Image::Type::Executable && !isLinuxItself(File);
  };
  IntEqClasses Connected(Files.size());
  for (auto [Index, Used] : enumerate(Providers))
    for (const size_t Other : Used) {
      if (Other < Given.size())
        Given[Other].IsImportedFrom = true;
      if (!StandsApart(Index))
        Connected.join(Index, Other);
    }
  Connected.compress();
  std::vector<std::vector<const LoadedFile *>> Groups(
      Connected.getNumClasses());
  for (auto [Index, Each] : enumerate(Files))
    Groups[Connected[Index]].push_back(&Each);

  std::vector<LinkedProgram *> Homes(Groups.size());
  for (auto [Index, Each] : enumerate(Given)) {
    LinkedProgram *&Home = Homes[Connected[Index]];
    if (!Home) {
      std::set<unsigned> Used = {Connected[Index]};
      for (const size_t Other : Providers[Index])
        Used.insert(Connected[Other]);
      std::vector<const LoadedFile *> Members;
      for (const unsigned Group : Used)
        append_range(Members, Groups[Group]);
      auto IsKernel = [](const LoadedFile *File) {
        return isLinuxItself(*File->Contents);
      };
      if (count_if(Members, IsKernel) > 1)
        return failure(Each.image().name() + ": give one kernel at a time");
      Home = &Programs.emplace_back(std::move(Members));
    }
    Each.Home = Home;
  }
  return Error::success();
}

Error Inputs::load(ArrayRef<std::string> Paths, StringRef Sysroot) {
  DebugRoot = Sysroot.empty() ? "/" : Sysroot.str();
  for (const std::string &Path : Paths) {
    Expected<Members> Found = readInput(Path);
    if (!Found)
      return failure(Path, Found.takeError());
    if (Found->empty())
      EmptyArchives.push_back(Path);
    std::move(Found->begin(), Found->end(), std::back_inserter(Buffers));
  }

  const size_t Count = Buffers.size();
  constexpr size_t UsualLibraries = 32;
  Next.ImportSpace /=
      std::max<size_t>(Count + (Sysroot.empty() ? 0 : UsualLibraries), 1);
  Files.resize(Count);
  Progress Reading("reading file", Count);
  // What has fixed addresses goes first, so that the rest can avoid it.
  for (const bool IsFixed : {true, false})
    for (size_t Index = 0; Index < Count; ++Index) {
      const MemoryBufferRef Buffer = *Buffers[Index];
      if (IsFixed !=
          (identify_magic(Buffer.getBuffer()) == file_magic::elf_executable))
        continue;
      if (Error E = loadNext(Buffer, Files[Index]))
        return E;
      Reading.finishOne();
    }
  for (const LoadedFile &Each : Files)
    Given.push_back({&Each});
  if (!Sysroot.empty())
    if (Error E = loadNeeded(Sysroot))
      return failure("--sysroot", std::move(E));
  return link();
}

} // namespace onsoc::verifier
