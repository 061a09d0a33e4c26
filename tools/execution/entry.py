"""A call to try: the syntax of `onsoc-verify --entry`, with a number for each public word."""

import re
from dataclasses import dataclass

MAY_RECEIVE_SECRETS = ("output*", "onchip*", "secret-output*")
HOLDS_SECRETS = ("secret*", "onchip*", "secret-output*")
RESULTS = ("public", "secret", "output", "secret64", "output64")

_ENTRY = re.compile(rf"(\w+)\((.*)\)(?: -> ({'|'.join(RESULTS)}))?")
_ARGUMENT = re.compile(
    r"(\d+|secret|(?:public|secret|output|onchip|secret-output)\*)(?:\[(\d+):(\d+)\])?"
)


@dataclass(frozen=True)
class Argument:
    text: str
    kind: str
    secret_bytes: slice

    @staticmethod
    def parse(text: str) -> "Argument":
        match = _ARGUMENT.fullmatch(text)
        if not match:
            raise ValueError(f"'{text}' is neither a number nor a kind of argument")
        return Argument(
            text, match[1], slice(int(match[2]), int(match[3])) if match[2] else slice(None)
        )


@dataclass(frozen=True)
class Entry:
    name: str
    arguments: tuple[Argument, ...]
    result: str | None  # It fills its register: a `long`, or 64 bits.

    @staticmethod
    def parse(text: str) -> "Entry":
        match = _ENTRY.fullmatch(text)
        if not match:
            raise ValueError(f"'{text}' is not NAME(KIND, ...) [-> KIND]")
        arguments = tuple(Argument.parse(word.strip()) for word in match[2].split(","))
        return Entry(match[1], arguments, match[3])

    def for_any_input(self) -> str:
        """The entry for the verifier, which is not told the public values."""
        kinds = ("public" if each.kind.isdigit() else each.text for each in self.arguments)
        return f"{self.name}({', '.join(kinds)})" + (f" -> {self.result}" if self.result else "")
