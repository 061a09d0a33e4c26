//===- Relocations.cpp - x86-64's relocations -----------------------------===//

#include "verifier/isa/x86/Relocations.h"
#include "llvm/BinaryFormat/ELF.h"

using namespace llvm::ELF;

namespace onsoc::verifier::x86 {
namespace {

constexpr RelocationRow Rows[] = {
    {R_X86_64_NONE, {Formula::Ignored}},
    {R_X86_64_64, {Formula::Absolute, &Word64}},
    {R_X86_64_32, {Formula::Absolute}},
    {R_X86_64_32S, {Formula::Absolute}},
    {R_X86_64_PC32, {Formula::Relative}},
    {R_X86_64_PC64, {Formula::Relative, &Word64}},
    {R_X86_64_PLT32, {Formula::Branch}},
    {R_X86_64_GOTPCREL, {Formula::GotRelative}},
    {R_X86_64_GOTPCRELX, {Formula::GotRelative}},
    {R_X86_64_REX_GOTPCRELX, {Formula::GotRelative}},
    {R_X86_64_GOT64, {Formula::GotOffset, &Word64}},
    {R_X86_64_GOTOFF64, {Formula::FromGot, &Word64}},
    {R_X86_64_PLTOFF64, {Formula::FromGot, &Word64}},
    {R_X86_64_GOTPC32, {Formula::ToGot}},
    {R_X86_64_GOTPC64, {Formula::ToGot, &Word64}},
    {R_X86_64_TPOFF32, {Formula::Ignored}},
    {R_X86_64_DTPOFF32, {Formula::Ignored}},
    {R_X86_64_GOTTPOFF, {Formula::UnknownSlot}},
    {R_X86_64_TLSGD, {Formula::UnknownSlot}},
    {R_X86_64_TLSLD, {Formula::UnknownSlot}},
};

} // namespace

constexpr RelocationTable Relocations = {
    Rows,
    {R_X86_64_NONE, R_X86_64_RELATIVE, R_X86_64_64, R_X86_64_GLOB_DAT,
     R_X86_64_JUMP_SLOT, R_X86_64_IRELATIVE}};

} // namespace onsoc::verifier::x86
