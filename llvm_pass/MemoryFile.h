//===- MemoryFile.h - A file to share with child processes ------*- C++ -*-===//
//
// It has no name in any folder, so nothing is left if a process is killed.
// Header-only, since onsoc-cc uses it too and links none of the plugin.
//
//===----------------------------------------------------------------------===//

#ifndef ONSOC_LLVM_PASS_MEMORYFILE_H
#define ONSOC_LLVM_PASS_MEMORYFILE_H

#include "llvm/Support/Error.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/raw_ostream.h"
#include <sys/mman.h>

namespace onsoc {

class MemoryFile {
public:
  static llvm::Expected<MemoryFile> create(llvm::StringRef Contents = "") {
    const int Descriptor = memfd_create("onsoc", 0);
    if (Descriptor < 0)
      return llvm::createFileError("memfd_create", llvm::errnoAsErrorCode());
    MemoryFile File(Descriptor);
    *File.Stream << Contents;
    const std::error_code EC = File.Stream->error();
    File.Stream->clear_error();
    if (EC)
      return llvm::createFileError(File.Path, EC);
    return File;
  }

  /// Opens it in this process, and in those that this one starts.
  const std::string &path() const { return Path; }

  llvm::Expected<std::string> read() const {
    auto Buffer = llvm::MemoryBuffer::getFile(Path);
    if (!Buffer)
      return llvm::createFileError(Path, Buffer.getError());
    return (*Buffer)->getBuffer().str();
  }

private:
  explicit MemoryFile(int Descriptor)
      : Stream(std::make_unique<llvm::raw_fd_ostream>(
            Descriptor, /*shouldClose=*/true, /*unbuffered=*/true)),
        Path("/proc/self/fd/" + std::to_string(Descriptor)) {}

  std::unique_ptr<llvm::raw_fd_ostream> Stream;
  std::string Path;
};

} // namespace onsoc

#endif // ONSOC_LLVM_PASS_MEMORYFILE_H
