//===- Sysroot.cpp - Finds the files that go with one ---------------------===//

#include "verifier/loader/Sysroot.h"
#include "verifier/Support.h"
#include "llvm/BinaryFormat/ELF.h"
#include "llvm/Object/BuildID.h"
#include "llvm/Object/ObjectFile.h"
#include "llvm/Support/CRC.h"
#include "llvm/Support/Endian.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include <filesystem>

using namespace llvm;
using Path = std::filesystem::path;

namespace onsoc::verifier {

static std::unique_ptr<MemoryBuffer> open(const Path &File) {
  if (!sys::fs::is_regular_file(File.string()))
    return nullptr;
  auto Bytes = MemoryBuffer::getFile(File.string(), /*IsText=*/false,
                                     /*RequiresNullTerminator=*/false);
  return Bytes ? std::move(*Bytes) : nullptr;
}

/// Resolves Wanted as a process would whose root directory is Root.
static Path within(const Path &Root, const Path &Wanted) {
  constexpr unsigned MaxLinks = 40;
  std::deque<Path> Left(Wanted.begin(), Wanted.end());
  Path Reached = "/";
  for (unsigned Links = 0; !Left.empty() && Links <= MaxLinks;) {
    const Path Next = (Reached / Left.front()).lexically_normal();
    Left.pop_front();
    std::error_code IsNoLink;
    const Path Link = read_symlink(Root / Next.relative_path(), IsNoLink);
    if (IsNoLink) {
      Reached = Next;
    } else {
      Left.insert(Left.begin(), Link.begin(), Link.end());
      ++Links;
    }
  }
  return Left.empty() ? Root / Reached.relative_path() : Path();
}

/// Compares the class, the byte order and the machine.
static bool isForSameTarget(StringRef Library, StringRef User) {
  constexpr size_t Machine = offsetof(ELF::Elf32_Ehdr, e_machine);
  return Library.take_front(ELF::EI_VERSION) ==
             User.take_front(ELF::EI_VERSION) &&
         Library.substr(Machine, 2) == User.substr(Machine, 2);
}

Expected<std::unique_ptr<MemoryBuffer>>
findLibrary(StringRef Name, const Image &User, StringRef Root) {
  const Path Top = Root.str(), Origin = Path(User.name().str()).parent_path();
  std::vector<Path> Places;
  if (Name.contains('/'))
    Places.push_back(within(Top, Name.str()));
  for (StringRef Folder : split(User.RunPath, ':'))
    if (Folder.consume_front("$ORIGIN") || Folder.consume_front("${ORIGIN}"))
      Places.push_back(Origin / Folder.ltrim('/').str() / Name.str());
    else if (!Folder.empty())
      Places.push_back(within(Top, Path(Folder.str()) / Name.str()));
  const std::string Multiarch = "lib/" + User.platform().Multiarch.str();
  for (const Path Prefix : {"/usr/local", "/", "/usr"})
    for (const std::string &Folder :
         {Multiarch, std::string("lib64"), std::string("lib")})
      Places.push_back(within(Top, Prefix / Folder / Name.str()));

  for (const Path &Each : Places)
    if (auto Found = open(Each);
        Found && isForSameTarget(Found->getBuffer(), User.Buffer.getBuffer()))
      return Found;
  return failure(User.name() + " needs " + Name + ", which is not under " +
                 Root);
}

static std::unique_ptr<object::ObjectFile> parse(MemoryBufferRef File) {
  return expectedToOptional(object::ObjectFile::createELFObjectFile(File))
      .value_or(nullptr);
}

static std::unique_ptr<MemoryBuffer> byBuildId(const object::ObjectFile &Object,
                                               StringRef Root) {
  const object::BuildIDRef Id = object::getBuildID(&Object);
  if (Id.size() < 2)
    return nullptr;
  const std::string Digits = toHex(Id, /*LowerCase=*/true);
  auto Found = open(within(Root.str(), "/usr/lib/debug/.build-id/" +
                                           Digits.substr(0, 2) + "/" +
                                           Digits.substr(2) + ".debug"));
  const auto Debug = Found ? parse(*Found) : nullptr;
  return Debug && object::getBuildID(Debug.get()) == Id ? std::move(Found)
                                                        : nullptr;
}

/// The link is a file's name and, in its last four bytes, that file's CRC.
static std::unique_ptr<MemoryBuffer> byLink(StringRef Link, StringRef File) {
  std::error_code Ignored;
  const Path Folder =
      std::filesystem::canonical(File.str(), Ignored).parent_path();
  const std::string Name = sys::path::filename(Link.split('\0').first).str();
  for (const Path &Each : {Folder / Name, Folder / ".debug" / Name})
    if (auto Found = open(Each);
        Found && Link.size() > 4 &&
        crc32(arrayRefFromStringRef(Found->getBuffer())) ==
            support::endian::read32le(Link.end() - 4))
      return Found;
  return nullptr;
}

std::unique_ptr<MemoryBuffer> findDebugFile(MemoryBufferRef File,
                                            StringRef Root) {
  const std::unique_ptr<object::ObjectFile> Object = parse(File);
  if (!Object || Object->isRelocatableObject())
    return nullptr;
  StringRef Link;
  for (const object::SectionRef &Each : Object->sections()) {
    const StringRef Name = expectedToOptional(Each.getName()).value_or("");
    if (Name == ".debug_info")
      return nullptr;
    if (Name == ".gnu_debuglink")
      Link = expectedToOptional(Each.getContents()).value_or("");
  }
  if (auto Found = byBuildId(*Object, Root))
    return Found;
  return Link.empty() ? nullptr : byLink(Link, File.getBufferIdentifier());
}

} // namespace onsoc::verifier
