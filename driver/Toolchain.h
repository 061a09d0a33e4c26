//===- Toolchain.h - Where Clang and the parts of onsoc are -----*- C++ -*-===//

#ifndef ONSOC_DRIVER_TOOLCHAIN_H
#define ONSOC_DRIVER_TOOLCHAIN_H

#include "llvm/Support/Error.h"
#include <string>

namespace onsoc {

struct Toolchain {
  /// A Clang of the release that the plugin was built for.
  std::string Clang;
  /// The folder above that of onsoc-cc, so an installation can be moved.
  std::string Prefix;

  static llvm::Expected<Toolchain> find(const char *ProgramName);
  static Toolchain around(const char *ProgramName, std::string Clang);

  /// The lld that can load the plugin. \p Chosen is CommandLine::Linker.
  llvm::Expected<std::string> findLld(llvm::StringRef Chosen) const;

  std::string verifier() const { return Prefix + "/bin/onsoc-verify"; }
  std::string plugin() const { return Prefix + "/lib/onsoc/onsoc.so"; }
  std::string llvmPlugin() const { return Prefix + "/lib/onsoc/onsoc-llvm.so"; }
  /// onsoc-cc, under the name that makes it act as the linker.
  std::string linkerStandIn() const { return Prefix + "/lib/onsoc/onsoc-ld"; }
  std::string inputsHeader() const { return Prefix + "/lib/onsoc/inputs.h"; }
  /// onsoc's headers alone. PREFIX/include may be /usr/include, which a cross
  /// compilation must not see.
  std::string headers() const { return Prefix + "/lib/onsoc/include"; }
};

} // namespace onsoc

#endif // ONSOC_DRIVER_TOOLCHAIN_H
