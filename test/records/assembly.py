"""The output of onsoc-cc -S, and single changes to the records in it.

A change maps the numbers of some lines to their new text.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass

KINDS = "secret", "public", "secret*", "output*", "onchip*"
Change = dict[int, str]


@dataclass(frozen=True)
class Record:
    function: str
    lines: range  # From its magic to its NUL.
    text: str

    @property
    def words(self) -> list[str]:
        return self.text.split()


@dataclass(frozen=True)
class Mutation:
    what: str
    change: Change
    trusted: str = ""  # The kind in docs/threat-model.md.


class Assembly:
    def __init__(self, text: str) -> None:
        self.lines = text.splitlines()
        self.functions: dict[str, range] = {}
        self.records: list[Record] = []
        function, start, in_records = "", 0, False
        for number, line in enumerate(self.lines):
            if found := re.match(r"(\w+):", line):
                function, start = found[1], number
            elif line.startswith(".Lfunc_end"):
                self.functions[function] = range(start, number)
            elif re.match(r"\t\.(section|text)", line):
                in_records = ".onsoc.records" in line
            elif in_records and line == '\t.ascii\t"onso"':
                end = next(n for n in range(number, number + 20) if ".byte" in self.lines[n])
                text = self.lines[end - 1].split('"')[1]
                self.records.append(Record(function, range(number, end + 1), text))

    def changed(self, *changes: Change) -> str:
        lines = list(self.lines)
        for change in changes:
            for number, text in change.items():
                lines[number] = text
        return "\n".join(lines) + "\n"

    def offsets(self, record: Record) -> list[int]:
        """The lines of its address, if it has one, and of its owner."""
        return [n for n in record.lines if "-.Ltmp" in self.lines[n]]

    def target(self, record: Record) -> str:
        """The label in its address."""
        found = re.search(r"\t\(?([^\t(]+?)\)?-\.Ltmp", self.lines[self.offsets(record)[0]])
        assert found
        return found[1]

    def nop(self, mark: Record) -> int:
        return self.lines.index(f"{self.target(mark)}:") + 1

    def before(self, number: int, *instructions: str) -> Change:
        return {number: "\n".join([*instructions, self.lines[number]])}

    def after(self, number: int, *instructions: str) -> Change:
        return {number: "\n".join([self.lines[number], *instructions])}

    def reworded(self, record: Record, index: int, word: str) -> Change:
        words = [*record.words[:index], word, *record.words[index + 1 :]]
        return {record.lines[-2]: f'.ascii "{" ".join(words).strip()}"'}

    def moved(self, record: Record, label: str) -> Change:
        line = self.offsets(record)[0]
        return {line: self.lines[line].replace(self.target(record), label, 1)}

    def mutations(self, record: Record, spare_register: str) -> Iterator[Mutation]:
        yield Mutation("deleted", dict.fromkeys(record.lines, ""))
        yield Mutation("misspelt", self.reworded(record, 0, "other"))
        for line in self.offsets(record):
            yield Mutation("an offset is 4 more", {line: self.lines[line] + "+4"})
        for index, word in enumerate(record.words):
            if word.isdigit():
                yield Mutation(
                    "a number is 1 more", self.reworded(record, index, f"{int(word) + 1}")
                )

        if record.words[0] in ("global", "allow"):
            yield Mutation("renamed", self.reworded(record, 1, "store"))
        if record.words[0] == "mark":
            yield from self.mark_mutations(record, spare_register)

    def mark_mutations(self, mark: Record, spare_register: str) -> Iterator[Mutation]:
        for kind in KINDS:
            if kind != mark.words[1]:
                yield Mutation(f"made {kind}", self.reworded(mark, 1, kind))
        yield Mutation("without its declaration", self.reworded(mark, 3, ""))
        yield Mutation("in another register", self.reworded(mark, 2, spare_register), "Register")

        others = [each for each in self.records if each.words[0] == "mark" and each != mark]
        foreign = next(each for each in others if each.function != mark.function)
        yield Mutation("in another function", self.moved(mark, self.target(foreign)))
        for each in others:
            if each.function == mark.function:
                yield Mutation("on another nop", self.moved(mark, self.target(each)), "Position")
