"""What one call was seen to do, and the rules that two such recordings show to be broken.

The runs have the same public inputs, so whatever differs between them depends on the secrets.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from tools.execution.call import BUFFER_SPACING, BUFFERS, buffer_index
from tools.execution.entry import MAY_RECEIVE_SECRETS, Entry
from tools.execution.machines import Abi

RULES = ("store", "address", "branch", "call", "residue", "scratch")
Registers = dict[str, int | bytes]


class Crash(Exception):
    """The code faulted, or did not return."""


class Access(NamedTuple):
    instruction: int
    address: int
    size: int  # 1 if the width is not known; `stored` then goes on for as far as any store could.
    stored: bytes | None


@dataclass
class Recording:
    path: list[int] = field(default_factory=list)
    accesses: list[Access] = field(default_factory=list)
    at_calls: list[Registers] = field(default_factory=list)
    at_return: Registers = field(default_factory=dict)
    memory: dict[int, bytes] = field(default_factory=dict)  # The writable regions, at the end.

    def results(self, abi: Abi, entry: Entry) -> dict[str, bytes | int]:
        """What the function computed: the contents of its buffers, and its result."""
        buffers: dict[str, bytes | int] = {
            f"argument {index + 1}": self.memory[BUFFERS + index * BUFFER_SPACING]
            for index, argument in enumerate(entry.arguments)
            if argument.kind.endswith("*")
        }
        return buffers | {name: self.at_return[name] for name in result_registers(abi, entry)}


def result_registers(abi: Abi, entry: Entry) -> tuple[str, ...]:
    if not entry.result:
        return ()
    return abi.result if entry.result.endswith("64") else abi.result[:1]


def leaks(abi: Abi, entry: Entry, runs: list[Recording]) -> dict[str, str]:
    """Maps each rule that the runs show to be broken to where that was first seen."""
    found: dict[str, str] = {}
    for other in runs[1:]:
        for rule, where in _differences(abi, entry, runs[0], other):
            found.setdefault(rule, where)
    return found


def _differences(
    abi: Abi, entry: Entry, one: Recording, other: Recording
) -> Iterator[tuple[str, str]]:
    # Past a fork nothing else can be compared. A predicated access is a fork too.
    for mine, theirs in (
        (one.path, other.path),
        (
            [each.instruction for each in one.accesses],
            [each.instruction for each in other.accesses],
        ),
    ):
        if mine != theirs:
            fork = next(
                pair for pair in zip([*mine, 0], [*theirs, 0], strict=False) if pair[0] != pair[1]
            )
            yield "branch", f"to {fork[0]:#x} or {fork[1]:#x}"
            return

    yield from _memory_differences(entry, one.accesses, other.accesses)
    for registers, others in zip(one.at_calls, other.at_calls, strict=True):
        if names := _differing(registers, others):
            yield "call", f"in {' '.join(names)}"
    declared = () if entry.result == "public" else result_registers(abi, entry)
    if names := [
        name for name in _differing(one.at_return, other.at_return) if name not in declared
    ]:
        yield "residue", f"in {' '.join(names)}"


def _differing(one: Registers, other: Registers) -> list[str]:
    return [name for name in one if one[name] != other[name]]


def _memory_differences(
    entry: Entry, one: list[Access], other: list[Access]
) -> Iterator[tuple[str, str]]:
    kinds = {index: argument.kind for index, argument in enumerate(entry.arguments)}
    secret_outputs: dict[int, tuple[int, int]] = {}  # For each byte, its value in each run.
    for mine, theirs in zip(one, other, strict=True):
        kind, where = kinds.get(buffer_index(mine.address)), f"at {mine.instruction:#x}"
        if kind == "onchip*" and buffer_index(mine.address) == buffer_index(theirs.address):
            continue
        if mine.address != theirs.address:
            yield "address", where
        elif mine.stored != theirs.stored and kind not in MAY_RECEIVE_SECRETS:
            yield "store", where
        elif kind == "output*" and mine.stored and theirs.stored:
            stored = zip(mine.stored[: mine.size], theirs.stored, strict=False)
            for address, pair in enumerate(stored, mine.address):
                if secret_outputs.get(address, pair) != pair:
                    yield "scratch", where
                elif pair[0] != pair[1]:
                    secret_outputs[address] = pair
