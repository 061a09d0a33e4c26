"""Small random functions that onsoc-cc has confined, each with a spill added or a scrub removed."""

import functools
import tempfile
from collections.abc import Sequence
from pathlib import Path
from random import Random

from soak.soundness.choices import Choices
from soak.soundness.source import Program, Source
from tools.execution.commands import assemble, must_run
from tools.execution.entry import Entry
from tools.execution.machines import Machine
from tools.execution.mutations import DIALECTS, with_a_spill, without_a_scrub
from tools.paths import ONSOC_CC

FUNCTIONS = 48
LEVELS = ("-O1", "-O2", "-Os")
FAMILIES = 2  # Of functions, at each level. Confining them takes far longer than trying a mutant.
ROUNDS = (
    "{a} += {b};",
    "{a} ^= {b} << {n} | {b} >> (32 - {n});",
    "{a} *= {b} | 1;",
    "{a} ^= {b} & ~{c};",
    "{a} -= in[{n}];",
    "{a} ^= (unsigned char){b};",
    "{a} += -({b} >> 31) & {c};",
)


def random_rounds(state: list[str], rng: Random) -> str:
    return " ".join(
        form.format(**dict(zip("abc", rng.sample(state, 3), strict=True)), n=rng.randint(1, 31))
        for form in rng.choices(ROUNDS, k=rng.randint(1, 4))
    )


def _function(name: str, rng: Random) -> str:
    state = [f"s{number}" for number in range(rng.randint(3, 5))]
    return f"""
void {name}(const unsigned *in, ONSOC_SECRET const unsigned *key, ONSOC_OUTPUT unsigned *out,
            unsigned long count) {{
  unsigned {", ".join(f"{each} = key[{number}]" for number, each in enumerate(state))};
  {random_rounds(state, rng)}
#pragma clang loop unroll(disable) vectorize(disable)
  for (unsigned long i = 0; i < {rng.choice(("count", "2"))}; i++) {{
    {random_rounds(state, rng)}
    out[i] = in[i] ^ {" ^ ".join(state)};
  }}
}}"""


def confine(machine: Machine, functions: list[str], *flags: str) -> str:
    with tempfile.NamedTemporaryFile("w", suffix=".c") as source:
        print("#include <onsoc.h>", *functions, sep="\n", file=source, flush=True)
        return must_run(ONSOC_CC, *machine.flags, *flags, "-S", source.name, "-o", "-")


@functools.cache
def _confined(machine: Machine, level: str, family: str) -> str:
    rng = Random(f"{level} {family}")
    functions = [_function(f"confined{number}", rng) for number in range(FUNCTIONS)]
    return confine(machine, functions, level)


def body_of(assembly: str, name: str) -> str:
    start = assembly.index(f"\n{name}:")
    return assembly[start : assembly.index("\n.Lfunc_end", start)]


class Mutants(Source):
    title = "mutants"
    batch_size = FUNCTIONS
    is_annotated = True

    @staticmethod
    def draw_settings(machine: Machine, rng: Random) -> tuple[str, ...]:
        return rng.choice(LEVELS), str(rng.randrange(FAMILIES))

    def generate(self, choices: Choices, position: int) -> Program:
        name = f"confined{position}"
        lines = body_of(_confined(self.machine, *self.settings), name).split("\n")
        mutate = choices.operation("mutation", (with_a_spill, without_a_scrub), 0.8)
        mutants = list(mutate(lines, DIALECTS[self.machine.name])) or [lines]
        entry = Entry.parse(f"{name}(public*, secret*, output*, 3)")
        return Program(entry, "\n".join(choices.detail("place", mutants)))

    def build(self, programs: Sequence[Program], folder: Path) -> list[Path]:
        assembly = _confined(self.machine, *self.settings)
        for program in programs:
            assembly = assembly.replace(body_of(assembly, program.entry.name), program.text)
        return [assemble(self.machine, [assembly], folder / "subject.s")]
