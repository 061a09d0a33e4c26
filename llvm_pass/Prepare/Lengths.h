//===- Lengths.h - A length that is cut to fit a buffer ---------*- C++ -*-===//
//
// Streaming code takes `part = min(size, room)` bytes, and goes on with the
// rest. LLVM draws few conclusions from that.
//
//===----------------------------------------------------------------------===//

#ifndef ONSOC_LLVM_PASS_PREPARE_LENGTHS_H
#define ONSOC_LLVM_PASS_PREPARE_LENGTHS_H

namespace llvm {
class Function;
} // namespace llvm

namespace onsoc {

/// Notes that `size - part` is at most `size`, so that an update of a few bytes
/// loses its loop over whole blocks. Where bytes are left, replaces `part` by
/// `room`, which shows the verifier where the next ones are stored.
void simplifyLengths(llvm::Function &F);

} // namespace onsoc

#endif // ONSOC_LLVM_PASS_PREPARE_LENGTHS_H
