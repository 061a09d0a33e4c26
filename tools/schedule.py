"""The order in which `./dev test` starts its jobs, from schedule.txt."""

import shlex
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple


class Job(NamedTuple):
    part: str
    arguments: Sequence[str] = ()

    def __str__(self) -> str:
        return shlex.join([self.part, *self.arguments])


def jobs_for(parts: Sequence[str]) -> list[Job]:
    lines = Path(__file__).with_suffix(".txt").read_text().splitlines()
    rows = filter(None, (shlex.split(line, comments=True) for line in lines))
    listed = [Job(part, arguments) for part, *arguments in rows if part in parts]
    return [Job(part) for part in parts if all(job.part != part for job in listed)] + listed
