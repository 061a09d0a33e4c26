//===- SourceLines.cpp - Source positions from DWARF ----------------------===//

#include "verifier/loader/SourceLines.h"
#include "verifier/loader/Image.h"
#include "llvm/DebugInfo/DWARF/DWARFCompileUnit.h"
#include "llvm/DebugInfo/DWARF/DWARFContext.h"
#include "llvm/Object/ObjectFile.h"

using namespace llvm;

namespace onsoc::verifier {

std::string SourceLine::str() const {
  return File + ":" + std::to_string(Line) +
         (Column ? ":" + std::to_string(Column) : "");
}

struct SourceLines::Dwarf {
  explicit Dwarf(MemoryBufferRef Buffer) {
    if (errorToBool(
            object::ObjectFile::createELFObjectFile(Buffer).moveInto(Object)))
      return;
    Context = DWARFContext::create(
        *Object, DWARFContext::ProcessDebugRelocations::Process, nullptr, "",
        consumeError, consumeError);
  }

  std::unique_ptr<object::ObjectFile> Object;
  std::unique_ptr<DWARFContext> Context;
};

SourceLines::SourceLines(const Image &File) : File(File) {}
SourceLines::~SourceLines() = default;

SourceLine SourceLines::lineAt(uint64_t Address) {
  const Section *Holder = File.sectionAt(Address);
  if (!Holder)
    return {};
  if (!Debug)
    Debug = std::make_unique<Dwarf>(File.DebugBuffer);
  if (!Debug->Context)
    return {};

  // In an object every section starts at 0, so each unit has to be asked.
  const object::SectionedAddress Where{File.fileAddress(Address),
                                       Holder->Index};
  auto Ask = [&](DWARFUnit *Unit) -> SourceLine {
    const DWARFDebugLine::LineTable *Table =
        Unit ? Debug->Context->getLineTableForUnit(Unit) : nullptr;
    if (!Table)
      return {};
    uint32_t Index = Table->lookupAddress(Where);
    if (Index == Table->UnknownRowIndex)
      return {};
    // A spill has no line of its own, and is best shown with what precedes it.
    while (Index && !Table->Rows[Index].Line &&
           !Table->Rows[Index - 1].EndSequence)
      --Index;
    const DWARFDebugLine::Row &Row = Table->Rows[Index];
    SourceLine Found{"", Row.Line, Row.Column};
    if (!Row.Line)
      return Found;
    using Spelling = DILineInfoSpecifier::FileLineInfoKind;
    Table->getFileNameByIndex(Row.File, "", Spelling::RelativeFilePath,
                              Found.File);
    Table->getFileNameByIndex(Row.File, Unit->getCompilationDir(),
                              Spelling::AbsoluteFilePath, Found.Path);
    return Found;
  };
  if (!Debug->Object->isRelocatableObject())
    return Ask(Debug->Context->getCompileUnitForCodeAddress(Where.Address));
  for (const auto &Unit : Debug->Context->compile_units())
    if (SourceLine Found = Ask(Unit.get()))
      return Found;
  return {};
}

} // namespace onsoc::verifier
