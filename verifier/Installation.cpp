//===- Installation.cpp - What is installed with the verifier -------------===//

#include "verifier/Installation.h"
#include "verifier/Support.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FileUtilities.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Program.h"
#include <set>

using namespace llvm;

namespace onsoc::verifier {

static std::string programFolder() {
  return sys::path::parent_path(sys::fs::getMainExecutable("", nullptr)).str();
}

Expected<std::unique_ptr<MemoryBuffer>> openPolicy(StringRef Name) {
  // A folder named `openssl` or `linux` is likely to be the library's source.
  if (Name == "-" || Name.contains('/') ||
      (sys::fs::exists(Name) && !sys::fs::is_directory(Name)))
    return errorOrToExpected(MemoryBuffer::getFileOrSTDIN(Name));
  const std::string Folder = programFolder() + "/../share/onsoc/policies/";
  if (auto Ready = MemoryBuffer::getFile(Folder + Name + ".policy"))
    return std::move(*Ready);
  std::set<std::string> Names;
  std::error_code Problem;
  for (sys::fs::directory_iterator Each(Folder, Problem), End;
       !Problem && Each != End; Each.increment(Problem))
    Names.insert(sys::path::stem(Each->path()).str());
  return failure("No such file, and not one of the ready policies: " +
                 join(Names, ", "));
}

Expected<std::unique_ptr<MemoryBuffer>>
translateHeader(StringRef Header, Architecture Arch,
                ArrayRef<std::string> Flags) {
  const std::string Folder = programFolder();
  ErrorOr<std::string> Compiler = sys::findProgramByName("onsoc-cc", {Folder});
  if (!Compiler)
    Compiler = sys::findProgramByName("onsoc-cc");
  if (!Compiler)
    return failure("reading a header takes onsoc-cc, which is not installed");
  SmallString<128> Output;
  if (const std::error_code Problem =
          sys::fs::createTemporaryFile("onsoc", "policy", Output))
    return errorCodeToError(Problem);
  const FileRemover Remover(Output);

  const std::string Target = "--target=" + platformOf(Arch).Multiarch.str();
  const std::string Source =
      (Header.starts_with("/") ? "" : "./") + Header.str();
  SmallVector<StringRef> Words = {
      *Compiler,           Target,    "-fsyntax-only", "-Xclang",
      "-plugin-arg-onsoc", "-Xclang", "print-entries"};
  append_range(Words, Flags);
  Words.push_back(Source);
  if (sys::ExecuteAndWait(*Compiler, Words, std::nullopt,
                          {"", Output.str(), std::nullopt}))
    return failure("onsoc-cc cannot read it; give what it needs with "
                   "--header-flag");
  return errorOrToExpected(MemoryBuffer::getFileAsStream(Output));
}

} // namespace onsoc::verifier
