//===- Process.cpp - Running Clang ----------------------------------------===//

#include "driver/Process.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FileUtilities.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Program.h"

using namespace llvm;
using namespace onsoc;

Words onsoc::pluginOption(const Twine &Option) {
  return {"-Xclang", "-mllvm", "-Xclang", Option.str()};
}

Words onsoc::quietly(Words Flags) {
  Flags.insert(Flags.begin(), "--start-no-unused-arguments");
  Flags.emplace_back("--end-no-unused-arguments");
  return Flags;
}

static Expected<int> spawn(const Words &Command,
                           ArrayRef<std::optional<StringRef>> Redirects) {
  std::string Failure;
  const int Status =
      sys::ExecuteAndWait(Command[0], to_vector_of<StringRef>(Command),
                          std::nullopt, Redirects, 0, 0, &Failure);
  if (Status < 0)
    return createStringError(Command[0] + ": " + Failure);
  return Status;
}

Expected<int> onsoc::execute(const Words &Command) {
  return spawn(Command, {});
}

Expected<std::string> onsoc::capture(const Words &Command) {
  SmallString<128> Path;
  if (std::error_code EC = sys::fs::createTemporaryFile("onsoc", "txt", Path))
    return createStringError("cannot create a temporary file: " + EC.message());
  const FileRemover Remover(Path);
  if (Expected<int> Status =
          spawn(Command, {StringRef(), Path.str(), Path.str()});
      !Status)
    return Status.takeError();
  ErrorOr<std::unique_ptr<MemoryBuffer>> Text = MemoryBuffer::getFile(Path);
  if (!Text)
    return createFileError(Path, Text.getError());
  return (*Text)->getBuffer().str();
}
