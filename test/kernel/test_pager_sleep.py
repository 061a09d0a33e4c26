"""Protected memory when the machine sleeps, or its master key is lost."""

import pytest
from machine import wait_until
from pager import Program

SUSPEND = "echo devices >/sys/power/pm_test; echo {} >/sys/power/state"


@pytest.fixture
def shell(pager):
    program = Program(pager, "dash", "onsocctl run dash")
    assert program.ask("trap : USR1; x=42; echo $x") == "42"
    yield program
    pager.run("echo none >/sys/power/pm_test")


@pytest.mark.only("x86_64", "checked")
def test_suspend_to_idle_locks(pager, shell):
    pager.run("echo 0 >/sys/module/suspend/parameters/pm_test_delay")
    pager.run(SUSPEND.format("freeze"))
    status = pager.status()
    assert status["pager"]["locked"]
    assert status["counters"]["plaintext_bytes"] == 0

    # Without SRAM the shell now waits in a fault, and must not keep the machine awake.
    pager.run(f"kill -USR1 {shell.pid}")
    wait_until(lambda: pager.board.sram or pager.counter("waiting_faults"))
    pager.run(SUSPEND.format("freeze") + " && onsocctl unlock")
    assert shell.ask("echo $x") == "42"


@pytest.mark.only("x86_64")
def test_a_sleep_that_would_lose_the_key_is_refused(pager, shell):
    pager.run("echo deep >/sys/power/mem_sleep")
    pager.refused(SUSPEND.format("mem"))
    assert "protected memory exists: the master key is in debug" in pager.take_clean_log()
    pager.refused(SUSPEND.format("disk"))
    assert "no on-chip memory survives hibernation" in pager.take_clean_log()
    assert shell.ask("echo $x") == "42"
    shell.kill()
    pager.run("echo 0 >/sys/module/suspend/parameters/pm_test_delay;" + SUSPEND.format("mem"))


@pytest.mark.only("x86_64")
def test_a_waiting_program_can_be_killed(pager, shell):
    pager.run("onsocctl lock")
    shell.tell("echo $x")
    wait_until(lambda: pager.counter("waiting_faults"))
    shell.kill()
    assert pager.counter("processes") == 0


@pytest.mark.only("x86_64", "aarch64", "checked")
def test_a_lost_master_key_costs_only_sealed_pages(pager, shell):
    pager.run("onsocctl lock; onsocctl unlock")
    sealed, plain = shell, Program(pager, "plain", "onsocctl run dash")
    assert plain.ask("x=7; echo $x") == "7"
    pager.destroy_master_key()
    assert "master key is lost" in pager.refused("onsocctl lock")
    assert not pager.status()["pager"]["locked"]

    pager.run("onsocctl resume; onsocctl lock; onsocctl unlock")
    assert plain.ask("echo $x") == "7"
    sealed.tell("echo $x")
    wait_until(lambda: pager.counter("processes") == 1)
    assert "needs a lost master key" in pager.take_clean_log()


@pytest.mark.only("checked")
def test_a_cpu_without_the_key_pages_through_another(bare_pager):
    bare_pager.store = "registers"
    bare_pager.load()
    bare_pager.tamper("flip", cpu=0)
    shell = Program(bare_pager, "dash", "taskset 1 onsocctl run dash")
    assert shell.ask("x=42; echo $x") == "42"
    bare_pager.run("taskset 1 onsocctl lock && onsocctl unlock")
    assert shell.ask("echo $(echo $x)") == "42"
    assert bare_pager.counter("pages_opened") > 0
