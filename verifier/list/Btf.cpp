//===- Btf.cpp - Prototypes from the kernel's type information ------------===//
//
// LLVM's BTFParser wants a BPF object's .BTF.ext, and cannot read a module's
// split BTF.
//
//===----------------------------------------------------------------------===//

#include "llvm/DebugInfo/BTF/BTF.h"
#include "verifier/list/Prototypes.h"
#include "llvm/Object/ObjectFile.h"
#include "llvm/Support/DataExtractor.h"

using namespace llvm;
using namespace llvm::BTF;

namespace onsoc::verifier {

using Class = SourceType::Class;

namespace {

class TypeTable {
public:
  /// Appends the types and strings of a section. Says whether it could.
  bool add(StringRef Section);
  void describeFunctions(size_t From, Prototypes &Into) const;
  size_t size() const { return Types.size(); }

private:
  struct Type {
    CommonType Head = {};
    /// The words that follow.
    SmallVector<uint32_t, 0> Tail;
  };

  /// Types may refer to each other in a cycle, in a damaged file.
  static constexpr unsigned MaxDepth = 32;

  const Type &at(uint32_t Id) const { return Types[Id < size() ? Id : 0]; }
  StringRef text(uint32_t Offset) const {
    return StringRef(Strings).substr(Offset).split('\0').first;
  }
  SourceType describe(uint32_t Id, unsigned Depth) const;

  /// The first is void.
  std::vector<Type> Types{1};
  std::string Strings;
};

} // namespace

static std::optional<size_t> tailWords(const CommonType &Head) {
  switch (Head.getKind()) {
  case BTF_KIND_INT:
  case BTF_KIND_VAR:
  case BTF_KIND_DECL_TAG:
    return 1;
  case BTF_KIND_ARRAY:
    return 3;
  case BTF_KIND_ENUM:
  case BTF_KIND_FUNC_PROTO:
    return 2 * Head.getVlen();
  case BTF_KIND_STRUCT:
  case BTF_KIND_UNION:
  case BTF_KIND_DATASEC:
  case BTF_KIND_ENUM64:
    return 3 * Head.getVlen();
  default:
    return Head.getKind() < BTF_KIND_ENUM64 ? std::optional(0) : std::nullopt;
  }
}

bool TypeTable::add(StringRef Section) {
  const DataExtractor Header(Section, /*IsLittleEndian=*/true, 0);
  uint64_t At = 0;
  if (Header.getU16(&At) != MAGIC)
    return false;
  At = 4;
  const StringRef Body = Section.substr(Header.getU32(&At));
  auto NextPart = [&] {
    const uint32_t Offset = Header.getU32(&At);
    return Body.substr(Offset, Header.getU32(&At));
  };
  const DataExtractor Words(NextPart(), /*IsLittleEndian=*/true, 0);
  const StringRef Text = NextPart();
  // Only the BTF that others add to starts with the empty string.
  if (Strings.empty() && !Text.starts_with(StringRef("\0", 1)))
    return false;
  Strings += Text;

  DataExtractor::Cursor Next(0);
  while (Next && !Words.eof(Next)) {
    Type &Read = Types.emplace_back();
    Read.Head.NameOff = Words.getU32(Next);
    Read.Head.Info = Words.getU32(Next);
    Read.Head.Size = Words.getU32(Next);
    const std::optional<size_t> Count = tailWords(Read.Head);
    if (!Count)
      break;
    while (Next && Read.Tail.size() < *Count)
      Read.Tail.push_back(Words.getU32(Next));
  }
  const bool IsWhole = Words.eof(Next);
  return !errorToBool(Next.takeError()) && IsWhole;
}

SourceType TypeTable::describe(uint32_t Id, unsigned Depth) const {
  const CommonType &Head = at(Id).Head;
  const std::string Name = text(Head.NameOff).str();
  if (!Id)
    return {};
  if (Depth == MaxDepth)
    return {Class::Other, 0, "?"};
  switch (Head.getKind()) {
  case BTF_KIND_INT:
    return {Head.Size > 8 ? Class::Other : Class::Integer, Head.Size, Name};
  case BTF_KIND_ENUM:
  case BTF_KIND_ENUM64:
    return {Class::Integer, Head.Size, "enum " + Name};
  case BTF_KIND_FLOAT:
    return {Head.Size > 8 ? Class::Other : Class::Float, Head.Size, Name};
  // The kernel keeps no floats in the structs that it passes.
  case BTF_KIND_STRUCT:
  case BTF_KIND_UNION:
    return {Class::Words, Head.Size, "struct " + Name};
  case BTF_KIND_FWD:
    return {Class::Other, 0, "struct " + Name};
  case BTF_KIND_FUNC_PROTO:
    return {Class::Other, 0, "function"};
  case BTF_KIND_ARRAY:
    return {Class::Other, 0,
            describe(at(Id).Tail[0], Depth + 1).Spelling + "[]"};
  default:
    break;
  }
  SourceType Inner = describe(Head.Type, Depth + 1);
  if (Head.getKind() == BTF_KIND_PTR)
    return {Class::Pointer, 0, spellDeclaration(Inner.Spelling, "*")};
  if (Head.getKind() == BTF_KIND_TYPEDEF)
    Inner.Spelling = Name;
  if (Head.getKind() == BTF_KIND_CONST && Inner.Is != Class::Pointer)
    Inner.Spelling = "const " + Inner.Spelling;
  return Inner;
}

void TypeTable::describeFunctions(size_t From, Prototypes &Into) const {
  for (const Type &Function : drop_begin(Types, From)) {
    const Type &Called = at(Function.Head.Type);
    if (Function.Head.getKind() != BTF_KIND_FUNC ||
        Called.Head.getKind() != BTF_KIND_FUNC_PROTO)
      continue;
    SourcePrototype Found{describe(Called.Head.Type, 0), {}};
    for (size_t At = 0; At < Called.Tail.size(); At += 2) {
      Found.IsVariadic = !Called.Tail[At + 1];
      if (Found.IsVariadic)
        break;
      SourceType &Added =
          Found.Parameters.emplace_back(describe(Called.Tail[At + 1], 0));
      Added.Spelling = spellDeclaration(Added.Spelling, text(Called.Tail[At]));
    }
    Into.try_emplace(text(Function.Head.NameOff), std::move(Found));
  }
}

static StringRef sectionOf(const Image &File, StringRef Name) {
  if (auto Object = expectedToOptional(
          object::ObjectFile::createELFObjectFile(File.Buffer)))
    for (const object::SectionRef &Each : (*Object)->sections())
      if (expectedToOptional(Each.getName()) == Name)
        return expectedToOptional(Each.getContents()).value_or("");
  return "";
}

Prototypes readBtf(const Image &File, const Image *Kernel) {
  Prototypes Found;
  TypeTable Table;
  if (File.Is == Image::Type::KernelModule) {
    // A module that was built outside the kernel's tree has its own base.
    StringRef Base = sectionOf(File, ".BTF.base");
    if (Base.empty() && Kernel)
      Base = sectionOf(*Kernel, ".BTF");
    if (!Base.empty() && !Table.add(Base))
      return Found;
  }
  const size_t Own = Table.size();
  if (Table.add(sectionOf(File, ".BTF")))
    Table.describeFunctions(Own, Found);
  return Found;
}

} // namespace onsoc::verifier
