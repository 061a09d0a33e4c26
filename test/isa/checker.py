"""Runs onsoc-isa-check, which Check.cpp describes."""

import subprocess
from collections.abc import Iterable
from typing import NamedTuple

from tools.paths import BUILD

CHECKER = BUILD / "test/isa/onsoc-isa-check"


class Line(NamedTuple):
    sample: str
    mnemonic: str
    text: str
    result: str


def _run(target: str, arguments: Iterable[str], samples: Iterable[str] = ()) -> list[str]:
    return subprocess.run(
        [CHECKER, f"--target={target}", *arguments],
        input="\n".join(samples),
        stdout=subprocess.PIPE,
        text=True,
        check=True,
    ).stdout.splitlines()


def check(target: str, *arguments: str, samples: Iterable[str] = ()) -> list[Line]:
    return [Line(*line.split("\t")) for line in _run(target, arguments, samples)]


def mnemonics(target: str) -> set[str]:
    return set(_run(target, ["--mnemonics"]))
