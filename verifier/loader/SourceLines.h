//===- SourceLines.h - Source positions from DWARF --------------*- C++ -*-===//

#ifndef ONSOC_VERIFIER_LOADER_SOURCELINES_H
#define ONSOC_VERIFIER_LOADER_SOURCELINES_H

#include <cstdint>
#include <memory>
#include <string>

namespace onsoc::verifier {

class Image;

struct SourceLine {
  /// Empty if it is not known.
  std::string File;
  unsigned Line = 0, Column = 0;
  /// File, with the directory that it was compiled in.
  std::string Path = {};

  explicit operator bool() const { return !File.empty(); }
  std::string str() const;
};

/// Reads nothing until it is asked. Broken DWARF gives no lines, and no error.
class SourceLines {
public:
  explicit SourceLines(const Image &File);
  ~SourceLines();

  SourceLine lineAt(uint64_t Address);

private:
  struct Dwarf;

  const Image &File;
  std::unique_ptr<Dwarf> Debug;
};

} // namespace onsoc::verifier

#endif // ONSOC_VERIFIER_LOADER_SOURCELINES_H
