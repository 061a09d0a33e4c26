//===- InputFile.cpp - Files and archives of them -------------------------===//

#include "verifier/loader/InputFile.h"
#include "verifier/Support.h"
#include "llvm/BinaryFormat/Magic.h"
#include "llvm/Object/Archive.h"
#include "llvm/Support/DataExtractor.h"
#include "llvm/Support/FileSystem.h"

using namespace llvm;

namespace onsoc::verifier {

/// Names the things that are often mistaken for an ELF file.
static Error rejectLookalike(StringRef Bytes) {
  if (Bytes.empty())
    return failure("the file is empty");
  if (identify_magic(Bytes) == file_magic::bitcode)
    return failure("LLVM bitcode, not machine code; check the linked file");
  static constexpr std::pair<StringLiteral, StringLiteral> Compressors[] = {
      {"\xfd\x37zXZ", "xz"},
      {"\x1f\x8b", "gzip"},
      {"\x28\xb5\x2f\xfd", "zstd"}};
  for (const auto &[Magic, Program] : Compressors)
    if (Bytes.starts_with(Magic))
      return failure("compressed; unpack it first with '" + Program + " -dk'");
  return Error::success();
}

static Error addMember(const object::Archive::Child &Child,
                       MemoryBufferRef Archive, Members &Into) {
  Expected<MemoryBufferRef> Member = Child.getMemoryBufferRef();
  if (!Member)
    return Member.takeError();
  // LLVM does not check the size of the last member.
  const size_t Start = Member->getBufferStart() - Archive.getBufferStart();
  if (Start > Archive.getBufferSize() ||
      Member->getBufferSize() > Archive.getBufferSize() - Start)
    return failure("the archive is truncated in '" +
                   Member->getBufferIdentifier() + "'");
  // A copy, because members are not aligned as ELF's structures need.
  Into.push_back(MemoryBuffer::getMemBufferCopy(
      Member->getBuffer(), Archive.getBufferIdentifier() + "(" +
                               Member->getBufferIdentifier() + ")"));
  return Error::success();
}

/// If an archive was cut between two members, only its index still tells.
/// LLVM's iterator over the index trusts every number in it.
static Error checkIndex(const object::Archive &Archive) {
  const bool IsWide = Archive.kind() == object::Archive::K_GNU64;
  if (!Archive.hasSymbolTable() ||
      (!IsWide && Archive.kind() != object::Archive::K_GNU))
    return Error::success();
  const unsigned Width = IsWide ? 8 : 4;
  const DataExtractor Index(Archive.getSymbolTable(), /*IsLittleEndian=*/false,
                            Width);
  uint64_t Next = 0;
  const uint64_t Count = Index.getAddress(&Next);
  if (Count >= Index.size() / Width)
    return failure("the archive's index is damaged");
  for (uint64_t Names = Width * (Count + 1), I = 0; I < Count; ++I) {
    const StringRef Name = Index.getCStrRef(&Names);
    if (Index.getAddress(&Next) >= Archive.getData().size())
      return failure("the archive lacks the member that defines '" + Name +
                     "'");
  }
  return Error::success();
}

static Expected<Members> readArchive(MemoryBufferRef File) {
  auto Archive = object::Archive::create(File);
  if (!Archive)
    return Archive.takeError();
  if ((*Archive)->isThin())
    return failure("a thin archive; name its members instead");
  Members Result;
  Error Iteration = Error::success();
  for (const object::Archive::Child &Child : (*Archive)->children(Iteration))
    if (Error E = addMember(Child, File, Result))
      return joinErrors(std::move(E), std::move(Iteration));
  if (Iteration)
    return Iteration;
  if (Error E = checkIndex(**Archive))
    return E;
  return Result;
}

Expected<Members> unpack(std::unique_ptr<MemoryBuffer> File) {
  if (Error E = rejectLookalike(File->getBuffer()))
    return E;
  if (File->getBuffer().starts_with(object::ArchiveMagic) ||
      File->getBuffer().starts_with(object::ThinArchiveMagic))
    return readArchive(File->getMemBufferRef());
  Members Result;
  Result.push_back(std::move(File));
  return Result;
}

Expected<Members> readInput(StringRef Path) {
  // A device or a pipe might never end.
  if (sys::fs::exists(Path) && !sys::fs::is_regular_file(Path))
    return failure("not a regular file");
  auto File = MemoryBuffer::getFile(Path, /*IsText=*/false,
                                    /*RequiresNullTerminator=*/false);
  if (!File)
    return errorCodeToError(File.getError());
  return unpack(std::move(*File));
}

} // namespace onsoc::verifier
