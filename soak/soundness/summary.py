"""Counts distinct programs by source and ISA."""

from collections import Counter, defaultdict

from soak.soundness.trial import Outcome

COLUMNS = ("programs", "proved", "unknown", "leaks", "leak when run", "false proofs")


class Summary:
    def __init__(self) -> None:
        self.rows: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
        self.total: Counter[str] = Counter()
        self.rules: Counter[str] = Counter()
        self.false_proofs: list[Outcome] = []
        self.faulty: list[Outcome] = []
        self._seen: set[bytes] = set()
        self._seen_false: set[bytes] = set()

    def add(self, outcome: Outcome, linked_too: bool) -> None:
        if outcome.fault:
            self.faulty.append(outcome)
            return
        columns = []
        if outcome.digest in self._seen:
            self.total["repeats"] += 1
        else:
            self._seen.add(outcome.digest)
            columns += ["programs", outcome.verdict, *["leak when run"] * bool(outcome.leaks)]
            self.total["linked"] += linked_too
            self.rules.update(outcome.leaks.keys())
        # A repeat may be the first to be linked, or to be compiled with some flag.
        if outcome.falsely_proved and outcome.digest not in self._seen_false:
            self._seen_false.add(outcome.digest)
            self.false_proofs.append(outcome)
            columns.append("false proofs")
        source = outcome.case.source
        self.rows[source.title, source.machine.name].update(columns)
        self.total.update(columns)

    def __str__(self) -> str:
        def line(title: str, cells: list[str]) -> str:
            widths = (len(column) + 3 for column in COLUMNS)
            return f"{title:22}" + "".join(map(str.rjust, cells, widths))

        def counts(row: Counter[str]) -> list[str]:
            return [str(row[column]) for column in COLUMNS]

        total = self.total
        shares = [f"{total[column] / max(total['programs'], 1):.1%}" for column in COLUMNS[1:]]
        rules = ", ".join(f"{rule} {count}" for rule, count in self.rules.most_common())
        return "\n".join(
            [
                line("", list(COLUMNS)),
                *(line(", ".join(key), counts(row)) for key, row in sorted(self.rows.items())),
                line("all", counts(total)),
                line("", ["", *shares]),
                f"Rules seen to be broken: {rules or 'none'}.",
                f"Verdicts are on objects; {total['linked']} were also verified once linked.",
                f"{total['repeats']} more were repeats, and are not counted.",
            ]
        )
