//===- Layout.h - What a file's layout says of where it runs ----*- C++ -*-===//

#ifndef ONSOC_VERIFIER_LOADER_LAYOUT_H
#define ONSOC_VERIFIER_LOADER_LAYOUT_H

#include <cstdint>

namespace onsoc::verifier {

class Image;

/// Whether File is vmlinux.
bool isLinuxItself(const Image &File);
/// Whether File has the C library or the kernel in it.
bool holdsRuntime(const Image &File);
/// Whether File is Linux itself, a module, or an object that goes into either.
bool isLinuxKernelCode(const Image &File);

/// Whether whoever linked File gave these bytes an address apart from ordinary
/// memory. Without a script, a linker puts a section that it does not know
/// right after those that it does.
bool isPlacedApart(const Image &File, uint64_t Address, uint64_t Size);

} // namespace onsoc::verifier

#endif // ONSOC_VERIFIER_LOADER_LAYOUT_H
