//===- Support.h - Small things that every part uses ------------*- C++ -*-===//

#ifndef ONSOC_VERIFIER_SUPPORT_H
#define ONSOC_VERIFIER_SUPPORT_H

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/Twine.h"
#include "llvm/Support/Error.h"
#include <string>

namespace onsoc::verifier {

inline llvm::Error failure(const llvm::Twine &Message) {
  return llvm::createStringError(Message);
}

/// Says where an error arose: "CONTEXT: message".
inline llvm::Error failure(const llvm::Twine &Context, llvm::Error Cause) {
  return failure(Context + ": " + llvm::toString(std::move(Cause)));
}

inline std::string hex(uint64_t Number) {
  return "0x" + llvm::utohexstr(Number, /*LowerCase=*/true);
}

/// Makes text from a file safe to show: control characters, direction marks and
/// bytes that are not UTF-8 become `\xNN`.
std::string printable(llvm::StringRef Text);

} // namespace onsoc::verifier

#endif // ONSOC_VERIFIER_SUPPORT_H
