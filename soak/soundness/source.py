"""What a source of random programs provides."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from random import Random
from typing import ClassVar

from soak.soundness.choices import Choices
from tools.execution.entry import Entry
from tools.execution.machines import Machine

# Stands for a program's name in its text, so that equal programs have equal texts.
NAME = "SUBJECT"
# A variable that holds secrets, in the files that define it.
SECRET_VARIABLE, SECRET_VARIABLE_SIZE = "secret_variable", 64


@dataclass(frozen=True)
class Program:
    entry: Entry
    text: str
    outside: str = ""  # Code that it calls, which is linked in from another object.
    reveals_numbers: bool = False  # Whether the verifier is told the public arguments.
    leaks: bool | None = None  # Where the generator knows, as a control of the execution.

    def named(self, name: str) -> "Program":
        text, outside = self.text.replace(NAME, name), self.outside.replace(NAME, name)
        entry = replace(self.entry, name=self.entry.name.replace(NAME, name))
        return replace(self, entry=entry, text=text, outside=outside)


@dataclass(frozen=True)
class Source(ABC):
    """Makes programs that can share one object."""

    machine: Machine
    settings: tuple[str, ...]  # Whatever holds for the whole object, such as compiler flags.

    title: ClassVar[str]
    batch_size: ClassVar[int]
    # If not, the verifier gets a policy.
    is_annotated: ClassVar[bool] = False
    # Its programs may store secrets on their stack, if they seal them.
    is_sealed: ClassVar[bool] = False

    @staticmethod
    @abstractmethod
    def draw_settings(machine: Machine, rng: Random) -> tuple[str, ...]: ...

    @abstractmethod
    def generate(self, choices: Choices, position: int) -> Program:
        """A program for that position in the object."""

    @abstractmethod
    def build(self, programs: Sequence[Program], folder: Path) -> list[Path]:
        """The object to verify, and then any others that it must be linked with."""
