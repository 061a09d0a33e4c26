//===- PluginFlags.h - What onsoc-cc adds to Clang's flags ------*- C++ -*-===//

#ifndef ONSOC_DRIVER_PLUGINFLAGS_H
#define ONSOC_DRIVER_PLUGINFLAGS_H

#include "driver/CommandLine.h"
#include "driver/Process.h"
#include "driver/Toolchain.h"

namespace onsoc {

/// The flags that load the plugin, and tell it what \p Line asks for.
llvm::Expected<Words> pluginFlags(const CommandLine &Line,
                                  const Toolchain &Tools);

/// The flags that hand \p Option to the plugin, and not to the assembler.
Words pluginOption(const llvm::Twine &Option);

/// \p Flags, without a warning where they are of no use, as in a link.
Words quietly(Words Flags);

} // namespace onsoc

#endif // ONSOC_DRIVER_PLUGINFLAGS_H
