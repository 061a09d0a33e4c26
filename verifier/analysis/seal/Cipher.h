//===- Cipher.h - The pad of a nonce, as it should be -----------*- C++ -*-===//

#ifndef ONSOC_VERIFIER_ANALYSIS_SEAL_CIPHER_H
#define ONSOC_VERIFIER_ANALYSIS_SEAL_CIPHER_H

#include "verifier/analysis/seal/Algebra.h"

namespace onsoc::verifier::seal {

/// Single-key Even-Mansour: P(Key ^ block) ^ Key, where P is AES-128 under the
/// key 0. The block is the nonce and then the granule's address.
Bytes padOf(Algebra &Formulas, Span Key, Span Nonce, const Sum &Address);

} // namespace onsoc::verifier::seal

#endif // ONSOC_VERIFIER_ANALYSIS_SEAL_CIPHER_H
