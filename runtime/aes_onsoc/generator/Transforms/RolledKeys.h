//===- RolledKeys.h - Derive every round key in a loop ----------*- C++ -*-===//

#ifndef ONSOC_AES_TRANSFORMS_ROLLEDKEYS_H
#define ONSOC_AES_TRANSFORMS_ROLLEDKEYS_H

#include "runtime/aes_onsoc/generator/Passes.h"

namespace onsoc::aes {

/// Replaces each of \p Users, which are all that \p Schedule has, with a loop
/// over the rounds.
void rollRounds(const Backend &Target, ScheduleOp Schedule,
                llvm::ArrayRef<RoundsOp> Users);

} // namespace onsoc::aes

#endif // ONSOC_AES_TRANSFORMS_ROLLEDKEYS_H
