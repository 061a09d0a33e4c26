"""What DRAM holds of protected programs' text, and of the same programs' without protection."""

import functools
import itertools
import random

import pytest
from machine import wait_until
from pager import Program, random_numbers, text_needles, text_of

PROTECTED = "onsocctl run -- "
WORDS = 60


def words(seed):
    return list(itertools.islice(random_numbers(seed), WORDS))


class Dash:
    """Its texts are numbers with colons between them. It answers with a sum over their digits."""

    name = command = "dash"

    def make(self, seed):
        step = "x=$(((x * 1103515245 + 12345) % 4294967296))"
        return f"x={seed} i=0; while [ $((i += 1)) -le {WORDS} ]; do {step}; t=$t$x:; done"

    question = "s=0 IFS=:; for x in $t; do s=$(((s * 31 + x) % 1000003)); done; echo $s"

    def text(self, seed):
        return "".join(f"{word}:" for word in words(seed)).encode()

    def expected(self, seeds):
        numbers = (word for seed in seeds for word in words(seed))
        return str(functools.reduce(lambda total, x: (total * 31 + x) % 1000003, numbers, 0))


class Sqlite:
    """Its texts are rows of a table in memory, which it takes apart again to answer."""

    name, command = "sqlite3", "sqlite3 :memory:"

    def make(self, seed):
        step = "(x * 1103515245 + 12345) % 4294967296"
        return (
            "CREATE TABLE IF NOT EXISTS t(text);"
            f"WITH RECURSIVE r(i, x) AS (VALUES (0, {seed}) UNION ALL"
            f" SELECT i + 1, {step} FROM r WHERE i < {WORDS})"
            " INSERT INTO t SELECT '[' || group_concat(x) || ']' FROM r WHERE i;"
        )

    question = "SELECT sum(value % 1009 * (key + 1)) FROM t, json_each(t.text);"

    def text(self, seed):
        return ",".join(map(str, words(seed))).encode()

    def expected(self, seeds):
        return str(sum(x % 1009 * i for seed in seeds for i, x in enumerate(words(seed), 1)))


class Holder(Program):
    """A program that computes texts from seeds, so that they never pass through a pipe."""

    def __init__(self, machine, kind, prefix):
        super().__init__(machine, kind.name, prefix + kind.command)
        self.kind, self.seeds = kind, []

    def add_text(self):
        self.seeds.append(random.getrandbits(31))
        self.tell(f"{self.kind.make(self.seeds[-1])}\n{self.kind.question}")

    def check_answer(self):
        assert self.answer() == self.kind.expected(self.seeds), self.seeds

    def needles(self):
        texts = map(self.kind.text, self.seeds)
        return {piece: self.name for text in texts for piece in text_needles(self.name, text)}


def start(machine, prefix):
    holders = [Holder(machine, kind(), prefix) for kind in (Dash, Sqlite)]
    for holder in holders:
        holder.add_text()
    for holder in holders:
        holder.check_answer()
    return holders


@pytest.mark.only("x86_64", "sram")
def test_sqlite3_and_dash(pager, dumps, report):
    def found(holders):
        needles = {piece: name for holder in holders for piece, name in holder.needles().items()}
        # Only a thread that runs while locked may have text in its saved registers.
        running = holders if pager.board.sram else []
        return dumps.search(needles, {holder.name: holder.saved_registers() for holder in running})

    holders = start(pager, PROTECTED)
    assert found(holders) == {"dash", "sqlite3"}
    pager.run("onsocctl lock")
    assert found(holders) == set()

    # They make more text while locked; the first dump is taken as they do.
    for holder in holders:
        holder.add_text()
    if pager.board.sram:
        assert found(holders) == set()
        for holder in holders:
            holder.check_answer()
        assert pager.status()["pager"]["frames"]["free"] < 40
        assert found(holders) == set()
        pager.run("onsocctl unlock")
    else:
        wait_until(lambda: pager.counter("waiting_faults") == len(holders))
        assert found(holders) == set()
        pager.run("onsocctl unlock")
        for holder in holders:
            holder.check_answer()
    for holder in holders:
        assert holder.ask(holder.kind.question) == holder.kind.expected(holder.seeds)
        holder.kill()
    report(*sorted(set(dumps.in_registers)) or ["no text in saved registers"])

    controls = start(pager, "")
    pager.run("onsocctl lock")
    assert found(controls) == {"dash", "sqlite3"}
    for control in controls:
        control.kill()


def every_kind(machine, prefix):
    seed = random.getrandbits(31)
    program = Program(machine, "ordinary", f"{prefix}ordinary {seed}")
    kinds = program.answer().split()
    assert {"heap", "stack", "data", "bss", "tls", "thread-tls", "dlopen", "child"} < set(kinds)
    needles = {}
    for number, kind in enumerate(kinds, seed):
        needles |= text_needles(kind, text_of(number, 64))
    return program, needles


def finish(program):
    assert program.ask("check") == "ok"
    assert program.ask("quit") == "joined"
    program.kill()


@pytest.mark.only("x86_64", "sram", "secure")
@pytest.mark.everywhere
def test_every_kind_of_private_memory(pager, dumps):
    # As a real machine has it.
    pager.run("echo 2 >/proc/sys/kernel/randomize_va_space")
    program, needles = every_kind(pager, PROTECTED)
    pager.run("echo 0 >/proc/sys/kernel/randomize_va_space")
    assert pager.run("onsocctl lock") == ""
    assert dumps.search(needles, {}) == set()
    pager.run("onsocctl unlock")
    finish(program)

    # Whether freed pages are still to be found is up to the kernel's allocator.
    control, needles = every_kind(pager, "")
    freed = {"discarded", "child", "unmapped"}
    assert dumps.search(needles, {}) | freed == set(needles.values())
    finish(control)


@pytest.mark.only("aarch64-sram", "arm-registers")
def test_always_needs_no_lock(pager, dumps):
    program, needles = every_kind(pager, "onsocctl run --always --frames 24 -- ")
    assert dumps.search(needles, {}) == set()
    status = pager.status()
    assert not status["pager"]["locked"]
    assert 16 < status["pager"]["frames"]["total"] - status["pager"]["frames"]["free"] <= 24
    finish(program)
