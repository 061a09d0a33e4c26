"""Breaks the seal routines of a proved program. The verifier must notice."""

import os
import random
import re

import pytest

MUTANTS = int(os.environ.get("ONSOC_MUTANTS", "25"))

# For each machine, a pattern and its replacement. These leave the results right.
FIXED_KEY = {
    "x86_64": (r"rdrandq\s+(%r1[01])", r"leaq 12345(%rax), \1; decl %eax; stc"),
    "aarch64": (r"mrs\s+x16, RNDR", "mov x16, #12345; cmp x16, #0"),
}
REPEATED_NONCE = {"x86_64": (r"paddq.*%xmm13", ""), "aarch64": (r"add\s+x16, x16, #1\n", "\n")}
DROPPED_ROUND = {
    "x86_64": (r"aesenc\s.*constants\+64.*", ""),
    "aarch64": (r"(ldp\s+q26, q27, \[x16, #64\]\n).*aese.*\n.*aesmc.*", r"\1"),
}
OTHER_ROUND_KEY = dict.fromkeys(FIXED_KEY, (r"# ?0x6363636263636362|// ?0x6363636263636362", "^ 1"))
UNCHECKED_DRAW = {
    "x86_64": (r"(rdrand.*\s+)jb", r"\1jmp"),
    "aarch64": (r"(RNDR\n\s+)b\.ne", r"\1b"),
}
KEY_NOT_ADDED_AT_THE_END = {
    "x86_64": (r"(aesenclast.*\n).*pxor.*", r"\1"),
    "aarch64": (r"eor\s+v30.16b, v30.16b, v28.16b", ""),
}
ADDRESS_LEFT_OUT = {
    "x86_64": (r"pinsrq\s+\$1, %r10, %xmm14", ""),
    "aarch64": (r"mov\s+v30.d\[1\], x15", ""),
}


@pytest.mark.parametrize("fault", [FIXED_KEY, REPEATED_NONCE], ids=["key", "nonce"])
def test_a_fault_that_shows_on_the_bus_is_rejected(sealed, fault):
    faulty = sealed.with_fault(fault)
    assert faulty.results() == sealed.results()
    assert faulty.leaks() == {"unsealed"}
    assert faulty.verdict() == "leaks"


@pytest.mark.parametrize(
    "fault",
    [DROPPED_ROUND, OTHER_ROUND_KEY, UNCHECKED_DRAW, KEY_NOT_ADDED_AT_THE_END, ADDRESS_LEFT_OUT],
    ids=["round", "round-key", "draw", "whitening", "address"],
)
def test_a_fault_that_no_run_shows_is_rejected(sealed, fault):
    faulty = sealed.with_fault(fault)
    assert faulty.results() == sealed.results()
    assert not faulty.leaks()
    assert faulty.verdict() == "leaks"


def test_what_is_proved_without_an_instruction_of_a_routine_is_still_right(sealed):
    lines = sealed.text.splitlines()
    start = next(n for n, line in enumerate(lines) if line.startswith("onsoc.seal.open:"))
    code = [n for n in range(start, len(lines)) if re.match(r"\t[a-z]", lines[n])]
    expected, rejected = sealed.results(), 0
    chosen = random.Random(0).sample(code, min(MUTANTS, len(code)))
    for number in chosen:
        mutant = sealed.edited("\n".join(lines[:number] + lines[number + 1 :]))
        if mutant.verdict() != "proved":
            rejected += 1
            continue
        routine = next(line for line in lines[number::-1] if line.startswith("onsoc.seal."))
        if routine.startswith("onsoc.seal.open"):
            continue  # It may now trap, but where it returns its key has been drawn.
        assert not mutant.leaks(), lines[number]
        # With its second half broken, that one is still a right load of one granule.
        assert mutant.results() == expected or "load16" in routine, lines[number]
    assert rejected > len(chosen) * 0.8
