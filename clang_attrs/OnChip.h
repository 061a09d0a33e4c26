//===- OnChip.h - What may be called on-chip --------------------*- C++ -*-===//
//
// Secrets are stored through an ONSOC_ONCHIP pointer, and decide its addresses.
// So each value that one gets is traced back, through locals and static
// helpers, to something that was declared on-chip too.
//
//===----------------------------------------------------------------------===//

#ifndef ONSOC_CLANG_ATTRS_ONCHIP_H
#define ONSOC_CLANG_ATTRS_ONCHIP_H

namespace clang {
class ASTContext;
} // namespace clang

namespace onsoc {

/// Refuses each value that has another source. Needs the whole translation
/// unit.
void checkOnChipSources(clang::ASTContext &Context);

} // namespace onsoc

#endif // ONSOC_CLANG_ATTRS_ONCHIP_H
