"""Measures contenders side by side, and prints their ratios beside the targets.

A busy machine changes speed from one second to the next. So the contenders take turns, and a ratio
is the median over the rounds of the ratio within each round.
"""

import resource
import statistics
import subprocess
from collections.abc import Callable, Collection, Mapping, Sequence
from pathlib import Path

Measurement = Callable[[], float]
Samples = list[float]


def interleave(contenders: Mapping[str, Measurement], rounds: int = 15) -> dict[str, Samples]:
    """Measures each contender once a round, after a round that only warms the caches."""
    samples: dict[str, Samples] = {name: [] for name in contenders}
    order = list(contenders)
    for _ in range(1 + rounds):
        for name in order:
            samples[name].append(contenders[name]())
        order.reverse()
    return {name: values[1:] for name, values in samples.items()}


def ratio(ours: Samples, theirs: Samples) -> float:
    return statistics.median(a / b for a, b in zip(ours, theirs, strict=True))


def cpu_seconds(command: Sequence[str | Path], statuses: Collection[int] = (0,)) -> Measurement:
    """The processor time of a command and its children. It must exit with one of `statuses`."""

    def used() -> float:
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    def measure() -> float:
        before = used()
        status = subprocess.run(command, stdout=subprocess.DEVNULL).returncode
        if status not in statuses:
            raise subprocess.CalledProcessError(status, command)
        return used() - before

    return measure


def peak_megabytes(command: Sequence[str | Path]) -> Measurement:
    def measure() -> float:
        timed = ["/usr/bin/time", "-f%M", *command]
        done = subprocess.run(timed, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)
        return int(done.stderr.split()[-1]) / 1024

    return measure


def judged(value: float, *, at_most: float | None = None, at_least: float | None = None) -> str:
    """A ratio and its target, for the last column of a table."""
    if at_most is not None:
        return f"{value:.2f}  target <= {at_most:.2f}: {'met' if value <= at_most else 'MISSED'}"
    if at_least is not None:
        return f"{value:.2f}  target >= {at_least:.2f}: {'met' if value >= at_least else 'MISSED'}"
    return f"{value:.2f}"


def print_table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    """Aligns the first and last columns to the left, and the figures between them to the right."""
    widths = [max(map(len, column)) for column in zip(header, *rows, strict=True)]
    print()
    for first, *middle, last in header, *rows:
        figures = (cell.rjust(width) for cell, width in zip(middle, widths[1:], strict=False))
        print(first.ljust(widths[0]), *figures, last, sep="   ", flush=True)
