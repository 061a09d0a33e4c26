"""The state of a program while it is being written."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from soak.soundness.choices import Choices
from soak.soundness.machine_code.assembler import Address, Assembler
from soak.soundness.source import NAME
from tools.execution.call import OUTSIDE_SECTION

# Buffers and variables start with data for the scenario. Slots for the steps follow.
SLOTS_START = 64


@dataclass
class Frame:
    arrays: int = 0  # How many are in use.
    is_dynamic: bool = False  # The stack pointer is at an unknown distance from the frame.
    uses_red_zone: bool = False  # So only leaves that are analysed may be called.


class Builder:
    """Every program is `f(public *, secret *, output *, 1)`, and keeps those in four registers.

    A fifth holds `value`, which the steps carry. No temporary is live between two steps.
    """

    def __init__(self, asm: Assembler) -> None:
        self.asm = asm
        self.public, self.key, self.output, self.one, self.value = asm.preserved
        self.t0, self.t1, self.t2, self.t3 = asm.temporaries
        self.frame = Frame()
        self.depth = 0  # Of nested steps.
        self.arrays = 0  # In use, anywhere.
        # Loads another value of the same type, with no other register's help.
        self.decoy: Callable[[str], None] = lambda register: asm.move(register, 0)
        self.definitions: list[str] = []
        self.outside: list[str] = []
        self._names = 0

    def new_name(self) -> str:
        self._names += 1
        return f"{NAME}_{self._names}"

    def new_label(self) -> str:
        return ".L" + self.new_name()

    @contextmanager
    def function(self, name: str, binding: str = "local", section: str = ".text") -> Iterator[None]:
        """OUTSIDE_SECTION goes in another object."""
        caller = self.asm.lines, self.frame
        self.asm.lines, self.frame = [], Frame()
        self.asm.emit(f'.section {section},"ax"', ".balign 4", f".{binding} {name}")
        self.asm.emit(f".type {name},%function", f"{name}:")
        yield
        self.asm.emit(f".size {name},.-{name}")
        (self.outside if section == OUTSIDE_SECTION else self.definitions).extend(self.asm.lines)
        self.asm.lines, self.frame = caller

    @contextmanager
    def stack_frame(self, choices: Choices, returns_value: bool) -> Iterator[None]:
        """A prologue, and an epilogue that keeps the flags."""
        asm = self.asm
        saved = (*asm.preserved[:4], asm.scratch if returns_value else self.value)
        way = choices.operation("frame", ("subtracted", "frame_of_pushes", "frame_over_pops"), 0.8)
        if way == "frame_over_pops":
            # The frame's first arrays will lie where these registers were.
            asm.address(asm.sp, Address(asm.sp, -asm.saved_words * asm.word))
            asm.push(*asm.preserved[:4])
            asm.pop(*asm.preserved[:4])
            asm.address(asm.sp, Address(asm.sp, asm.saved_words * asm.word))
        asm.save(*saved)
        asm.move(asm.fp, asm.sp)
        pushed = (asm.also_preserved or asm.preserved[:2]) if way == "frame_of_pushes" else ()
        if pushed:
            asm.push(*pushed)
        asm.address(asm.sp, Address(asm.sp, len(pushed) * asm.word - self.frame_size))
        yield
        asm.address(asm.sp, Address(asm.sp, self.frame_size))
        asm.restore_and_return(*saved)

    @property
    def frame_size(self) -> int:
        return self.asm.frame_words * self.asm.word

    def run_time_number(self, choices: Choices, to: str, number: int) -> None:
        """Computes a number from the last argument. Most ways bound it by max(number, 1)."""
        asm = self.asm
        way = choices.detail("bound", ("mask", "mask", "mask", "compare", "none", "constant"))
        asm.move(to, number if way == "constant" else self.one)
        if way == "mask":
            asm.compute("and", to, 1)
            if number & number - 1:
                asm.compute("mul", to, number)
            elif number > 1:
                asm.compute("shl", to, number.bit_length() - 1)
            elif not number:
                asm.compute("xor", to, 1)
        elif way != "constant" and number != 1:
            asm.compute("add" if number else "sub", to, abs(number - 1))
        if way == "compare":
            asm.branch(to, "ls", max(number, 1), in_range := self.new_label())
            asm.move(to, 0)
            asm.label(in_range)

    @contextmanager
    def loop(self, counter: str, limit: str | int, step: int = 1) -> Iterator[None]:
        """Counts up from zero, and runs at least once."""
        self.asm.move(counter, 0)
        self.asm.label(top := self.new_label())
        yield
        self.asm.compute("add", counter, step)
        self.asm.branch(counter, "lo", limit, top)


Step = Callable[[Builder, Choices], None]
