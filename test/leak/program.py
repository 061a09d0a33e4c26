"""A C file for the leak test. Comment lines in it say what to do:

// entry: NAME(KIND, ...) [-> KIND]   A call to try; there may be several.
// expect: confined|refused|either    What onsoc-cc must do. Without it, only stock clang runs.
// leaks: RULE...|none                What stock clang's build must be seen to break.
// machines: NAME...                  Where it runs, if not everywhere.
// needs: aes                         Enables the AES instructions, and runs where they exist.
// passes: vectors                    Two secret ones, so it is refused where those take the stack.
"""

import re
from dataclasses import dataclass
from pathlib import Path

from tools.execution.entry import Entry
from tools.execution.machines import MACHINES, Machine
from tools.execution.recording import RULES


@dataclass(frozen=True)
class Program:
    source: Path
    entries: tuple[Entry, ...]
    expect: str | None
    leaks: frozenset[str]
    machines: tuple[Machine, ...]
    needs_aes: bool
    passes_vectors: bool

    @staticmethod
    def read(source: Path) -> "Program":
        text = source.read_text()

        def lines(key: str) -> list[str]:
            return re.findall(rf"^// {key}: (.*?)\s*$", text, re.MULTILINE)

        def words(key: str, *allowed: str) -> list[str]:
            found = " ".join(lines(key)).split()
            if not set(found) <= set(allowed):
                raise ValueError(f"'// {key}:' takes {' '.join(allowed)}")
            return found

        entries = tuple(map(Entry.parse, lines("entry")))
        if not entries:
            raise ValueError("there is no '// entry:' line")
        expect = next(iter(words("expect", "confined", "refused", "either")), None)
        leaks = frozenset(words("leaks", *RULES, "none"))
        needs_aes = bool(words("needs", "aes"))
        machines = (MACHINES[name] for name in words("machines", *MACHINES) or MACHINES)
        able = tuple(each for each in machines if each.target.aes_flags or not needs_aes)
        passes_vectors = bool(words("passes", "vectors"))
        return Program(source, entries, expect, leaks, able, needs_aes, passes_vectors)
