//===- List.cpp - A file's functions, as a policy to edit -----------------===//

#include "verifier/list/List.h"
#include "verifier/Support.h"
#include "verifier/list/Prototypes.h"
#include "verifier/loader/Layout.h"
#include "llvm/Demangle/Demangle.h"

using namespace llvm;

namespace onsoc::verifier {

using Class = SourceType::Class;

namespace {

/// Turns a prototype into kinds, one for each register or word of the stack.
class KindLister {
public:
  explicit KindLister(const Image &File)
      : Arch(File.Arch), Word(File.pointerSize()) {}

  /// These say whether an entry can express it without places.
  bool addResult(const SourceType &Result);
  bool addParameter(const SourceType &Type);

  SmallVector<StringRef> Kinds;
  bool HasResultAddress = false;

private:
  const Architecture Arch;
  const unsigned Word;
};

} // namespace

bool KindLister::addResult(const SourceType &Result) {
  // There, the address of a result has a register of its own.
  if (Arch == Architecture::AArch64 || Result.Is < Class::Words)
    return true;
  const bool IsLarge = Result.Size > (Word == 4 ? 4 : 16);
  if (Result.Is == Class::Other ||
      (Result.Is == Class::Mixed && IsLarge && Result.Size <= 64))
    return false;
  HasResultAddress = Result.Is == Class::Referenced || IsLarge;
  if (HasResultAddress)
    Kinds.push_back("public*");
  return true;
}

bool KindLister::addParameter(const SourceType &Type) {
  const bool IsCopiedByCaller = platformOf(Arch).Calls.CopiesLargeStructs &&
                                Type.Is == Class::Words && Type.Size > 16;
  if (Type.Is == Class::Pointer || Type.Is == Class::Referenced ||
      IsCopiedByCaller) {
    Kinds.push_back("public*");
    return true;
  }
  if (Type.Is == Class::Integer) {
    Kinds.push_back(Type.Size > Word ? "public64" : "public");
    return true;
  }
  if (Type.Is == Class::Float) {
    Kinds.push_back("publicvec");
    // On Arm, narrower ones share a vector register. RISC-V's hold no wider
    // one.
    return Word == 4 ? Type.Size == 16
                     : Type.Size <= platformOf(Arch).Calls.SlotSize;
  }
  // A pair of words may be aligned, or go to the stack as a whole.
  const bool IsPair = Word == 8 && Type.Size <= 16 && Kinds.size() <= 4;
  if (Type.Is != Class::Words || !Type.Size || (Type.Size > Word && !IsPair))
    return false;
  Kinds.append(divideCeil(Type.Size, Word), "public");
  return true;
}

/// Whether a policy reads the symbol as itself.
static bool isPlainName(StringRef Name) {
  return !Name.starts_with_insensitive("0x") && all_of(Name, [](char Each) {
    return isAlnum(Each) || StringRef("_.$").contains(Each);
  });
}

static void writeEntry(raw_ostream &Out, const Image &File, StringRef Name,
                       const SourcePrototype *Known) {
  const std::string Demangled = demangle(Name);
  Out << '\n';
  if (!isPlainName(Name)) {
    Out << "# " << printable(Name) << ": name it by its address\n";
    return;
  }
  if (!Known) {
    Out << "# " << printable(Demangled) << ": its prototype is not known\n"
        << Name << "()\n";
    return;
  }

  SmallVector<StringRef> Spellings;
  KindLister Lister(File);
  bool IsExpressed = Lister.addResult(Known->Result);
  for (const SourceType &Each : Known->Parameters) {
    Spellings.push_back(Each.Spelling);
    IsExpressed = IsExpressed && Lister.addParameter(Each);
  }
  if (Known->IsVariadic)
    Spellings.push_back("...");
  std::string Qualified = Name.str();
  nonMicrosoftDemangle(Name, Qualified, /*CanHaveLeadingDot=*/false,
                       /*ParseParams=*/false);
  Out << "# "
      << printable(spellDeclaration(Known->Result.Spelling, Qualified) + "(" +
                   join(Spellings, ", ") + ")")
      << '\n';
  if (!IsExpressed)
    Out << "# Its types shift the arguments, so give each a place with '@'.\n# "
        << Name << "()\n";
  else
    Out << (Lister.HasResultAddress
                ? "# The first kind is the address of its result.\n"
                : "")
        << Name << '(' << join(Lister.Kinds, ", ") << ")\n";
}

static void writeFile(raw_ostream &Out, const Image &File,
                      const Image *Kernel) {
  Prototypes Known = readDwarf(File);
  if (Known.empty())
    Known = readBtf(File, Kernel);
  std::map<StringRef, const SourcePrototype *> Functions;
  DenseMap<uint64_t, const SourcePrototype *> OfAliases;
  for (const Symbol &Each : File.Symbols)
    if (const auto Found = Known.find(Each.Name); Found != Known.end())
      OfAliases[Each.Address] = &Found->second;
  for (const Symbol &Each : File.Symbols) {
    if (!File.isCode(Each.Address) || !(Each.IsFunction || Each.IsOffered) ||
        Each.IsSuperseded || Each.isClone() || Each.Name.contains('@'))
      continue;
    const auto Own = Known.find(Each.Name);
    const Import *Ifunc = File.importNamed(Each.Name);
    Functions.emplace(Each.Name, Own != Known.end() ? &Own->second
                                 : Ifunc ? nullptr
                                         : OfAliases.lookup(Each.Address));
  }
  if (Functions.empty())
    return;
  Out << "\n# ---- " << printable(File.name()) << '\n';
  if (Known.empty() && File.Is == Image::Type::KernelModule && !Kernel)
    Out << "# To read a module's BTF, give its vmlinux too.\n";
  for (const auto &[Name, Prototype] : Functions)
    writeEntry(Out, File, Name, Prototype);
}

void writeList(raw_ostream &Out, ArrayRef<const Image *> Files) {
  Out << "# Keep the functions to check. Change each kind that is secret to "
         "'secret' or\n# 'secret*', and each pointer to a result to "
         "'output*'.\n";
  const auto *Kernel =
      find_if(Files, [](const Image *Each) { return isLinuxItself(*Each); });
  const bool HasModule = any_of(Files, [](const Image *Each) {
    return Each->Is == Image::Type::KernelModule;
  });
  for (const Image *const &Each : Files)
    // Beside a module, the kernel only serves its types.
    if (&Each != Kernel || !HasModule)
      writeFile(Out, *Each, Kernel == Files.end() ? nullptr : *Kernel);
}

} // namespace onsoc::verifier
