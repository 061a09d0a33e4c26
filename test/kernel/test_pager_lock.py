"""The status of `onsocctl lock` says whether protected programs have anything in the clear."""

import random

import pytest
from pager import Program, text_needles, text_of

STRAY_KINDS = ["shared", "memfd", "sysv", "jit", "made-read-only", "made-writable"]


def hold(pager, kind):
    seed = random.getrandbits(31)
    program = Program(pager, kind, f"onsocctl run stray {kind} {seed}")
    assert program.answer() == "ready"
    return text_needles(kind, text_of(seed, 64))


@pytest.mark.only("x86_64", "aarch64-registers")
def test_status_3_means_that_dram_holds_text(pager, dumps):
    needles = hold(pager, "private")
    # A file's pages are the page cache's, and are not counted.
    hold(pager, "shared-file")
    assert pager.guest.attempt("onsocctl lock") == (0, "")
    assert dumps.search(needles, {}) == set()

    pager.run("onsocctl unlock")
    for count, kind in enumerate(STRAY_KINDS, 1):
        needles |= hold(pager, kind)
        assert pager.counter("stray_bytes") == 4096 * count, kind
    # Parked programs cannot use their shared memory, so that can be encrypted.
    left = set(STRAY_KINDS) - (set() if pager.board.sram else {"shared", "memfd"})
    status, output = pager.guest.attempt("onsocctl lock")
    assert (status, f"{4 * len(left)} KiB in the clear" in output) == (3, True), output
    assert pager.status()["pager"]["locked"]
    assert dumps.search(needles, {}) == left


def lock_repeatedly(pager):
    pager.run("for _ in $(seq 25); do onsocctl lock && onsocctl unlock || exit; done")


@pytest.mark.only("x86_64", "aarch64-sram")
def test_programs_that_are_starting_leave_nothing(pager):
    pager.run("""
        (until [ -e /tmp/stop ]; do onsocctl run sqlite3 :memory: 'SELECT 6 * 7'; done
         touch /tmp/stopped) >/tmp/answers 2>/tmp/log &
        until [ -s /tmp/answers ]; do sleep 0.1; done""")
    try:
        lock_repeatedly(pager)
    finally:
        pager.run("onsocctl unlock; touch /tmp/stop; until [ -e /tmp/stopped ]; do sleep 0.1; done")
    assert pager.run("sort -u /tmp/answers") == "42"


@pytest.mark.only("x86_64")
def test_a_program_that_is_loading_a_library_leaves_nothing(pager):
    program = Program(pager, "dlopen", "onsocctl run stray dlopen")
    assert program.answer() == "ready"
    lock_repeatedly(pager)
    assert pager.counter("processes") == 1
