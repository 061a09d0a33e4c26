"""Takes the protection out of proved code, and holds the verifier to what running it shows.

A mutant need not leak: the register may hold nothing secret. Running it decides that.
"""

import os
import random
import re
from dataclasses import dataclass

import pytest
from machines import MACHINES
from program import Program
from recording import leaks
from trial import Rig, must_run, run, verify

from tools.paths import CLANG, ONSOC_CC, ROOT

MUTANTS = int(os.environ.get("ONSOC_MUTANTS", "3"))  # Of each sort, program and machine.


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
DIALECTS = {"x86_64": X86, "aarch64": AARCH64, "arm": ARM, "thumb": ARM}


def instructions(lines):
    return [(n, line.strip()) for n, line in enumerate(lines) if re.match(r"\t[a-z]", line)]


def with_a_spill(lines, dialect):
    code = instructions(lines)
    for index, (number, text) in enumerate(code):
        in_it_block = any(re.match(r"it[te]*\s", each) for _, each in code[:index][-4:])
        for register, spill in dialect.spills.items():
            if (found := re.search(register, text)) and not in_it_block:
                yield [*lines[:number], "\t" + found.expand(spill), *lines[number:]]


def without_a_scrub(lines, dialect):
    in_epilogue = False
    for number, text in reversed(instructions(lines)):
        if re.match(dialect.scrub, text):
            if in_epilogue:
                yield lines[:number] + lines[number + 1 :]
        elif re.match(dialect.returns, text):
            in_epilogue = True
        elif not re.match(r"v?pop|ld[rp]|add.*sp|cmp|msr", text):
            in_epilogue = False


@pytest.mark.parametrize("mutate", [with_a_spill, without_a_scrub])
@pytest.mark.parametrize("name", DIALECTS)
def test_every_mutant_that_leaks_is_caught(name, mutate, tmp_path):
    machine, rng = MACHINES[name], random.Random(name)
    rig, source, unit = Rig.build(machine, tmp_path), tmp_path / "mutant.s", tmp_path / "mutant.o"
    leaking = 0
    for stem in "ghash", "md5", "salsa20":
        program = Program.read(ROOT / f"test/leak/corpus/{stem}.c")
        entry = program.entries[0]
        flags = [*machine.flags, "-O2", f"-I{ROOT}"]
        proved = must_run(ONSOC_CC, *flags, "-S", program.source, "-o", "-").splitlines()
        mutants = list(mutate(proved, DIALECTS[name]))

        for lines in [proved, *rng.sample(mutants, min(MUTANTS, len(mutants)))]:
            source.write_text("\n".join(lines) + "\n")
            if run(CLANG, *machine.flags, "-c", source, "-o", unit).returncode:
                assert lines is not proved
                continue  # The spill has put a literal or a label out of reach.
            seen = set(leaks(machine.abi, entry, rig.record(rig.link(unit), entry)))
            report = verify(unit, entry.name)
            assert seen <= report.rules, f"see {source}"
            assert lines is not proved or report.verdict == "proved"
            leaking += bool(seen)
    assert leaking >= MUTANTS, "too few mutants leak for the test to mean much"
