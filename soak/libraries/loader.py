"""Loads an operation's shared object into the emulator, beside a stand-in for the C library."""

import functools
from pathlib import Path

from elftools.elf.elffile import ELFFile
from elftools.elf.relocation import RelocationSection
from elftools.elf.sections import SymbolTableSection

from soak.libraries.operations import HERE
from tools.execution.call import Executable, Region, load_segments
from tools.execution.commands import build_libraries, link, must_run
from tools.execution.machines import Machine
from tools.execution.overflow import build_sram
from tools.paths import BUILD
from tools.targets import STOCK_CC

BASE = 0x4000_0000
# On each machine: the relocation that adds the base, and the one that adds to a symbol's address
# what 32-bit Arm keeps in place. The others that occur, for the GOT, just store the address.
RELATIVE = {"EM_X86_64": 8, "EM_AARCH64": 1027, "EM_ARM": 23}
ARM_ABS32 = 2


@functools.cache
def platform(machine: Machine) -> Path:
    folder = BUILD / "libraries"
    folder.mkdir(parents=True, exist_ok=True)
    unit, flags = folder / f"platform-{machine.name}.o", ("-Os", "-ffreestanding", "-c")
    must_run(*STOCK_CC, *machine.flags, *flags, HERE / "platform.c", "-o", unit)
    return link(unit, build_sram(machine, folder), *build_libraries(machine, folder))


def load(machine: Machine, file: Path) -> Executable:
    executable = Executable(platform(machine))
    with file.open("rb") as stream:
        elf = ELFFile(stream)
        segments = load_segments(elf)
        image = bytearray(max(each.address + len(each.data) for each in segments))
        for each in segments:
            image[each.address : each.address + len(each.data)] = each.data
        _relocate(elf, image, _bind(elf, executable.symbols))
    for each in segments:
        data = bytes(image[each.address : each.address + len(each.data)])
        executable.regions.append(Region(BASE + each.address, data, each.access))
    return executable


def _bind(elf: ELFFile, symbols: dict[str, int]) -> list[int]:
    """Adds the exports to `symbols`, and returns the address of each dynamic symbol. An import that
    is not there is null, so calling it is a crash."""
    table = elf.get_section_by_name(".dynsym")
    assert isinstance(table, SymbolTableSection)
    for symbol in table.iter_symbols():
        if symbol["st_shndx"] != "SHN_UNDEF":
            symbols[symbol.name] = BASE + symbol["st_value"]
    return [symbols.get(symbol.name, 0) for symbol in table.iter_symbols()]


def _relocate(elf: ELFFile, image: bytearray, addresses: list[int]) -> None:
    width = elf.elfclass // 8
    tables = (each for each in elf.iter_sections() if isinstance(each, RelocationSection))
    for entry in (entry for table in tables for entry in table.iter_relocations()):
        kind, place = entry["r_info_type"], slice(entry["r_offset"], entry["r_offset"] + width)
        is_relative = kind == RELATIVE[elf["e_machine"]]
        value = BASE if is_relative else addresses[entry["r_info_sym"]]
        if entry.is_RELA():
            value += entry["r_addend"]
        elif is_relative or kind == ARM_ABS32:
            value += int.from_bytes(image[place], "little")
        image[place] = value.to_bytes(width, "little")
