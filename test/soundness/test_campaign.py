"""A minute of the soundness campaign, and controls which show that it can fail."""

import re
import shlex
import subprocess
from random import Random

import pytest

from soak.soundness.c_code import grammar
from soak.soundness.c_code.source import StockC
from soak.soundness.choices import Choices, operations
from soak.soundness.machine_code import calls, memory, registers
from soak.soundness.machine_code.source import MachineCode
from soak.soundness.summary import Summary
from soak.soundness.trial import Case, Outcome
from tools.execution.machines import MACHINES
from tools.paths import BUILD, ONSOC_VERIFY, ROOT


def campaign(work, *arguments):
    command = [ROOT / "soak/soundness/run", "--jobs=1", f"--work={work}", *arguments]
    return subprocess.run(command, capture_output=True, text=True)


def totals(done):
    return [int(each) for each in re.search(r"^all (.*)", done.stdout, re.MULTILINE)[1].split()]


def faulty_verifier(folder, script):
    (path := folder / "verifier").write_text(f"#!/bin/sh\n{script}\n")
    path.chmod(0o755)
    return f"--verifier={path}"


def changing(pattern, verdict):
    """The script for a verifier that gives another verdict."""
    change = f's/"verdict": *"({pattern})"/"verdict": "{verdict}"/g'
    return f'{shlex.quote(str(ONSOC_VERIFY))} "$@" | sed -E {shlex.quote(change)}'


def test_short_form():
    done = campaign(BUILD / "test/soundness", "--programs=12000", "--seed=1", "--minimise=12")
    assert done.returncode == 0, done.stdout + done.stderr
    assert totals(done)[0] >= 12000
    assert len(re.findall(r"^\S+, \S+ +[1-9]", done.stdout, re.MULTILINE)) == 3 * 6 + 2


@pytest.mark.parametrize(
    ("source", "machine"),
    [
        ("machine-code", "thumb"),
        ("C", "x86_64"),
        ("mutants", "aarch64"),
        ("sealed", "x86_64"),
        ("sealed", "aarch64"),
    ],
)
def test_a_false_proof_is_found_and_can_be_repeated(source, machine, tmp_path):
    liar = faulty_verifier(tmp_path, changing("leaks|unknown", "proved"))
    chosen = ["--sources", source, "--machines", machine]
    done = campaign(tmp_path, liar, "--programs=20", "--minimise=1", *chosen)
    programs, proved, _, _, leaking, false_proofs = totals(done)
    assert done.returncode == 1
    assert programs == proved > leaking == false_proofs > 0

    (saved,) = tmp_path.glob("*/false1")
    again = campaign(tmp_path, liar, f"--repeat={saved}")
    assert (again.returncode, "FALSE PROOF of the object" in again.stdout) == (1, True)
    assert campaign(tmp_path, f"--repeat={saved}").returncode == 0


def test_minimising_leaves_only_what_matters(tmp_path):
    liar = faulty_verifier(tmp_path, changing("leaks|unknown", "proved"))
    done = campaign(tmp_path, liar, "--programs=20", "--sources=machine-code", "--machines=arm")
    assert "store: plain code" in done.stdout


@pytest.mark.parametrize(
    ("arguments", "programs", "form"),
    [("*.elf*", 30, "linked file"), ("*--allow*", 300, "object with stores allowed")],
)
def test_a_false_proof_of_only_one_form_is_found(arguments, programs, form, tmp_path):
    lie, truth = changing("leaks", "proved"), changing("proved", "unknown")
    liar = faulty_verifier(tmp_path, f'case "$*" in {arguments}) {lie} ;; *) {truth} ;; esac')
    chosen = ["--sources=machine-code", "--machines=arm", "--seed=3"]
    done = campaign(tmp_path, liar, f"--programs={programs}", "--minimise=1", *chosen)
    assert (done.returncode, f"arm; {form})" in done.stdout) == (1, True)
    assert list(tmp_path.glob("*/batch-*/falsely-proved"))


@pytest.mark.parametrize(
    ("script", "programs", "message"),
    [
        (changing("proved", "unknown"), 1000, "'proved' is under 20%"),
        ("exit 2", 1, "the verifier ended with 2"),
        ("""echo '{"functions": []}'""", 1, "is incomplete"),
    ],
)
def test_a_useless_verifier_does_not_pass(script, programs, message, tmp_path):
    chosen = [f"--programs={programs}", "--sources=machine-code", "--machines=x86_64"]
    done = campaign(tmp_path, faulty_verifier(tmp_path, script), *chosen)
    assert (done.returncode, message in done.stdout) == (1, True)


@pytest.mark.parametrize(
    ("argument", "message"),
    [
        ("--programs=0", "at least 1"),
        ("--verifier=/no/such/file", "is not a program"),
        ("--repeat=/no/such/folder", "is not a saved program"),
    ],
)
def test_wrong_call(argument, message, tmp_path):
    done = campaign(tmp_path, argument)
    assert (done.returncode, message in done.stderr) == (2, True)


def test_a_repeat_is_not_counted():
    summary, case = Summary(), Case(MachineCode(MACHINES["arm"], ()), {}, 0)
    for digest in b"a", b"b", b"a":
        summary.add(Outcome(case, digest, "proved", {}, (), None), linked_too=False)
    assert (summary.total["programs"], summary.total["proved"]) == (2, 2)


def later_options(*tables):
    return {getattr(each, "__name__", each) for table in tables for each in list(table)[1:]}


@pytest.mark.parametrize(
    ("kind", "wanted"),
    [
        (
            MachineCode,
            (registers.DETOURS, calls.CALLS, calls.CARRIERS, memory.STORES, memory.LOADS),
        ),
        (StockC, (grammar.STEPS, grammar.PLACES, grammar.STORES, grammar.LOADS, grammar.CONTEXTS)),
    ],
)
def test_every_operation_is_drawn_and_replays(kind, wanted):
    source, rng, drawn = kind(MACHINES["x86_64"], ()), Random(1), set()
    for _ in range(2000):
        program = source.generate(choices := Choices(rng), 0)
        assert source.generate(Choices(choices.made), 0) == program
        drawn |= operations(choices.made)
    assert later_options(*wanted) <= drawn
