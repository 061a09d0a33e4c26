//===- References.cpp - Who can reach a function --------------------------===//

#include "verifier/analysis/References.h"
#include "verifier/analysis/transfer/Access.h"
#include "verifier/analysis/transfer/Arithmetic.h"

using namespace llvm;

namespace onsoc::verifier {

static bool describesCode(StringRef Section) {
  return Section.starts_with(".ARM.exidx") ||
         Section.starts_with(".eh_frame") ||
         is_contained({"__mcount_loc", "__patchable_function_entries",
                       "__bug_table", "__jump_table", "__ex_table",
                       ".altinstructions", ".orc_unwind_ip", ".ibt_endbr_seal",
                       ".return_sites", ".retpoline_sites", ".call_sites",
                       ".cfi_sites", ".smp_locks", ".sframe", ".dynsym"},
                      Section);
}

namespace {

class UseFinder {
public:
  UseFinder(const LoadedFile &Linked, Isa &Target,
            const std::set<uint64_t> &Functions)
      : Subject({&Linked}), File(*Linked.Contents), Target(Target),
        Functions(Functions) {}

  std::multimap<uint64_t, FunctionUse> find();

private:
  void note(uint64_t Address, FunctionUse Use);
  void sweep(const Section &Code);
  void interpret(Machine &M, State &Now, const Step &Here);
  void scanWords(const Section &Data);

  const Program Subject;
  const Image &File;
  Isa &Target;
  const std::set<uint64_t> &Functions;
  std::multimap<uint64_t, FunctionUse> Uses;
  /// The bytes of the instructions that are direct calls to Functions.
  std::set<uint64_t> CallBytes;
};

} // namespace

void UseFinder::note(uint64_t Address, FunctionUse Use) {
  if (Functions.count(Address))
    Uses.emplace(Address, Use);
}

/// An address is often built in steps, so follow the registers.
void UseFinder::interpret(Machine &M, State &Now, const Step &Here) {
  const uint64_t From = Here.At.Address;
  const Abi &Convention = M.Convention;
  auto Inspect = [&](Slice Bytes) {
    if (Bytes.Size != Convention.PointerSize)
      return;
    const Value Word = M.Layout.withAddresses(M.read(Now, Bytes));
    for (const Form &Each : Word.Forms)
      if (Each.isExactlyIn(region::Image))
        note(Each.Offset.first(), {From, false});
  };

  const bool IsCall = Here.last() && Here.last()->Does == Op::Call;
  for (const Effect &Does : Here.Lifted.Effects) {
    if (Does.Does <= Op::Select) {
      Arithmetic(M, Now).perform(Does);
    } else if (Does.Does == Op::Load) {
      Access Loads(M, Now);
      CellBuffer Base(Convention.PointerSize);
      M.fetch(Now, Does.A, Base);
      Loads.load(Loads.addressIn(Base, Does.Displacement), Now.edit(Does.Dst));
    } else if (Does.Does == Op::Store && !IsCall) {
      Inspect(Does.B.Bytes);
    } else if (Does.A.Is == Operand::Kind::Address && Does.Does >= Op::Jump &&
               Functions.count(Does.A.Value)) {
      note(Does.A.Value, {From, true});
      for (unsigned I = 0; I < Here.Lifted.Size; ++I)
        CallBytes.insert(From + I);
    }
    // A return address may happen to be where the next function starts, and so
    // may the page that `adrp` gives.
    const bool IsPage = Does.A.Is == Operand::Kind::Address &&
                        File.Arch == Architecture::AArch64 &&
                        (File.bytesFrom(From)[3] & 0x9f) == 0x90;
    if (!IsCall && !IsPage && !Does.Dst.overlaps(Convention.Temporaries))
      Inspect(Does.Dst);
  }
}

void UseFinder::sweep(const Section &Code) {
  // Starting afresh now and then bounds the memory that this takes.
  constexpr unsigned StepsAtOnce = 1 << 16;
  Trace Ignored([](const Event &) {});
  const unsigned Unit = File.platform().CodeAlignment;
  Position At = {Code.Address, DecodeMode(File.withThumbBit(Code.Address) & 1)};
  while (At.Address < Code.end()) {
    FileCode Decoded(Subject);
    Machine M(Decoded, Target, {}, Ignored);
    State Now;
    Now.Registers.resize(M.Convention.Temporaries.end());
    for (unsigned I = 0; I < StepsAtOnce && At.Address < Code.end(); ++I) {
      const Step &Here = Decoded.decode(At, Target);
      M.moveTo(&Here);
      interpret(M, Now, Here);
      const unsigned Size = std::max<unsigned>(Here.Lifted.Size, Unit);
      // Data or padding can put the sweep out of step, until the next symbol.
      auto Next = partition_point(File.Symbols, [&](const Symbol &Each) {
        return Each.Address <= At.Address;
      });
      At = {At.Address + Size,
            Here.Lifted.Size ? Here.Lifted.NextMode : At.Mode};
      const bool AtSymbol =
          Next != File.Symbols.end() && Next->Address <= At.Address;
      if (AtSymbol || File.Mapping.count(At.Address))
        At = Decoded.positionOf(
            File.withThumbBit(AtSymbol ? Next->Address : At.Address));
      At.Address = std::max(At.Address, Here.At.Address + 1);
    }
  }
}

void UseFinder::scanWords(const Section &Data) {
  const unsigned Size = File.pointerSize();
  for (uint64_t At = alignTo(Data.Address, Size) - Data.Address;
       At + Size <= Data.Bytes.size(); At += Size) {
    const CellBuffer Word(
        map_range(Data.Bytes.slice(At, Size), Cell::constant));
    note(*constantIn(Word), {Data.Address + At, false});
  }
}

std::multimap<uint64_t, FunctionUse> UseFinder::find() {
  for (const Section &Each : File.Sections) {
    if (Each.Executable && !Each.Bytes.empty())
      sweep(Each);
    else if (File.Is == Image::Type::Executable && !describesCode(Each.Name))
      scanWords(Each);
  }
  for (const Reference &Each : File.References)
    if (const Section *Holder = File.sectionAt(Each.From);
        Holder && !describesCode(Holder->Name) && !CallBytes.count(Each.From))
      note(Each.Function ? Each.Function : Each.To, {Each.From, false});
  for (const Symbol &Each : File.Symbols)
    if (Each.IsExported)
      note(Each.Address | Each.IsThumb, {Each.Address, false});
  return std::move(Uses);
}

std::multimap<uint64_t, FunctionUse>
findUses(const LoadedFile &Linked, Isa &Target,
         const std::set<uint64_t> &Functions) {
  return UseFinder(Linked, Target, Functions).find();
}

} // namespace onsoc::verifier
