//===- XorNetwork.h - A linear map on bit planes ----------------*- C++ -*-===//

#ifndef ONSOC_AES_TRANSFORMS_XORNETWORK_H
#define ONSOC_AES_TRANSFORMS_XORNETWORK_H

#include "runtime/aes_onsoc/generator/Passes.h"

namespace onsoc::aes {

/// Register i has bit i of many bytes, or of many smaller field elements.
using Planes = llvm::SmallVector<mlir::Value>;

/// Shares partial sums among the outputs by Paar's greedy method.
class XorNetwork {
public:
  /// Input i is added to the outputs whose bits are set in Columns[i]. The
  /// outputs are numbered from 0, and each has an input.
  explicit XorNetwork(llvm::ArrayRef<uint8_t> Columns);

  size_t countGates() const { return Gates.size(); }
  Planes emit(Emitter &B, mlir::ValueRange Inputs) const;

private:
  /// Terms are numbered: the inputs, and then the gates.
  llvm::SmallVector<std::pair<unsigned, unsigned>, 32> Gates;
  llvm::SmallVector<unsigned, 8> Outputs;
};

} // namespace onsoc::aes

#endif // ONSOC_AES_TRANSFORMS_XORNETWORK_H
