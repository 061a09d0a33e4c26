"""The leak test under -fonsoc-overflow: secrets may go to that mode's stack, but not stay there."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path

from tools.execution.call import STACK, STACK_SIZE, Executable
from tools.execution.commands import must_run
from tools.execution.entry import Entry
from tools.execution.machines import Abi, Machine
from tools.execution.recording import Access, Recording, leaks
from tools.targets import STOCK_CC

SRAM_SIZE = 1 << 16


def build_sram(machine: Machine, folder: Path) -> Path:
    unit, source = folder / f"sram-{machine.name}.o", Path(__file__).with_name("sram.c")
    must_run(*STOCK_CC, *machine.flags, "-Os", "-c", source, "-o", unit)
    return unit


def overflow_modes(machine: Machine) -> tuple[str, ...]:
    """Only the emulator can choose the seal key."""
    can_seal = machine.name in ("x86_64", "aarch64")
    return ("onchip", "wiped", "sealed") if can_seal else ("onchip", "wiped")


def follows_the_secret(stores: Iterable[tuple[int, int, int, int]]) -> bool:
    """Whether a stored value, or the XOR of two, changes with the secret but not with the seal key.

    Each store has its values under two secrets with one key, and then with another. The XOR of two
    is the same under both keys if the change of key changes them alike.
    """
    by_change_of_key = {(0, 0): 0}  # As if zero were stored too, so that one value counts alone.
    return any(
        by_change_of_key.setdefault((one ^ one_again, other ^ other_again), one ^ other)
        != one ^ other
        for one, other, one_again, other_again in stores
    )


def waivers(mode: str) -> list[str]:
    """What the verifier must allow."""
    return ["--allow=wiped-store"] if mode == "wiped" else []


@dataclass(frozen=True)
class Overflow:
    addresses: range
    is_on_chip: bool  # Then a secret may also be an index into it.

    @staticmethod
    def of(mode: str, executable: Executable) -> "Overflow":
        if mode == "onchip":
            return Overflow(range(start := executable.symbols["sram"], start + SRAM_SIZE), True)
        return Overflow(range(0) if mode == "refuse" else range(STACK, STACK + STACK_SIZE), False)

    def leaks_elsewhere(self, abi: Abi, entry: Entry, runs: list[Recording]) -> dict[str, str]:
        """As recording.leaks, but for what is stored in this stack."""
        masked = [replace(run, accesses=list(map(self._masked, run.accesses))) for run in runs]
        return leaks(abi, entry, masked)

    def leaks(self, abi: Abi, entry: Entry, runs: list[Recording]) -> dict[str, str]:
        """Those, and `left` for what is in this stack after the return."""
        found = self.leaks_elsewhere(abi, entry, runs)
        if self.addresses and len(set(map(self._final_contents, runs))) > 1:
            found["left"] = "in on-chip memory" if self.is_on_chip else "on the stack"
        return found

    def is_unsealed(self, runs: list[Recording], again: list[Recording]) -> bool:
        """The runs are with the same secrets in both lists, and with another seal key."""
        first, first_again = self._stored(runs[0]), self._stored(again[0])
        return any(
            follows_the_secret(
                zip(first, self._stored(one), first_again, self._stored(other), strict=True)
            )
            for one, other in zip(runs[1:], again[1:], strict=True)
        )

    def _stored(self, run: Recording) -> list[int]:
        return [
            int.from_bytes(access.stored, "little")
            for access in run.accesses
            if access.stored and access.address in self.addresses
        ]

    def _masked(self, access: Access) -> Access:
        if access.address not in self.addresses:
            return access
        address = self.addresses.start if self.is_on_chip else access.address
        return Access(access.instruction, address, access.size, None)

    def _final_contents(self, run: Recording) -> bytes:
        start = max(each for each in run.memory if each <= self.addresses.start)
        return run.memory[start][self.addresses.start - start : self.addresses.stop - start]
