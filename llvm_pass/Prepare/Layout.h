//===- Layout.h - Where in a struct an address is ---------------*- C++ -*-===//

#ifndef ONSOC_LLVM_PASS_PREPARE_LAYOUT_H
#define ONSOC_LLVM_PASS_PREPARE_LAYOUT_H

#include "llvm_pass/IR/Marker.h"

namespace onsoc {

/// How far \p Pointer is from \p Base, if that is fixed.
std::optional<int64_t> offsetFrom(const llvm::Value &Base,
                                  llvm::Value *Pointer);

/// The size of the array that the marker \p Member is on; 0 if it has none.
int64_t sizeOfMember(const llvm::CallInst &Member);

/// The bytes of \p Struct that hold the array which \p Pointer indexes.
std::optional<ByteRange> memberAround(const llvm::Value *Pointer,
                                      const llvm::Value &Struct);

} // namespace onsoc

#endif // ONSOC_LLVM_PASS_PREPARE_LAYOUT_H
