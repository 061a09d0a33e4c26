"""Programs that run in a guest while a test talks to them, and the search for their text."""

import itertools
import shlex
from collections.abc import Iterator
from pathlib import Path

from forensics import Needles, search
from machine import Machine

PIECE = 16
"""The shortest run of a text that a search finds: one vector register's worth."""


def random_numbers(seed: int) -> Iterator[int]:
    """The generator of check.h, and of the scripts in test_pager_dumps.py."""
    while True:
        seed = (seed * 1103515245 + 12345) % 2**32
        yield seed


def text_of(seed: int, size: int) -> bytes:
    """What check.h's write_text() writes."""
    return bytes(number >> 16 & 0xFF for number in itertools.islice(random_numbers(seed), size))


def text_needles(name: str, text: bytes) -> Needles:
    return {text[at : at + PIECE]: name for at in range(len(text) - PIECE + 1)}


class Program:
    """Reads its input from one named pipe, and answers into another."""

    def __init__(self, machine: Machine, name: str, command: str) -> None:
        self.name = name
        self._run = machine.run
        self._input, self._output = f"/tmp/{name}.in", f"/tmp/{name}.out"
        pipes = f"<>{self._input} 1<>{self._output} 2>&1"
        # The sleeper keeps the last answer in its pipe when the program has ended.
        self.pid, self._sleeper = self._run(
            f"mkfifo {self._input} {self._output}; {command} {pipes} & echo $!;"
            f"sleep 1d {pipes} & echo $!"
        ).split()

    def tell(self, line: str) -> None:
        """In the background: a reader that waits for unlock does so with its pipe locked."""
        self._run(f"printf '%s\\n' {shlex.quote(line)} >{self._input} &")

    def answer(self) -> str:
        return self._run(f'read -r line <{self._output}; echo "$line"')

    def ask(self, line: str) -> str:
        self.tell(line)
        return self.answer()

    def kill(self) -> None:
        self._run(f"""
            kill -9 {self.pid} {self._sleeper} 2>&-; rm {self._input} {self._output}
            while [ -e /proc/{self.pid} ]; do sleep 0.1; done""")

    def saved_registers(self) -> list[tuple[str, int, int]]:
        """The kind, physical address and size of each place where the kernel keeps them."""
        parameter = "/sys/module/tamper/parameters/saved_registers"
        lines = self._run(f"echo {self.pid} >{parameter}; cat {parameter}").splitlines()
        return [(kind, int(at, 16), int(size, 16)) for kind, at, size in map(str.split, lines)]


class Dumps:
    def __init__(self, machine: Machine, find_bytes: Path, folder: Path) -> None:
        self._guest = machine.guest
        self._find_bytes = find_bytes
        self._file = folder / "pager.dram"
        self.in_registers: list[str] = []
        """A line for each time that saved registers were seen to hold text."""

    def search(self, needles: Needles, excused: dict[str, list[tuple[str, int, int]]]) -> set[str]:
        """Dumps DRAM, and names the texts that it holds outside those programs' registers."""
        self._guest.dump_dram(self._file)
        try:
            for program, places in excused.items():
                for kind, address, size in places:
                    saved = self._blank(address - self._guest.kernel.board.dram, size)
                    if count := sum(needle in saved for needle in needles):
                        where = f"{program}'s saved {kind} registers at {address:#x}"
                        self.in_registers.append(f"{count} pieces of text in {where}")
            return search(self._find_bytes, self._file, needles)
        finally:
            self._file.unlink()

    def _blank(self, offset: int, size: int) -> bytes:
        with self._file.open("r+b") as dump:
            dump.seek(offset)
            old = dump.read(size)
            dump.seek(offset)
            dump.write(bytes(size))
        return old
