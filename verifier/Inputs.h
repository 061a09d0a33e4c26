//===- Inputs.h - The files of a run, and which see each other --*- C++ -*-===//

#ifndef ONSOC_VERIFIER_INPUTS_H
#define ONSOC_VERIFIER_INPUTS_H

#include "verifier/analysis/Candidates.h"
#include "verifier/loader/InputFile.h"

namespace onsoc::verifier {

/// The calling thread's lifter for a target.
Isa &isaFor(Architecture Arch);

llvm::Expected<LoadedFile> loadFile(llvm::MemoryBufferRef Buffer,
                                    Placement Where = {},
                                    llvm::MemoryBufferRef Debug = {});

/// A program, and what all its analyses share.
struct LinkedProgram {
  explicit LinkedProgram(std::vector<const LoadedFile *> Files)
      : Subject(std::move(Files)), Code(Subject), Finder(Code) {}

  Program Subject;
  FileCode Code;
  Candidates Finder;
};

/// A file or an archive's member that the user has named.
struct Input {
  const Image &image() const { return *File->Contents; }

  const LoadedFile *File;
  /// Where its functions are analysed.
  LinkedProgram *Home = nullptr;
  /// Whether another file imports from it.
  bool IsImportedFrom = false;
};

class Inputs {
public:
  /// With a Sysroot, also loads the libraries that the files need.
  llvm::Error load(llvm::ArrayRef<std::string> Paths, llvm::StringRef Sysroot);

  std::vector<Input> Given;
  std::vector<std::string> EmptyArchives;
  std::deque<LinkedProgram> Programs;

private:
  llvm::Error loadNext(llvm::MemoryBufferRef Buffer, LoadedFile &Into);
  llvm::Error loadNeeded(llvm::StringRef Sysroot);
  llvm::Error link();

  Members Buffers;
  /// Those that were given come first.
  std::deque<LoadedFile> Files;
  std::vector<const Image *> Fixed;
  Placement Next;
  std::string DebugRoot;
};

} // namespace onsoc::verifier

#endif // ONSOC_VERIFIER_INPUTS_H
