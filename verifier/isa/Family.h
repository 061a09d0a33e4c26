//===- Family.h - Tables of instruction families ----------------*- C++ -*-===//
//
// A family is a set of mnemonics that move data in the same way, with the rule
// that says how. The tables are the verifier's only knowledge of what an
// instruction reads and writes: Capstone's own access flags miss many stores.
//
//===----------------------------------------------------------------------===//

#ifndef ONSOC_VERIFIER_ISA_FAMILY_H
#define ONSOC_VERIFIER_ISA_FAMILY_H

#include "verifier/isa/Effect.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringMap.h"
#include <string>
#include <vector>

namespace onsoc::verifier {

/// The part of a table's row that its rule reads.
struct Parameters {
  /// The size of an element in bytes, where the operands do not show it.
  uint8_t Lane = 0;
  /// A set of the target's own traits.
  uint16_t Traits = 0;
  Op Does = Op::Mix;

  bool has(unsigned Trait) const { return (Traits & Trait) != 0; }
};

template <typename Context> struct Family {
  /// Separated by spaces, with braces as in a shell: "{,v}padd{b,w}".
  const char *Mnemonics;
  void (*Rule)(Context &);
  Parameters With = {};
};

std::vector<std::string> expandMnemonics(llvm::StringRef Patterns);

/// Finds a mnemonic's family.
template <typename Context> class FamilyIndex {
public:
  using Table = llvm::ArrayRef<Family<Context>>;
  using Entry = llvm::StringMapEntry<const Family<Context> *>;

  FamilyIndex(std::initializer_list<Table> Tables) {
    for (Table Families : Tables)
      for (const Family<Context> &Row : Families)
        for (const std::string &Name : expandMnemonics(Row.Mnemonics)) {
          [[maybe_unused]] bool IsNew = Rows.try_emplace(Name, &Row).second;
          assert(IsNew && "a mnemonic belongs to one family");
        }
  }

  const Entry *find(llvm::StringRef Mnemonic) const {
    auto Found = Rows.find(Mnemonic);
    return Found == Rows.end() ? nullptr : &*Found;
  }

  auto mnemonics() const { return Rows.keys(); }

private:
  llvm::StringMap<const Family<Context> *> Rows;
};

template <typename... Contexts>
std::vector<llvm::StringRef>
mnemonicsOf(const FamilyIndex<Contexts> &...Indices) {
  std::vector<llvm::StringRef> Names;
  (llvm::append_range(Names, Indices.mnemonics()), ...);
  return Names;
}

} // namespace onsoc::verifier

#endif // ONSOC_VERIFIER_ISA_FAMILY_H
