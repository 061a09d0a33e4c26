"""Runs the parts of `./dev test`, `./dev bench` or `./dev soak`, and adds up the tests.

A part's tests are counted from the JUnit report that pytest or lit leaves, or else from a closing
line `N passed, N failed`. A part that fails without saying so, or runs no test, is one failure.
"""

import io
import os
import re
import subprocess
import sys
import tempfile
import threading
import time
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TextIO
from xml.etree import ElementTree

from tools.schedule import Job, jobs_for

Tally = Counter[str]
CLOSING_LINE = re.compile(
    r"(?P<passed>\d+) passed, (?P<failed>\d+) failed(?:, (?P<skipped>\d+) skipped)?"
)


def closing_line(tally: Tally) -> str:
    skipped = f", {tally['skipped']} skipped" if tally["skipped"] else ""
    return f"{tally['passed']} passed, {tally['failed']} failed{skipped}"


def count_report(report: Path) -> Tally:
    def outcome(case: ElementTree.Element) -> str:
        tags = {child.tag for child in case}
        if tags & {"failure", "error"}:
            return "failed"
        return "skipped" if "skipped" in tags else "passed"

    return Tally(map(outcome, ElementTree.parse(report).iter("testcase")))


@dataclass
class Result:
    job: Job
    tally: Tally
    seconds: float
    cpu_seconds: float

    def __str__(self) -> str:
        verdict = "FAILED" if self.tally["failed"] else "ok"
        times = f"{self.seconds:5.0f} s {self.cpu_seconds:5.0f} s of CPU"
        return f"{verdict:7}{self.job!s:38}{times}  {closing_line(self.tally)}"


def run_job(job: Job, output: TextIO) -> Result:
    print(f"\n== {job}", file=output, flush=True)
    tally, start = Tally(), time.monotonic()
    with tempfile.TemporaryDirectory() as scratch:
        environment = dict(os.environ, PYTHONUNBUFFERED="1")
        for variable, option in (
            ("PYTEST_ADDOPTS", "--junitxml"),
            ("LIT_OPTS", "--xunit-xml-output"),
        ):
            environment[variable] = f"{os.getenv(variable, '')} {option}={scratch}/{variable}.xml"
        with subprocess.Popen(
            [f"{job.part}/run", *job.arguments],
            env=environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            errors="replace",
        ) as process:
            for line in process.stdout or ():
                print(line, end="", file=output, flush=True)
                if counts := CLOSING_LINE.fullmatch(line.strip()):
                    tally = Tally({key: int(n) for key, n in counts.groupdict("0").items()})
            _, status, usage = os.wait4(process.pid, 0)
        tally = sum(map(count_report, Path(scratch).iterdir()), Tally()) or tally
    if not tally["failed"] and (status or not tally["passed"]):
        print(job, "failed" if status else "ran no test", file=output)
        tally["failed"] = 1
    return Result(job, tally, time.monotonic() - start, usage.ru_utime + usage.ru_stime)


def run_side_by_side(jobs: list[Job]) -> list[Result]:
    """Runs one job on each core, and prints each one's output whole when it ends."""
    printing = threading.Lock()

    def run(job: Job) -> Result:
        result = run_job(job, output := io.StringIO())
        with printing:
            print(output.getvalue(), end="", flush=True)
        return result

    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        return list(pool.map(run, jobs))


def test(parts: list[str], arguments: list[str]) -> bool:
    jobs = [Job(part, arguments) for part in parts] if arguments else jobs_for(parts)
    results = run_side_by_side(jobs) if len(jobs) > 1 else [run_job(jobs[0], sys.stdout)]
    total = sum((result.tally for result in results), Tally())
    summary = sorted(results, key=lambda result: result.job.part)
    print("", *summary, "", closing_line(total), sep="\n")
    return not total["failed"]


def run_in_turn(complaint: str, parts: list[str], arguments: list[str]) -> bool:
    broken = []
    for part in parts:
        print(f"\n== {part}", flush=True)
        if subprocess.run([f"{part}/run", *arguments]).returncode:
            broken.append(part)
    if broken:
        print(f"\n{complaint}:", *broken)
    return not broken


def main() -> int:
    command, *words = sys.argv[1:]
    split = words.index("--") if "--" in words else len(words)
    runners: dict[str, Callable[[list[str], list[str]], bool]] = {
        "test": test,
        "bench": partial(run_in_turn, "could not measure"),
        "soak": partial(run_in_turn, "failed"),
    }
    return 0 if runners[command](words[:split], words[split + 1 :]) else 1


if __name__ == "__main__":
    sys.exit(main())
