//===- Process.cpp - Running other programs -------------------------------===//

#include "driver/Process.h"
#include "llvm_pass/MemoryFile.h"
#include "llvm/Support/Program.h"
#include <unistd.h>

using namespace llvm;
using namespace onsoc;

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
  Expected<MemoryFile> Output = MemoryFile::create();
  if (!Output)
    return Output.takeError();
  if (Expected<int> Status =
          spawn(Command, {StringRef(), Output->path(), Output->path()});
      !Status)
    return Status.takeError();
  return Output->read();
}

Error onsoc::replaceProcess(Words Command) {
  std::vector<char *> Pointers(Command.size() + 1, nullptr);
  transform(Command, Pointers.begin(),
            [](std::string &Word) { return Word.data(); });
  execv(Pointers[0], Pointers.data());
  return createFileError(Command[0], errnoAsErrorCode());
}
