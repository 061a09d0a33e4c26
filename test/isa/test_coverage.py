"""The lifters know the instructions of shipped libraries, bar those named here."""

import bisect
import re
import subprocess
from collections import Counter

import pytest
from checker import check

from tools.paths import LLVM_BIN

NATIVE = "/usr/lib/x86_64-linux-gnu/"
LIBRARIES = [
    ("x86_64", NATIVE + "libcrypto.so.3"),
    ("x86_64", NATIVE + "libsodium.so.23"),
    ("x86_64", NATIVE + "libnettle.so.8"),
    ("x86_64", NATIVE + "libhogweed.so.6"),
    ("x86_64", NATIVE + "libbearssl.so.0"),
    ("x86_64", NATIVE + "libmbedcrypto.so.7"),
    ("x86_64", NATIVE + "libtomcrypt.so.1"),
    ("aarch64", "/usr/aarch64-linux-gnu/lib/libc.so.6"),
    ("aarch64", "/usr/aarch64-linux-gnu/lib/libm.so.6"),
    ("riscv64", "/usr/riscv64-linux-gnu/lib/libc.so.6"),
    ("riscv64", "/usr/riscv64-linux-gnu/lib/libm.so.6"),
    # Only an archive keeps the symbols that tell A32, Thumb and data apart.
    ("thumb", "/usr/arm-linux-gnueabihf/lib/libc.a"),
    ("thumb", "/usr/arm-linux-gnueabihf/lib/libm.a"),
]

LEFT_OUT = {
    # A byte of data between two of OpenSSL's instructions.
    "x86_64": "^inb ",
    # SVE, memory tagging, and zeroing a cache line.
    "aarch64": r"\b[zp]\d+\b|^(cntb|ldg|stz?2?g|gmi|irg|dc)\b",
    # iWMMXt's registers, in setjmp and the unwinder.
    "thumb": "^(ldcl|stcl)",
    # The `jal t0` of millicode.
    "riscv64": "^jal t0,",
}

# Not data, nor bytes that llvm-objdump cannot decode, nor a `lock` on a line of its own.
INSTRUCTION = re.compile(r"^ *([0-9a-f]+): ([0-9a-f ]+?) *\t(?![.<]|lock$)", re.MULTILINE)


def output(tool, *arguments):
    command = [LLVM_BIN / tool, *arguments]
    return subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout


def function_bounds(library):
    """The starts and ends of what has unwind tables. The rest of .text may be data."""
    listing = output("llvm-dwarfdump", "--eh-frame", library)
    return sorted(
        int(end, 16) for ends in re.findall(r"pc=(\w+)\.\.\.(\w+)", listing) for end in ends
    )


def instructions(target, library):
    """How often each encoding occurs."""
    bounds = function_bounds(library) if target == "x86_64" else [0]
    # Given a separate debug file, llvm-objdump would list that instead.
    listing = output("llvm-objdump", "-d", "--debug-file-directory=/dev/null", library)
    found = Counter(
        units
        for address, units in INSTRUCTION.findall(listing)
        if bisect.bisect(bounds, int(address, 16)) % 2 == 1
    )
    return {
        "".join(bytes.fromhex(unit)[::-1].hex() for unit in units.split()): count
        for units, count in found.items()
        if target != "thumb" or len(units.split()[0]) == 4
    }


@pytest.mark.parametrize(("target", "library"), LIBRARIES)
def test_library_is_lifted(target, library):
    counts = instructions(target, library)
    lines = check(target, "--describe", samples=counts)
    unknown = [line for line in lines if line.result in ("unsupported", "undecodable")]
    total = sum(counts.values())
    print(f"{sum(counts[line.sample] for line in unknown)} of {total} instructions are unknown")
    assert total > 10_000
    assert [line for line in unknown if not re.search(LEFT_OUT[target], line.text)] == []
