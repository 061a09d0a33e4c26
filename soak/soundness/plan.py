"""Which batches a campaign tries. They depend only on its options."""

import itertools
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from random import Random

from soak.soundness.c_code.source import StockC
from soak.soundness.machine_code.source import MachineCode
from soak.soundness.mutants import Mutants
from soak.soundness.sealed import Sealed
from soak.soundness.source import Source
from soak.soundness.trial import Outcome, Rig
from tools.execution.commands import Failure
from tools.execution.machines import MACHINES
from tools.execution.overflow import overflow_modes

SOURCES: dict[str, type[Source]] = {
    each.title: each for each in (MachineCode, StockC, Mutants, Sealed)
}
ISAS = tuple(name for name, machine in MACHINES.items() if not machine.native)
# One round, for each ISA. Machine code is most of it, since compilers take far longer.
ROUND: tuple[type[Source], ...] = (
    MachineCode,
    StockC,
    MachineCode,
    Mutants,
    MachineCode,
    StockC,
    MachineCode,
    MachineCode,
    Sealed,
)
LINKED_SHARE = 0.25


@dataclass(frozen=True)
class Batch:
    source: Source
    size: int
    seed: int
    linked_too: bool

    def run(self, rig: Rig) -> list[Outcome]:
        rng = Random(self.seed)
        origins = [(rng, position) for position in range(self.size)]
        return rig.try_all(self.source, origins, self.linked_too, keeps_false_proofs=True)


def batches(
    seed: int, programs: int, titles: Sequence[str], isas: Sequence[str]
) -> Iterator[Batch]:
    """Never ends. A small campaign gets small batches, so that it still has a whole round."""
    rng = Random(seed)
    one_round = [
        (kind, MACHINES[isa])
        for kind, isa in itertools.product(ROUND, isas)
        if kind.title in titles
        and (not kind.is_sealed or "sealed" in overflow_modes(MACHINES[isa]))
    ]
    if not one_round:
        raise Failure("those sources have no programs for those machines")
    scale = min(1, programs / sum(kind.batch_size for kind, _ in one_round))
    for kind, machine in itertools.cycle(one_round):
        source = kind(machine, kind.draw_settings(machine, rng))
        size = math.ceil(scale * kind.batch_size)
        yield Batch(source, size, rng.getrandbits(64), rng.random() < LINKED_SHARE)
