"""Runs the commands of docs/auditing.md in one shell, and looks for the output that it shows."""

import re
import subprocess

from tools.paths import CACHE, ROOT

SEPARATOR = "-- next command --"


def steps():
    page = (ROOT / "docs/auditing.md").read_text()
    for block in re.findall(r"```console\n(.*?)```", page, re.DOTALL):
        yield from re.findall(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", block, re.MULTILINE)


def pattern_of(line):
    """Addresses and counts change with Debian's updates; `...` stands for anything."""
    parts = [re.split(r"\b(?:0x[0-9a-f]+|\d\d+)\b", part) for part in line.split("...")]
    return ".*".join(r"\w+".join(map(re.escape, part)) for part in parts)


def test_walkthrough():
    folder = CACHE / "auditing"  # It keeps the download.
    folder.mkdir(parents=True, exist_ok=True)
    commands, shown = zip(*steps(), strict=True)
    script = f"\necho '{SEPARATOR}'\n".join(commands)
    done = subprocess.run(["bash", "-c", script], cwd=folder, capture_output=True, text=True)
    for command, lines, output in zip(commands, shown, done.stdout.split(SEPARATOR), strict=True):
        rest = iter(output.splitlines())
        for line in lines.splitlines():
            found = line.strip() == "..." or any(re.fullmatch(pattern_of(line), x) for x in rest)
            assert found, f"{command}\ndoes not print\n{line}\nbut\n{output}{done.stderr}"
