//===- Layout.cpp - What a file's layout says of where it runs ------------===//

#include "verifier/loader/Layout.h"
#include "verifier/loader/Image.h"
#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace onsoc::verifier {

/// Prefixes of section names that only the kernel's headers and tools produce.
static constexpr StringLiteral KernelSections[] = {".modinfo",
                                                   "__versions",
                                                   "__param",
                                                   "__ksymtab",
                                                   "___ksymtab",
                                                   ".export_symbol",
                                                   ".discard.",
                                                   ".init.text",
                                                   ".exit.text",
                                                   ".initcall",
                                                   ".noinstr.text",
                                                   ".data..percpu",
                                                   ".data..ro_after_init",
                                                   "__bug_table",
                                                   "__ex_table",
                                                   "__jump_table",
                                                   ".altinstructions",
                                                   ".alt.smp.init",
                                                   ".smp_locks",
                                                   ".orc_unwind",
                                                   ".return_sites",
                                                   ".retpoline_sites",
                                                   ".call_sites",
                                                   ".static_call_sites",
                                                   ".ibt_endbr_seal"};
static constexpr StringLiteral KernelSymbols[] = {
    "linux_banner",          "__this_module",    "_printk",
    "kernel_fpu_begin_mask", "kernel_fpu_begin", "kernel_neon_begin"};

static bool startsWithAny(StringRef Name, ArrayRef<StringLiteral> Prefixes) {
  return any_of(Prefixes,
                [&](StringRef Prefix) { return Name.starts_with(Prefix); });
}

bool isLinuxItself(const Image &File) {
  return File.isLaidOut() && is_contained(File.SectionNames, ".init.text") &&
         (is_contained(File.SectionNames, "__ksymtab") ||
          is_contained(File.SectionNames, "__ex_table"));
}

bool holdsRuntime(const Image &File) {
  return !File.symbolsNamed("__libc_start_main").empty() ||
         !File.symbolsNamed("start_kernel").empty();
}

bool isLinuxKernelCode(const Image &File) {
  return File.Is == Image::Type::KernelModule || File.name().ends_with(".ko") ||
         any_of(File.SectionNames,
                [](StringRef Name) {
                  return startsWithAny(Name, KernelSections);
                }) ||
         any_of(KernelSymbols, [&](StringRef Name) {
           return File.importNamed(Name) || !File.symbolsNamed(Name).empty();
         });
}

/// Whether the linker script says that these bytes are on the chip.
static bool isInDeclaredRange(const Image &File, uint64_t Address,
                              uint64_t Size) {
  const auto Start = File.Constants.find("__onsoc_onchip_start"),
             End = File.Constants.find("__onsoc_onchip_end");
  return Start != File.Constants.end() && End != File.Constants.end() &&
         Start->second <= Address && Address < End->second &&
         Size <= End->second - Address;
}

bool isPlacedApart(const Image &File, uint64_t Address, uint64_t Size) {
  // Any other type of file is loaded whole, wherever there is room.
  if (File.Is != Image::Type::Executable)
    return false;
  if (isInDeclaredRange(File, Address, Size))
    return true;
  const Section *Each = File.sectionAt(Address);
  if (!Each)
    return false;
  for (;; --Each) {
    if (startsWithAny(Each->Name, {".text", ".rodata", ".data", ".bss"}))
      return false;
    // By default, a file starts with its headers and what is read-only.
    if (Each == File.Sections.data())
      return Each->Writable;
    // A new segment skips to the next page, and may skip again to end on one.
    if ((Each->Address - Each[-1].end()) / 2 > File.SegmentAlignment)
      return true;
  }
}

} // namespace onsoc::verifier
