//===- Support.cpp - Small things that every part uses --------------------===//

#include "verifier/Support.h"
#include "llvm/Support/ConvertUTF.h"
#include "llvm/Support/Unicode.h"

using namespace llvm;

namespace onsoc::verifier {

/// The length of the visible character that starts Text, or 0 if none does.
static size_t visibleLength(StringRef Text) {
  const UTF8 *Next = Text.bytes_begin();
  UTF32 Character = 0;
  if (convertUTF8Sequence(&Next, Text.bytes_end(), &Character,
                          strictConversion) != conversionOK)
    return 0;
  const int Code = static_cast<int>(Character);
  if (!sys::unicode::isPrintable(Code) || sys::unicode::isFormatting(Code))
    return 0;
  return Next - Text.bytes_begin();
}

std::string printable(StringRef Text) {
  std::string Result;
  while (true) {
    StringRef Plain = Text.take_while(isPrint);
    Result += Plain;
    Text = Text.drop_front(Plain.size());
    if (Text.empty())
      return Result;
    size_t Length = visibleLength(Text);
    Result += Length ? Text.take_front(Length).str()
                     : "\\x" + toHex(Text.take_front(), /*LowerCase=*/true);
    Text = Text.drop_front(std::max<size_t>(Length, 1));
  }
}

} // namespace onsoc::verifier
