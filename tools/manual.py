"""Does what a page of the manual says, and looks for the output that it shows.

A code block that follows "`NAME`:" is that file or, if it is a diff, a change to it. In a `console`
block, `$` starts a command, and the lines below are some of its output. A command that shows none
must succeed.
"""

import re
import shlex
import subprocess
from collections.abc import Callable, Iterator
from typing import NamedTuple

from tools.paths import ROOT

Shell = Callable[[str], subprocess.CompletedProcess[str]]
BLOCK = re.compile(r"(?:`(\S+)`:\n\n)?^```(\w+)\n(.*?)^```$", re.DOTALL | re.MULTILINE)
COMMAND = re.compile(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", re.MULTILINE)
STATUS = "-- exit status"


class Step(NamedTuple):
    command: str
    output: str = ""


def page(path: str, heading: str = "") -> str:
    """The whole page, or one section of it."""
    text = (ROOT / path).read_text()
    return text.split(f"\n## {heading}\n")[1].split("\n## ")[0] if heading else text


def blocks(text: str, language: str) -> list[str]:
    return [body for _, kind, body in BLOCK.findall(text) if kind == language]


def files(text: str) -> dict[str, str]:
    """The files as the page leaves them."""
    contents: dict[str, str] = {}
    for name, language, body in BLOCK.findall(text):
        if name and language != "console":
            contents[name] = _patched(contents[name], body) if language == "diff" else body
    return contents


def follow(text: str, shell: Shell) -> None:
    """Runs all the steps in one shell. `shell` runs a script in bash, and captures its output."""
    steps = list(_steps(text))
    script = "exec 2>&1\n" + "".join(f'{step.command}\necho "{STATUS} $?"\n' for step in steps)
    results = re.findall(f"(.*?){STATUS} (\\d+)\n", shell(script).stdout, re.DOTALL)
    assert steps, "the page shows no command"
    for step, (output, status) in zip(steps, results, strict=True):
        assert step.output or status == "0", f"{step.command}\nfails:\n{output}"
        rest = iter(output.splitlines())
        for line in step.output.splitlines():
            found = line.strip() == "..." or any(re.fullmatch(_pattern(line), x) for x in rest)
            assert found, f"{step.command}\ndoes not print\n{line}\nbut\n{output}"


def _steps(text: str) -> Iterator[Step]:
    for block in BLOCK.finditer(text):
        name, language, body = block.groups()
        if language == "console":
            yield from map(Step._make, COMMAND.findall(body))
        elif name:
            yield Step(f"printf %s {shlex.quote(files(text[: block.end()])[name])} > {name}")


def _patched(text: str, diff: str) -> str:
    for hunk in diff.split("@@\n"):
        lines = hunk.splitlines(keepends=True)
        old, new = ("".join(line[1:] for line in lines if line[0] != sign) for sign in "+-")
        assert text.count(old) == 1, f"this does not apply:\n{hunk}"
        text = text.replace(old, new)
    return text


def _pattern(line: str) -> str:
    """Addresses and counts change with Debian's updates; `...` stands for anything."""
    parts = [re.split(r"\b(?:0x[0-9a-f]+|\d\d+)\b", part) for part in line.split("...")]
    return ".*".join(r"\w+".join(map(re.escape, part)) for part in parts)
