"""`./dev test` never passes by accident."""

import subprocess
import sys

import pytest

from tools.paths import ROOT

PYTEST = 'exec pytest "$(dirname "$0")"'


@pytest.mark.parametrize(
    ("script", "tests", "total"),
    [
        ("echo '3 passed, 0 failed, 1 skipped'", "", "3 passed, 0 failed, 1 skipped"),
        ("echo '3 passed, 2 failed'", "", "3 passed, 2 failed"),
        ("echo '3 passed, 0 failed'; exit 1", "", "3 passed, 1 failed"),
        ("echo '0 passed, 0 failed, 4 skipped'", "", "0 passed, 1 failed, 4 skipped"),
        ("true", "", "0 passed, 1 failed"),
        ("no-such-tool", "", "0 passed, 1 failed"),
        (PYTEST, "def test_a(): pass", "1 passed, 0 failed"),
        (PYTEST, "def test_a(): pass\ndef test_b(): assert 0", "1 passed, 1 failed"),
        (PYTEST, "", "0 passed, 1 failed"),
    ],
)
def test_counting(script, tests, total, tmp_path):
    (tmp_path / "test_part.py").write_text(tests)
    (tmp_path / "run").write_text(f"#!/bin/sh\n{script}\n")
    (tmp_path / "run").chmod(0o755)
    command = [sys.executable, "-m", "tools.run_parts", "test", tmp_path]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert done.stdout.splitlines()[-1] == total
    assert (done.returncode == 0) == (", 0 failed" in total)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("", "usage:"),
        ("biuld", "usage:"),
        ("build now", "takes no arguments"),
        ("test lnit", "no part 'lnit'"),
        ("test -- --fix", "exactly one part"),
    ],
)
def test_wrong_call(arguments, message):
    done = subprocess.run([ROOT / "dev", *arguments.split()], capture_output=True, text=True)
    assert done.returncode == 2
    assert message in done.stderr
