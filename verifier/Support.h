//===- Support.h - Small things that every part uses ------------*- C++ -*-===//

#ifndef ONSOC_VERIFIER_SUPPORT_H
#define ONSOC_VERIFIER_SUPPORT_H

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/Twine.h"
#include "llvm/Support/ConvertUTF.h"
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

/// The text of a file, which may be UTF-16, without its byte order mark.
inline llvm::Expected<std::string> decodeText(llvm::StringRef Bytes) {
  const llvm::ArrayRef<char> Raw(Bytes.data(), Bytes.size());
  std::string Text;
  if (!llvm::hasUTF16ByteOrderMark(Raw)) {
    Bytes.consume_front("\xef\xbb\xbf");
    return Bytes.str();
  }
  if (Raw.size() % 2 || !llvm::convertUTF16ToUTF8String(Raw, Text))
    return failure("starts as UTF-16, but is not");
  return Text;
}

/// Makes text from a file safe to show: control characters, direction marks and
/// bytes that are not UTF-8 become `\xNN`.
std::string printable(llvm::StringRef Text);

} // namespace onsoc::verifier

#endif // ONSOC_VERIFIER_SUPPORT_H
