//===- Toolchain.cpp - Where Clang and the parts of onsoc are -------------===//

#include "driver/Toolchain.h"
#include "driver/Process.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/Program.h"
#include "llvm/Support/VersionTuple.h"

using namespace llvm;
using namespace onsoc;

static constexpr const char *ClangVariable = "ONSOC_CLANG";

static std::string versionedClang() {
  return "clang-" + std::to_string(LLVM_VERSION_MAJOR);
}

static Error unusable(const Twine &Clang, const Twine &Problem) {
  return createStringError("this onsoc needs Clang " +
                           Twine(LLVM_VERSION_MAJOR) + "." +
                           Twine(LLVM_VERSION_MINOR) + ", but '" + Clang +
                           "' " + Problem + "; install " + versionedClang() +
                           ", or set " + ClangVariable + " to its path");
}

/// The plugin uses Clang's C++ interface, which is stable only among the patch
/// releases of one version. Any other Clang would fail obscurely, or crash.
static Expected<std::string> checked(const std::string &Name) {
  ErrorOr<std::string> Path = sys::findProgramByName(Name);
  if (!Path || !sys::fs::can_execute(*Path))
    return unusable(Name, "was not found");
  Expected<std::string> Banner = capture({*Path, "--version"});
  if (!Banner)
    return Banner.takeError();
  const StringRef Number =
      StringRef(*Banner).split("clang version ").second.take_while([](char C) {
        return C == '.' || (C >= '0' && C <= '9');
      });
  VersionTuple Version;
  if (Version.tryParse(Number))
    return unusable(*Path, "is not Clang");
  if (Version.getMajor() != LLVM_VERSION_MAJOR ||
      Version.getMinor() != LLVM_VERSION_MINOR)
    return unusable(*Path, "is version " + Number);
  return *Path;
}

static Expected<std::string> findClang() {
  const std::string Chosen = sys::Process::GetEnv(ClangVariable).value_or("");
  // Avoids endless recursion if the variable names onsoc-cc or a wrapper of it.
  unsetenv(ClangVariable);
  if (!Chosen.empty())
    return checked(Chosen);
  if (!sys::fs::can_execute(ONSOC_CLANG))
    return checked(versionedClang());
  // A version check costs as much as a small compilation, so skip it for the
  // Clang that onsoc was built with, while its versioned headers still exist.
  if (sys::fs::is_directory(ONSOC_CLANG_RESOURCES))
    return ONSOC_CLANG;
  return checked(ONSOC_CLANG);
}

Expected<Toolchain> Toolchain::find(const char *ProgramName) {
  Expected<std::string> Clang = findClang();
  if (!Clang)
    return Clang.takeError();
  return around(ProgramName, *Clang);
}

Toolchain Toolchain::around(const char *ProgramName, std::string Clang) {
  const std::string Self = sys::fs::getMainExecutable(
      ProgramName, reinterpret_cast<void *>(&findClang));
  return {std::move(Clang),
          sys::path::parent_path(sys::path::parent_path(Self)).str()};
}

Expected<std::string> Toolchain::findLld(StringRef Chosen) const {
  if (Chosen.empty())
    Chosen = "lld";
  if (SmallString<128> Beside;
      Chosen == "lld" && !sys::fs::real_path(Clang, Beside)) {
    sys::path::remove_filename(Beside);
    sys::path::append(Beside, "ld.lld");
    if (sys::fs::can_execute(Beside))
      return Beside.str().str();
  }
  const std::string Name = Chosen.contains('/') || Chosen.starts_with("ld")
                               ? Chosen.str()
                               : "ld." + Chosen.str();
  const std::string Major = std::to_string(LLVM_VERSION_MAJOR);
  const std::string Wanted =
      "LLD " + Major + "." + std::to_string(LLVM_VERSION_MINOR);
  const ErrorOr<std::string> Path = sys::findProgramByName(Name);
  const bool Exists = Path && sys::fs::can_execute(*Path);
  if (Exists) {
    Expected<std::string> Banner = capture({*Path, "--version"});
    if (!Banner)
      return Banner.takeError();
    if (StringRef(*Banner).contains(Wanted + "."))
      return *Path;
  }
  return createStringError(
      "-flto needs " + Wanted + ", but '" + Name + "' " +
      (Exists ? "is another linker" : "was not found") + "; install lld-" +
      Major + " and link with -fuse-ld=lld, or build without -flto");
}
