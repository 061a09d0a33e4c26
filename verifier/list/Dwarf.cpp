//===- Dwarf.cpp - Prototypes from DWARF ----------------------------------===//

#include "verifier/list/Prototypes.h"
#include "llvm/DebugInfo/DWARF/DWARFContext.h"
#include "llvm/Object/ObjectFile.h"

using namespace llvm;
using namespace llvm::dwarf;

namespace onsoc::verifier {

using Class = SourceType::Class;

/// Types may refer to each other in a cycle, in a damaged file.
static constexpr unsigned MaxSteps = 4096, MaxDepth = 32;

static DWARFDie typeOf(DWARFDie Holder) {
  const std::optional<DWARFFormValue> Type = Holder.findRecursively(DW_AT_type);
  return Type ? Holder.getAttributeValueAsReferencedDie(*Type)
                    .resolveTypeUnitReference()
              : DWARFDie();
}

static std::string spell(DWARFDie Type, unsigned Depth = 0) {
  if (!Type)
    return "void";
  if (const char *Name = Type.getShortName())
    return Name;
  if (Depth == MaxDepth)
    return "?";
  std::string Inner = spell(typeOf(Type), Depth + 1);
  switch (Type.getTag()) {
  case DW_TAG_pointer_type:
    return spellDeclaration(Inner, "*");
  case DW_TAG_reference_type:
  case DW_TAG_rvalue_reference_type:
    return spellDeclaration(Inner, "&");
  case DW_TAG_const_type:
    return Inner.back() == '*' ? Inner : "const " + Inner;
  case DW_TAG_array_type:
    return Inner + "[]";
  case DW_TAG_subroutine_type:
    return "function";
  case DW_TAG_structure_type:
  case DW_TAG_union_type:
    return "struct";
  default:
    return Inner;
  }
}

static Class classify(DWARFDie Type, unsigned &Steps);

static Class classifyStruct(DWARFDie Type, unsigned &Steps) {
  if (toUnsigned(Type.find(DW_AT_calling_convention)) ==
      DW_CC_pass_by_reference)
    return Class::Referenced;
  // GCC does not say whether a class with its own copying is passed in memory.
  const bool IsStated = Type.find(DW_AT_calling_convention).has_value();
  Class Whole = Type.find(DW_AT_declaration) ? Class::Other : Class::Words;
  for (const DWARFDie Part : Type.children()) {
    if (Part.getTag() == DW_TAG_subprogram && !IsStated)
      return Class::Other;
    if ((Part.getTag() != DW_TAG_member &&
         Part.getTag() != DW_TAG_inheritance) ||
        Part.find(DW_AT_declaration))
      continue;
    const Class Is = classify(typeOf(Part), Steps);
    if (Is == Class::Float || Is == Class::Mixed || Is == Class::Other)
      Whole = std::max(Whole, std::max(Is, Class::Mixed));
  }
  return Whole;
}

static Class classify(DWARFDie Type, unsigned &Steps) {
  if (!Type)
    return Class::Void;
  if (++Steps > MaxSteps)
    return Class::Other;
  switch (Type.getTag()) {
  case DW_TAG_pointer_type:
  case DW_TAG_reference_type:
  case DW_TAG_rvalue_reference_type:
    return Class::Pointer;
  case DW_TAG_enumeration_type:
    return Class::Integer;
  case DW_TAG_base_type: {
    const uint64_t Encoding = toUnsigned(Type.find(DW_AT_encoding), 0);
    const uint64_t Size = toUnsigned(Type.find(DW_AT_byte_size), 0);
    return Size > 8 || Encoding == DW_ATE_complex_float ? Class::Other
           : Encoding == DW_ATE_float                   ? Class::Float
                                                        : Class::Integer;
  }
  case DW_TAG_structure_type:
  case DW_TAG_class_type:
  case DW_TAG_union_type:
    return classifyStruct(Type, Steps);
  case DW_TAG_array_type:
    return Type.find(DW_AT_GNU_vector) ? Class::Float
                                       : classify(typeOf(Type), Steps);
  case DW_TAG_typedef:
  case DW_TAG_const_type:
  case DW_TAG_volatile_type:
  case DW_TAG_restrict_type:
  case DW_TAG_atomic_type:
    return classify(typeOf(Type), Steps);
  default:
    return Class::Other;
  }
}

static SourceType describe(DWARFDie Holder, StringRef Name, unsigned WordSize) {
  DWARFDie Type = typeOf(Holder);
  unsigned Steps = 0;
  const Class Is = classify(Type, Steps);
  return {Is,
          Type && Is != Class::Other ? Type.getTypeSize(WordSize).value_or(0)
                                     : 0,
          spellDeclaration(spell(Type), Name)};
}

static SourcePrototype describeFunction(DWARFDie Function, unsigned WordSize) {
  // Only the abstract instance is sure to list every parameter.
  if (const DWARFDie Abstract =
          Function.getAttributeValueAsReferencedDie(DW_AT_abstract_origin))
    Function = Abstract;
  SourcePrototype Found{describe(Function, "", WordSize), {}};
  for (const DWARFDie Each : Function.children()) {
    const char *Name = Each.getShortName();
    if (Each.getTag() == DW_TAG_formal_parameter)
      Found.Parameters.push_back(describe(Each, Name ? Name : "", WordSize));
    Found.IsVariadic |= Each.getTag() == DW_TAG_unspecified_parameters;
  }
  return Found;
}

Prototypes readDwarf(const Image &File) {
  Prototypes Found;
  auto Object = expectedToOptional(
      object::ObjectFile::createELFObjectFile(File.DebugBuffer));
  if (!Object)
    return Found;
  const auto Context = DWARFContext::create(
      **Object, DWARFContext::ProcessDebugRelocations::Process, nullptr, "",
      consumeError, consumeError);
  // Assembly has no definition with types, but a caller may have declared it.
  for (const bool Definitions : {true, false})
    for (const auto &Unit : Context->compile_units()) {
      if (toUnsigned(Unit->getUnitDIE().find(DW_AT_language)) ==
          DW_LANG_Mips_Assembler)
        continue;
      for (const DWARFDebugInfoEntry &Entry : Unit->dies()) {
        const DWARFDie Function(Unit.get(), &Entry);
        if (!Function.isSubprogramDIE() ||
            Function.find(DW_AT_declaration).has_value() == Definitions)
          continue;
        const char *Name = Function.getName(DINameKind::LinkageName);
        if (Name && !Found.contains(Name) && !File.symbolsNamed(Name).empty())
          Found[Name] = describeFunction(Function, File.pointerSize());
      }
    }
  return Found;
}

} // namespace onsoc::verifier
