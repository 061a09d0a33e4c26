//===- RegisterFile.cpp - A target's registers, by name -------------------===//

#include "verifier/isa/RegisterFile.h"

using namespace llvm;

namespace onsoc::verifier {

void RegisterFile::define(const Twine &Name, Slice Bytes, Register::Class Is) {
  Convention.Registers.push_back({Bytes, Is});
  view(Name, Bytes);
}

void RegisterFile::define(StringRef Prefix, Bank Registers,
                          Register::Class Is) {
  for (unsigned I = 0; I < Registers.Count; ++I)
    define(Prefix + Twine(I), Registers[I], Is);
}

void RegisterFile::view(const Twine &Name, Slice Bytes) {
  Reported.emplace_back(Bytes, Name.str());
  alias(Name, Bytes);
}

void RegisterFile::alias(const Twine &Name, Slice Bytes) {
  ByName[Name.str()] = Bytes;
}

std::optional<Slice> RegisterFile::find(StringRef Name) const {
  auto Found = ByName.find(Name);
  if (Found == ByName.end())
    return std::nullopt;
  return Found->second;
}

std::string RegisterFile::name(Slice Bytes) const {
  const std::pair<Slice, std::string> *Best = nullptr;
  for (const auto &Candidate : Reported) {
    Slice Named = Candidate.first;
    if (Named.Offset <= Bytes.Offset && Bytes.end() <= Named.end() &&
        (!Best || Named.Size < Best->first.Size))
      Best = &Candidate;
  }
  return Best ? Best->second : std::string();
}

} // namespace onsoc::verifier
