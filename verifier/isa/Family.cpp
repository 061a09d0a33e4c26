//===- Family.cpp - Tables of instruction families ------------------------===//

#include "verifier/isa/Family.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace onsoc::verifier {

static void expand(const std::string &Done, StringRef Pattern,
                   std::vector<std::string> &Names) {
  auto [Literal, Braced] = Pattern.split('{');
  std::string Prefix = Done + Literal.str();
  if (Braced.empty())
    return Names.push_back(std::move(Prefix));
  auto [Choices, Rest] = Braced.split('}');
  SmallVector<StringRef, 16> Alternatives;
  Choices.split(Alternatives, ',');
  for (StringRef Choice : Alternatives)
    expand(Prefix + Choice.str(), Rest, Names);
}

std::vector<std::string> expandMnemonics(StringRef Patterns) {
  std::vector<std::string> Names;
  for (StringRef Pattern : split(Patterns, ' '))
    expand("", Pattern, Names);
  return Names;
}

} // namespace onsoc::verifier
