"""/dev/onsoc and its library. protected.c has the checks."""

import re

import pytest


@pytest.mark.only("x86_64", "sram", "aarch64-registers", "secure")
@pytest.mark.everywhere
def test_it_is_private_memory(pager):
    assert pager.run("protected semantics; protected isolation") == "ok\nok"
    assert pager.run("poke nobody protected errors; protected forks") == "ok\nok"
    assert "tampered" not in pager.take_clean_log()


@pytest.mark.only("x86_64", "sram", "aarch64-registers")
def test_advice_works_as_in_linux(pager):
    linux = pager.run("advice")
    assert linux.endswith(", 0 stray bytes")
    assert pager.run("onsocctl run advice") == linux
    if pager.board.name == "aarch64":
        assert linux.startswith("droppable")
        assert pager.run("onsocctl lock; onsocctl run advice") == linux
    assert "tampered" not in pager.take_clean_log()


@pytest.mark.only("sram", "aarch64-registers")
def test_likewise_in_a_small_window(bare_pager):
    bare_pager.load("frames=12")
    assert bare_pager.run("onsocctl lock; protected semantics; protected isolation") == "ok\nok"
    assert bare_pager.run("protected pins") == "ok"


@pytest.mark.only("aarch64-sram")
def test_one_user_cannot_take_every_mapping(pager):
    assert pager.run("protected shares") == "ok"
    assert "user 1000 has reached their share" in pager.take_clean_log()


@pytest.mark.only("x86_64", "aarch64-registers")
def test_running_out(pager):
    assert pager.run("protected exhaustion") == "ok"
    log = pager.take_log()
    assert log.count("Out of memory: Killed process") == 1
    assert not re.search("WARNING|BUG", log), log


@pytest.mark.only("x86_64", "aarch64-registers")
def test_status_says_what_the_machine_can_do(pager):
    status, text = pager.status(), pager.run("onsocctl status")
    gaps = {gap["name"] for gap in status["unprotected"]}
    summary = status["pager"]["while_locked"], status["pager"]["integrity"], "replay" in gaps
    if pager.board.sram:
        assert summary == ("run", "tree", False)
        assert status["pager"]["frames"] == {"total": 63, "free": 63, "pinned": 0, "fewest": 2}
    else:
        assert summary == ("wait", "tags", True)
        assert "wait until unlock" in text
        assert "replay of a page is not detected" in text
    assert "CAP_SYS_ADMIN" in pager.refused("poke nobody onsocctl lock")
    for command, locked in ("lock", True), ("lock", True), ("unlock", False):
        pager.run(f"onsocctl {command}")
        assert pager.status()["pager"]["locked"] == locked


@pytest.mark.only("aarch64-sram")
def test_the_manuals_example(pager):
    assert pager.run("poke nobody pager-example") == "a secret"
