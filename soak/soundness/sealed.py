"""Small random functions on a sealed stack, each with a plain store added or a scrub removed."""

import functools
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from random import Random

from soak.soundness.choices import Choices
from soak.soundness.mutants import Mutants, body_of, confine, random_rounds
from soak.soundness.source import Program
from tools.execution.commands import assemble
from tools.execution.entry import Entry
from tools.execution.machines import Machine
from tools.execution.mutations import DIALECTS, with_a_spill, without_a_scrub

FUNCTIONS = 24
# With this many, a function is not tried in registers.
TABLE_WORDS = 400
# Stores the value that a routine is about to seal, in the granule where it will go.
STORE_IN_THE_CLEAR = {"x86_64": "\tmovq %xmm15, (%r10)", "aarch64": "\tstr d31, [x15]"}


def _function(name: str, rng: Random) -> str:
    state = [f"s{number}" for number in range(rng.randint(3, 5))]
    word = rng.choice(("unsigned char", "unsigned short", "unsigned", "unsigned long"))
    slots = rng.sample(range(TABLE_WORDS), 2)
    return f"""
void {name}(const unsigned *in, ONSOC_SECRET const unsigned *key, ONSOC_OUTPUT unsigned *out,
            unsigned long count) {{
  volatile unsigned long table[{TABLE_WORDS}], limit = count;
  volatile {word} ring[8];
  unsigned {", ".join(f"{each} = key[{number}]" for number, each in enumerate(state))};
  table[{slots[0]}] = {rng.choice(state)};
  table[{slots[1]}] = in[0];
  {random_rounds(state, rng)}
#pragma clang loop unroll(disable) vectorize(disable)
  for (unsigned long i = 0; i < {rng.choice(("count", "limit", "2"))}; i++) {{
    ring[(i + {rng.randrange(8)}) % 8] = {rng.choice(state)};
    ring[i % 8] = {rng.choice([*state, "in[i]"])};
    {random_rounds(state, rng)}
    out[i] = ring[i % 8] ^ table[{rng.choice(slots)}] ^ {" ^ ".join(state)};
  }}
}}"""


@functools.cache
def _sealed(machine: Machine, level: str, family: str) -> str:
    rng = Random(f"sealed {level} {family}")
    functions = [_function(f"sealed{number}", rng) for number in range(FUNCTIONS)]
    return confine(machine, functions, level, "-fonsoc-overflow=sealed")


def _stored_before_sealing(lines: list[str], machine: Machine) -> Iterator[list[str]]:
    for number, line in enumerate(lines):
        if re.search(r"onsoc\.seal\.store\d+\.aligned", line):
            yield [*lines[:number], STORE_IN_THE_CLEAR[machine.name], *lines[number:]]


class Sealed(Mutants):
    title = "sealed"
    batch_size = FUNCTIONS
    is_sealed = True

    def generate(self, choices: Choices, position: int) -> Program:
        name, dialect = f"sealed{position}", DIALECTS[self.machine.name]
        assembly = _sealed(self.machine, *self.settings)
        wrapper, copy = (body_of(assembly, each).split("\n") for each in (name, f"{name}.overflow"))
        mutations = {
            "with_a_spill": with_a_spill(copy, dialect),
            "stored_before_sealing": _stored_before_sealing(copy, self.machine),
            "without_a_scrub": without_a_scrub(wrapper, dialect),
        }
        mutants = list(mutations[choices.operation("mutation", tuple(mutations), 0.7)]) or [copy]
        entry = Entry.parse(f"{name}(public*, secret*, output*, 3)")
        return Program(entry, "\n".join(choices.detail("place", mutants)))

    def build(self, programs: Sequence[Program], folder: Path) -> list[Path]:
        assembly = _sealed(self.machine, *self.settings)
        for program in programs:
            label = program.text.strip().partition(":")[0]
            assembly = assembly.replace(body_of(assembly, label), program.text)
        return [assemble(self.machine, [assembly], folder / "subject.s")]
