"""The random choices that make a program, kept so that they can be replayed and undone.

The first option of every choice is the plainest, and any combination of options gives a
memory-safe program. So a program is minimised by forgetting choices, and those that remain say
what kind of program it is.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from random import Random
from typing import TypeVar

T = TypeVar("T")

# For each choice that was not the plainest, the name of an operation or the index of a detail.
Record = dict[str, str | int]


def _name(option: object) -> str:
    return option if isinstance(option, str) else getattr(option, "__name__", str(option))


def operations(record: Record) -> frozenset[str]:
    return frozenset(each for each in record.values() if isinstance(each, str))


@dataclass(slots=True)
class Choices:
    origin: Random | Record  # Where new choices come from.
    made: Record = field(default_factory=dict)
    prefix: str = ""

    def within(self, scope: str) -> "Choices":
        return Choices(self.origin, self.made, f"{self.prefix}{scope}/")

    def operation(self, key: str, options: Sequence[T], plain: float = 0.5) -> T:
        """One of some functions or words; the first has the probability `plain`."""
        key = self.prefix + key
        if not isinstance(self.origin, Random):
            wanted = self.origin.get(key)
            index = next((n for n, each in enumerate(options) if _name(each) == wanted), 0)
        elif len(options) == 1 or self.origin.random() < plain:
            index = 0
        else:
            index = self.origin.randrange(1, len(options))
        if index:
            self._note(key, _name(options[index]))
        return options[index]

    def detail(self, key: str, options: Sequence[T]) -> T:
        """A choice that has no part in the program's kind. Repeat an option to favour it."""
        key = self.prefix + key
        if isinstance(self.origin, Random):
            index = self.origin.randrange(len(options))
        else:
            wanted = self.origin.get(key)
            index = wanted if isinstance(wanted, int) and wanted < len(options) else 0
        if options[index] != options[0]:
            self._note(key, index)
        return options[index]

    def _note(self, key: str, choice: str | int) -> None:
        assert key not in self.made, f"{key} is chosen twice, so it could not be replayed"
        self.made[key] = choice
