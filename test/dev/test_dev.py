"""`./dev test` never passes by accident."""

import dataclasses
import runpy
import subprocess
import sys

import pytest

from tools.paths import ROOT
from tools.schedule import jobs_for

PYTEST = 'exec pytest "$(dirname "$0")"'


def write_part(folder, script):
    folder.mkdir(exist_ok=True)
    (folder / "run").write_text(f"#!/bin/sh\n{script}\n")
    (folder / "run").chmod(0o755)


def run_parts(*parts):
    command = [sys.executable, "-m", "tools.run_parts", "test", *parts]
    return subprocess.run(command, cwd=ROOT, capture_output=True, text=True)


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
    write_part(tmp_path, script)
    done = run_parts(tmp_path)
    assert done.stdout.splitlines()[-1] == total
    assert (done.returncode == 0) == (", 0 failed" in total)


def test_parts_side_by_side_keep_their_output_apart(tmp_path):
    parts = {"a": "2 passed, 0 failed", "b": "3 passed, 1 failed", "c": "4 passed, 0 failed"}
    for name, closing_line in parts.items():
        write_part(tmp_path / name, f"echo {name}; sleep 0.1; echo {name} >&2; echo {closing_line}")
    done = run_parts(*(tmp_path / name for name in parts))
    for name, closing_line in parts.items():
        assert f"== {tmp_path / name}\n{name}\n{name}\n{closing_line}\n" in done.stdout
    assert (done.returncode, done.stdout.splitlines()[-1]) == (1, "9 passed, 1 failed")


def test_the_schedule_leaves_out_no_part():
    parts = [str(run.parent.relative_to(ROOT)) for run in ROOT.glob("test/*/run")]
    assert {job.part for job in jobs_for([*parts, "test/new"])} == {*parts, "test/new"}
    assert {job.part for job in jobs_for(["test/kernel"])} == {"test/kernel"}


@pytest.mark.parametrize(
    ("fault", "check"),
    [
        ("int *Nothing = 0;", "modernize-use-nullptr"),
        ("namespace n { class C; }\nusing n::C;", "misc-unused-using-decls"),
    ],
)
def test_clang_tidy_sees_every_file_of_a_batch(fault, check, tmp_path):
    tidy = runpy.run_path(ROOT / "test/tidy/run")
    (first,) = tidy["units"](["verifier/isa/RegisterFile.cpp"])
    (source := tmp_path / "Second.cpp").write_text(fault)
    done = tidy["run_as_one"]([first, dataclasses.replace(first, source=source)])
    assert done.returncode
    assert check in done.stdout


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("", "usage:"),
        ("biuld", "usage:"),
        ("build now", "takes no arguments"),
        ("test lnit", "no part 'lnit'"),
        ("soak soundnes", "no part 'soundnes'"),
        ("test -- --fix", "exactly one part"),
    ],
)
def test_wrong_call(arguments, message):
    done = subprocess.run([ROOT / "dev", *arguments.split()], capture_output=True, text=True)
    assert done.returncode == 2
    assert message in done.stderr
