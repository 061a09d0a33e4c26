//===- Subject.cpp - The lifter under test --------------------------------===//

#include "test/isa/Subject.h"
#include "test/isa/Machine.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace onsoc::isatest {

std::string Sample::text() const {
  std::string Text = toHex(Code, /*LowerCase=*/true);
  return Mode >> 8 ? Text + ":" + utohexstr(Mode >> 8) : Text;
}

std::optional<Sample> Subject::parse(StringRef Text) const {
  auto [Hex, Block] = Text.split(':');
  std::string Bytes;
  uint8_t ItState = 0;
  if (!tryGetFromHex(Hex, Bytes) ||
      (!Block.empty() && Block.getAsInteger(16, ItState)))
    return std::nullopt;
  return Sample{{Bytes.begin(), Bytes.end()},
                static_cast<DecodeMode>(ItState << 8 | Thumb)};
}

static void sabotage(Sabotage Fault, SmallVectorImpl<Effect> &Effects) {
  if (Fault == Sabotage::DropWrite && !Effects.empty())
    Effects.pop_back();
  if (Fault == Sabotage::DropStore)
    erase_if(Effects, [](const Effect &E) { return E.Does == Op::Store; });
  for (Effect &E : Effects) {
    if (Fault == Sabotage::DropInput && E.Does == Op::Mix)
      E.A = {};
    if (Fault == Sabotage::WrongLane && E.Does == Op::Copy && E.A.isRegister())
      ++E.A.Bytes.Offset;
    if (Fault == Sabotage::WrongOp && E.Does == Op::Add)
      E.Does = Op::Xor;
  }
}

Instruction Subject::lift(const Sample &Given) const {
  Instruction Lifted = Lifter->lift(Given.Code, CodeAddress, Given.Mode);
  sabotage(Fault, Lifted.Effects);
  return Lifted;
}

std::string Subject::print(const Sample &Given) const {
  return Lifter->print(Given.Code, CodeAddress, Given.Mode);
}

std::optional<Register::Class> Subject::classOf(Slice Bytes) const {
  for (const Register &Whole : Lifter->abi().Registers)
    if (Whole.Bytes.overlaps(Bytes))
      return Whole.Is;
  return std::nullopt;
}

std::string Subject::form(const Sample &Given,
                          const Instruction &Lifted) const {
  std::string Text = print(Given);
  // RISC-V's text may be that of an alias.
  size_t Start = Arch == Architecture::RiscV64
                     ? 0
                     : Text.find(Lifted.Mnemonic.take_front(3));
  size_t End = std::min(Text.find(' ', Start), Text.size());
  std::string Form = Text.substr(0, End);
  if (isArm() && Lifted.Predicate != Condition::Always)
    Form.replace(std::min(Form.find('.'), Form.size()) - 2, 2, "<c>");

  if (Arch == Architecture::X86_64 && Given.Code.front() == 0x66)
    Form += " 66";
  if (Arch == Architecture::RiscV64 && Lifted.Size == 2)
    Form += " compressed";

  auto InWord = [](char C) { return isAlnum(C) || C == '_'; };
  for (StringRef Rest = StringRef(Text).substr(End); !Rest.empty();) {
    StringRef Word = Rest.take_while(InWord);
    if (Word.empty()) {
      Word = Rest.take_front();
      if (Word == "(" && Arch == Architecture::X86_64) {
        Word = Rest.take_front(Rest.find(')') + 1);
        Form.resize(StringRef(Form).rtrim('0').size());
        Form += '0';
      } else if (Word != "-") {
        Form += Word;
      }
    } else if (Form.back() == '.' && !isDigit(Form[Form.size() - 2])) {
      Form += Word; // An arrangement.
    } else if (auto Bytes = Lifter->findRegister(Word.lower())) {
      Form += "rvfds"[static_cast<int>(*classOf(*Bytes))];
      Form += static_cast<char>('A' + Log2_32(Bytes->Size));
    } else {
      bool Matters =
          is_contained({"pc", "xzr", "wzr", "zero", "z", "rrx"}, Word) ||
          Word.contains_insensitive("psr");
      Form += Matters ? Word : isDigit(Word.front()) ? "0" : "name";
    }
    Rest = Rest.drop_front(Word.size());
  }
  return Lifted.Mnemonic.str() + " " + Form;
}

Footprint::Footprint(const Abi &Target, const Instruction &Lifted)
    : Reads(Target.Temporaries.end()), Writes(Target.Temporaries.end()) {
  auto Read = [&](Slice Bytes) {
    for (unsigned I = Bytes.Offset; I < Bytes.end(); ++I)
      Reads[I] = Reads[I] || !Writes[I];
  };
  if (Lifted.Predicate != Condition::Always)
    Read(Target.Flags);
  for (const Effect &E : Lifted.Effects) {
    for (Operand Input : {E.A, E.B, E.C})
      Read(Input.Bytes);
    if (E.Does == Op::Test)
      Read(Target.Flags);
    Writes.set(E.Dst.Offset, E.Dst.end());
    Loads |= E.Does == Op::Load || E.Does == Op::CopyMemory;
    Stores |= E.Does == Op::Store || E.Does == Op::CopyMemory ||
              E.Does == Op::FillMemory;
  }
}

} // namespace onsoc::isatest
