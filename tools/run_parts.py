"""Runs the parts of `./dev test` or `./dev bench`, and adds up the tests.

A part's tests are counted from the JUnit report that pytest or lit leaves, or else from a closing
line `N passed, N failed`. A part that fails without saying so, or runs no test, is one failure.
"""

import os
import re
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path
from xml.etree import ElementTree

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


def run_tests(command: list[str]) -> Tally:
    tally = Tally()
    with tempfile.TemporaryDirectory() as scratch:
        environment = dict(os.environ, PYTHONUNBUFFERED="1")
        for variable, option in (
            ("PYTEST_ADDOPTS", "--junitxml"),
            ("LIT_OPTS", "--xunit-xml-output"),
        ):
            environment[variable] = f"{os.getenv(variable, '')} {option}={scratch}/{variable}.xml"
        with subprocess.Popen(
            command, env=environment, stdout=subprocess.PIPE, text=True, errors="replace"
        ) as part:
            for line in part.stdout or ():
                print(line, end="", flush=True)
                if counts := CLOSING_LINE.fullmatch(line.strip()):
                    tally = Tally({key: int(n) for key, n in counts.groupdict("0").items()})
        tally = sum(map(count_report, Path(scratch).iterdir()), Tally()) or tally
    if not tally["failed"] and (part.returncode or not tally["passed"]):
        print(f"{command[0]} " + ("failed" if part.returncode else "ran no test"))
        tally["failed"] = 1
    return tally


def test(parts: list[str], arguments: list[str]) -> bool:
    total, summary = Tally(), []
    for part in parts:
        print(f"\n== {part}", flush=True)
        start = time.monotonic()
        tally = run_tests([f"{part}/run", *arguments])
        total += tally
        verdict = "FAILED" if tally["failed"] else "ok"
        summary.append(
            f"{verdict:7}{part:16}{time.monotonic() - start:5.0f} s  {closing_line(tally)}"
        )
    print("", *summary, "", closing_line(total), sep="\n")
    return not total["failed"]


def bench(parts: list[str], arguments: list[str]) -> bool:
    broken = []
    for part in parts:
        print(f"\n== {part}", flush=True)
        if subprocess.run([f"{part}/run", *arguments]).returncode:
            broken.append(part)
    if broken:
        print("\ncould not measure:", *broken)
    return not broken


def main() -> int:
    command, *words = sys.argv[1:]
    split = words.index("--") if "--" in words else len(words)
    run = {"test": test, "bench": bench}[command]
    return 0 if run(words[:split], words[split + 1 :]) else 1


if __name__ == "__main__":
    sys.exit(main())
