//===- Describer.cpp - From an analysis to a report -----------------------===//

#include "verifier/report/Describer.h"

using namespace llvm;

namespace onsoc::verifier {

/// A stub of the PLT adds up the address of its slot, and loads from there.
std::string Describer::nameOfStub(const Image &File, Position At) {
  constexpr unsigned LongestStub = 4;
  std::map<uint16_t, uint64_t> Registers;
  auto Read = [&](const Operand &From) -> uint64_t {
    return From.isRegister() ? Registers[From.Bytes.Offset] : From.Value;
  };
  for (unsigned Count = 0; Count < LongestStub; ++Count) {
    const Instruction Lifted =
        Target.lift(File.bytesFrom(At.Address), At.Address, At.Mode);
    for (const Effect &Each : Lifted.Effects) {
      if (Each.Does != Op::Load) {
        Registers[Each.Dst.Offset] =
            Read(Each.A) + (Each.Does == Op::Add ? Read(Each.B) : 0);
        continue;
      }
      const auto Bound = File.Slots.find(Read(Each.A) + Each.Displacement);
      return Bound == File.Slots.end()
                 ? ""
                 : File.describe(Bound->second.Target) + "@plt";
    }
    At = {At.Address + Lifted.Size, Lifted.NextMode};
  }
  return "";
}

std::string Describer::disassemble(Position At, const Section &Holder) {
  const Image &File = Subject.fileAt(At.Address);
  // The file's own bytes and addresses, so that it reads as llvm-objdump's.
  std::string Text =
      Target.print(Holder.FileBytes.drop_front(At.Address - Holder.Address),
                   File.fileAddress(At.Address), At.Mode);
  if (Text.empty())
    return "<not an instruction>";
  const StringRef Mnemonic = StringRef(Text).split(' ').first;
  if (!Mnemonic.starts_with("j") && !Mnemonic.starts_with("call") &&
      !Mnemonic.starts_with("b"))
    return Text;
  const Instruction Lifted =
      Target.lift(File.bytesFrom(At.Address), At.Address, At.Mode);
  if (Lifted.Effects.empty() || Lifted.Effects.back().Does < Op::Jump ||
      Lifted.Effects.back().A.Is != Operand::Kind::Address)
    return Text;
  const uint64_t Callee = Lifted.Effects.back().A.Value;
  const uint64_t To = File.withoutThumbBit(Callee);
  const Section *Entered = File.sectionAt(To);
  const std::string Name =
      Entered && Entered->isPlt() ? nameOfStub(File, {To, To != Callee})
      : File.importAt(To) || File.symbolAt(To) ? File.describe(To)
                                               : "";
  return Name.empty() ? Text : Text + " <" + Name + ">";
}

SiteRef Describer::describe(Position At) {
  SiteRef &Known = Sites[At];
  if (Known)
    return Known;
  const Image &File = Subject.fileAt(At.Address);
  Site Fresh;
  Fresh.File = File.name();
  Fresh.Address = File.fileAddress(At.Address);
  if (const Symbol *Holder = File.symbolAt(At.Address)) {
    Fresh.Function = Holder->Name.str();
    Fresh.Offset = At.Address - Holder->Address;
  }
  if (const Section *Holder = File.sectionAt(At.Address))
    Fresh.Section = Holder->Name.str();
  if (File.isCode(At.Address)) {
    Fresh.Instruction = disassemble(At, *File.sectionAt(At.Address));
    Fresh.Source =
        Lines.try_emplace(&File, File).first->second.lineAt(At.Address);
  }
  return Known = std::make_shared<Site>(std::move(Fresh));
}

std::vector<std::string> Describer::namesOf(ArrayRef<Slice> Registers) const {
  std::vector<std::string> Names;
  for (const Slice Bytes : Registers)
    if (std::string Name = Target.registerName(Bytes);
        !is_contained(Names, Name))
      Names.push_back(std::move(Name));
  return Names;
}

Finding Describer::describe(const Violation &Found) {
  Finding Said{Found.Broken,
               describe(Found.At),
               namesOf(Found.Registers),
               Found.Origin,
               {},
               Found.Omitted,
               {}};
  for (const Position Each : Found.Path)
    Said.Path.push_back(describe(Each));
  for (const Position Each : Found.Callers)
    Said.Callers.push_back(describe(Each));
  return Said;
}

std::vector<ListingLine> Describer::listingOf(const Outcome &Result) {
  std::multimap<uint64_t, Rule> Broken;
  for (const Violation &Each : Result.Violations)
    Broken.emplace(Each.At.Address, Each.Broken);
  std::vector<ListingLine> Listing;
  for (const auto &[At, Before] : Result.Listing) {
    std::vector<Slice> Secrets = Before.Secrets;
    sort(Secrets, [](Slice A, Slice B) { return A.Offset < B.Offset; });
    ListingLine &Line = Listing.emplace_back();
    Line.At = describe(At);
    Line.Secrets = namesOf(Secrets);
    Line.States = Before.States;
    append_range(Line.Breaks,
                 make_second_range(make_range(Broken.equal_range(At.Address))));
  }
  return Listing;
}

} // namespace onsoc::verifier
