"""Sorts false proofs by the rules and operations that are left of them once they are minimised."""

import itertools
from collections import defaultdict
from concurrent.futures import Executor
from dataclasses import dataclass, field

from soak.soundness.choices import operations
from soak.soundness.minimise import minimise
from soak.soundness.source import Source
from soak.soundness.trial import Outcome, Rig

# How many proofs are minimised at once.
SOURCES_AT_ONCE, PROOFS_OF_EACH = 4, 6


@dataclass
class Kind:
    example: Outcome  # A minimal one.
    members: list[Outcome] = field(default_factory=list)

    def covers(self, proof: Outcome) -> bool:
        ours, theirs = operations(self.example.case.choices), operations(proof.case.choices)
        return ours <= theirs and self.example.leaks.keys() <= proof.leaks.keys()

    def __str__(self) -> str:
        remaining = ", ".join(sorted(operations(self.example.case.choices))) or "plain code"
        return f"{' '.join(sorted(self.example.leaks))}: {remaining}"


def _join(kinds: list[Kind], proof: Outcome) -> bool:
    kind = next((each for each in kinds if each.covers(proof)), None)
    if kind:
        kind.members.append(proof)
    return kind is not None


def classify(rig: Rig, pool: Executor, proofs: list[Outcome], limit: int) -> tuple[list[Kind], int]:
    """Also returns how many were left when `limit` had been minimised.

    A proof with all the operations of a known kind is taken to be of that kind, which leaves the
    time for the rare ones.
    """
    kinds: list[Kind] = []
    while proofs and limit:
        by_source: dict[Source, list[Outcome]] = defaultdict(list)
        for proof in proofs:
            by_source[proof.case.source].append(proof)
        groups: list[list[Outcome]] = []
        for alike in sorted(by_source.values(), key=len, reverse=True)[:SOURCES_AT_ONCE]:
            if group := alike[: min(PROOFS_OF_EACH, limit)]:
                groups.append(group)
                limit -= len(group)

        minimal = itertools.chain(*pool.map(minimise, itertools.repeat(rig), groups))
        for proof in sorted(minimal, key=lambda each: len(operations(each.case.choices))):
            if not _join(kinds, proof):
                kinds.append(Kind(proof, [proof]))
        done = {each.digest for group in groups for each in group}
        proofs = [each for each in proofs if each.digest not in done and not _join(kinds, each)]
    return kinds, len(proofs)
