"""Loads an operation's shared object into the emulator, beside a stand-in for the C library."""

import functools
from pathlib import Path

from elftools.elf.elffile import ELFFile
from elftools.elf.relocation import RelocationSection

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
    """An import that the platform lacks is null, so calling it is a crash."""
    executable, width = Executable(platform(machine)), machine.abi.word_size
    with file.open("rb") as stream:
        elf = ELFFile(stream)
        segments = load_segments(elf)
        image = bytearray(max(each.address + len(each.data) for each in segments))
        for each in segments:
            image[each.address : each.address + len(each.data)] = each.data

        addresses = []
        for symbol in next(elf.iter_sections("SHT_DYNSYM")).iter_symbols():
            if symbol["st_shndx"] != "SHN_UNDEF":
                executable.symbols[symbol.name] = BASE + symbol["st_value"]
            addresses.append(executable.symbols.get(symbol.name, 0))

        for section in elf.iter_sections():
            for each in (
                section.iter_relocations() if isinstance(section, RelocationSection) else ()
            ):
                kind, place = each["r_info_type"], slice(each["r_offset"], each["r_offset"] + width)
                is_relative = kind == RELATIVE[elf["e_machine"]]
                value = BASE if is_relative else addresses[each["r_info_sym"]]
                if each.is_RELA():
                    value += each["r_addend"]
                elif is_relative or kind == ARM_ABS32:
                    value += int.from_bytes(image[place], "little")
                image[place] = value.to_bytes(width, "little")

    for each in segments:
        data = bytes(image[each.address : each.address + len(each.data)])
        executable.regions.append(Region(BASE + each.address, data, each.access))
    return executable
