"""Ways to take the protection out of confined code, as onsoc-cc -S prints it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass


@dataclass(frozen=True)
class Dialect:
    spills: dict[str, str]  # For each sort of register, how to store it far below the stack.
    scrub: str
    returns: str


X86 = Dialect(
    spills={
        r"%(r(?:[abcd]x|[sd]i|\d+))\b": r"movq %\1, -512(%rsp)",
        r"%e([abcd]x|[sd]i)\b": r"movl %e\1, -512(%rsp)",
        r"%(xmm\d+)": r"movups %\1, -512(%rsp)",
    },
    scrub=r"xor\w+\s+(%\w+), \1$",
    returns=r"ret",
)
AARCH64 = Dialect(
    spills={
        r"\b[wx](\d+)\b": r"stur x\1, [sp, #-256]",
        r"\bv(\d+)\.": r"stur q\1, [sp, #-256]",
    },
    scrub=r"movi?\s+[\w.]+, (#0+|[wx]zr)$",
    returns=r"ret",
)
ARM = Dialect(
    spills={r"\b(r\d+)\b": r"str \1, [sp, #-252]", r"\b(d\d+)\b": r"vstr \1, [sp, #-256]"},
    scrub=r"v?mov(s|\.\w+)?\s+\w+, #0(x0)?$",
    returns=r"bx\s+lr|pop.*pc",
)
RISCV = Dialect(
    spills={r"\b([ast]\d+)\b": r"sd \1, -256(sp)", r"\b(f[ast]\d+)\b": r"fsd \1, -256(sp)"},
    scrub=r"li\s+\w+, 0$|fmv\.d\.x\s+\w+, zero$",
    returns=r"ret",
)
DIALECTS = {"x86_64": X86, "aarch64": AARCH64, "riscv64": RISCV}
DIALECTS |= dict.fromkeys(("arm", "thumb", "cortex-m"), ARM)


def instructions(lines: list[str]) -> list[tuple[int, str]]:
    return [(n, line.strip()) for n, line in enumerate(lines) if re.match(r"\t[a-z]", line)]


def with_a_spill(lines: list[str], dialect: Dialect) -> Iterator[list[str]]:
    code = instructions(lines)
    for index, (number, text) in enumerate(code):
        in_it_block = any(re.match(r"it[te]*\s", each) for _, each in code[:index][-4:])
        for register, spill in dialect.spills.items():
            if (found := re.search(register, text)) and not in_it_block:
                yield [*lines[:number], "\t" + found.expand(spill), *lines[number:]]


def without_a_scrub(lines: list[str], dialect: Dialect) -> Iterator[list[str]]:
    in_epilogue = False
    for number, text in reversed(instructions(lines)):
        if re.match(dialect.scrub, text):
            if in_epilogue:
                yield lines[:number] + lines[number + 1 :]
        elif re.match(dialect.returns, text):
            in_epilogue = True
        elif not re.match(r"v?pop|ld[rp]|f?ld\s|add.*sp|cmp|msr", text):
            in_epilogue = False
