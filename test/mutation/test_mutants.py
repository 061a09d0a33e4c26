"""Takes the protection out of proved code, and holds the verifier to what running it shows.

A mutant need not leak: the register may hold nothing secret. Running it decides that.
"""

import os
import random

import pytest
from program import Program
from trial import Rig, verify

from tools.execution.commands import must_run, run
from tools.execution.machines import MACHINES
from tools.execution.mutations import DIALECTS, with_a_spill, without_a_scrub
from tools.execution.recording import leaks
from tools.paths import CLANG, ONSOC_CC, ROOT

MUTANTS = int(os.environ.get("ONSOC_MUTANTS", "3"))  # Of each sort, program and machine.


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
