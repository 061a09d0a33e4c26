"""The leak test under -fonsoc-overflow: secrets may go to that mode's stack, but not stay there."""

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
        return Overflow(range(STACK, STACK + STACK_SIZE) if mode == "wiped" else range(0), False)

    def leaks(self, abi: Abi, entry: Entry, runs: list[Recording]) -> dict[str, str]:
        """As recording.leaks, with `left` for what is in this stack after the return."""
        masked = [replace(run, accesses=list(map(self._masked, run.accesses))) for run in runs]
        found = leaks(abi, entry, masked)
        if self.addresses and len(set(map(self._final_contents, runs))) > 1:
            found["left"] = "in on-chip memory" if self.is_on_chip else "on the stack"
        return found

    def _masked(self, access: Access) -> Access:
        if access.address not in self.addresses:
            return access
        address = self.addresses.start if self.is_on_chip else access.address
        return Access(access.instruction, address, access.size, None)

    def _final_contents(self, run: Recording) -> bytes:
        start = max(each for each in run.memory if each <= self.addresses.start)
        return run.memory[start][self.addresses.start - start : self.addresses.stop - start]
