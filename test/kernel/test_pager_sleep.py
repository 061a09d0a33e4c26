"""Protected memory when the machine sleeps, or its master key is lost."""

import pytest
from machine import wait_until
from pager import Program

SRAM_SURVIVES = "echo 1 >/sys/module/onsoc/parameters/sram_survives_suspend"


def suspend(state):
    """It goes as far as suspending the devices."""
    return f"""
        echo 0 >/sys/module/suspend/parameters/pm_test_delay; echo devices >/sys/power/pm_test
        echo {state} >/sys/power/state; status=$?; echo none >/sys/power/pm_test; exit $status"""


def start_shell(machine, prefix=""):
    program = Program(machine, "dash", f"{prefix} onsocctl run dash")
    assert program.ask("trap : USR1; x=42; echo $x") == "42"
    return program


def await_reopening(machine):
    def done():
        counters = machine.status()["counters"]
        return counters["plaintext_bytes"] == counters["protected_bytes"]

    wait_until(done)


@pytest.fixture
def shell(pager):
    return start_shell(pager)


@pytest.mark.only("x86_64", "aarch64-registers")
def test_suspend_to_idle_locks(pager, shell):
    if pager.board.sram:
        pager.refused(suspend("freeze"))
        assert "sram_survives_suspend is not set" in pager.take_clean_log()
        assert not pager.status()["pager"]["locked"]
        pager.run(SRAM_SURVIVES)
    pager.run(suspend("freeze"))
    status = pager.status()
    assert status["pager"]["locked"]
    assert status["counters"]["plaintext_bytes"] == 0

    # Without SRAM the shell now waits in a fault, and must not keep the machine awake.
    pager.run(f"kill -USR1 {shell.pid}")
    wait_until(lambda: pager.board.sram or pager.counter("waiting_faults"))
    pager.run(suspend("freeze"))
    pager.run("onsocctl unlock")
    assert shell.ask("echo $x") == "42"


@pytest.mark.only("aarch64-registers")
def test_arm_may_not_idle_with_the_only_key_in_registers(machine):
    shell = start_shell(machine)
    machine.refused(suspend("freeze"))
    assert "protected memory exists: the master key is in debug" in machine.take_clean_log()
    assert shell.ask("echo $x") == "42"
    shell.kill()


@pytest.mark.only("x86_64", "aarch64-registers")
def test_sleep_with_nothing_protected_changes_nothing(pager):
    pager.run(suspend("freeze"))
    assert not pager.status()["pager"]["locked"]
    pager.run("onsocctl lock")
    pager.run(suspend("freeze"))
    assert pager.status()["pager"]["locked"]


@pytest.mark.only("aarch64-registers")
def test_frames_are_zeroed_after_a_sleep_that_may_have_cut_their_power(bare_pager):
    bare_pager.load("frames=4")
    # This makes the pager's key, since making it later would wipe the frames too.
    bare_pager.run("onsocctl lock; protected isolation")
    # The first page has the master key and the roots, and the frames follow.
    bare_pager.tamper("fill_sram", value=f"{bare_pager.board.sram + 4096} {4 * 4096} 85")
    bare_pager.run(suspend("freeze"))
    assert bare_pager.run("onsocctl run dash -c 'echo $((6 * 7))'") == "42"


@pytest.mark.only("x86_64")
def test_a_sleep_that_would_lose_the_key_is_refused(pager, shell):
    pager.run("echo deep >/sys/power/mem_sleep")
    pager.refused(suspend("mem"))
    assert "protected memory exists: the master key is in debug" in pager.take_clean_log()
    pager.refused(suspend("disk"))
    assert "no on-chip memory survives hibernation" in pager.take_clean_log()
    assert shell.ask("echo $x") == "42"
    shell.kill()
    pager.run(suspend("mem"))


@pytest.mark.only("x86_64", "aarch64")
def test_programs_wait_while_the_master_key_is_sealed(pager, shell):
    pager.run("seal_step prepare && seal_step seal && onsocctl lock && onsocctl unlock")
    shell.tell("echo $x")
    late = Program(pager, "late", "onsocctl run dash -c 'echo started'")
    wait_until(lambda: pager.counter("waiting_faults"))
    assert pager.counter("plaintext_bytes") == 0
    pager.run("seal_step unseal")
    assert shell.answer() == "42"
    # Without SRAM, it may first have said that it waits.
    wait_until(lambda: late.answer() == "started")

    # The passphrase does not undo the screen's lock.
    pager.run("onsocctl lock && seal_step seal && seal_step unseal")
    assert pager.status()["pager"]["locked"]
    pager.run("onsocctl unlock && seal_step fork")
    assert shell.ask("echo $x") == "42"


@pytest.mark.only("x86_64", "aarch64-registers")
def test_programs_carry_on_after_a_sleep_that_seals_the_key(machine):
    shell = start_shell(machine)
    machine.run("echo deep 2>&- >/sys/power/mem_sleep; seal_step prepare && seal_step arm")
    machine.run(suspend("mem"))
    assert (machine.cpus_with_key(), machine.counter("plaintext_bytes")) == (0, 0)
    shell.tell("echo $x")
    wait_until(lambda: machine.counter("waiting_faults"))
    machine.run("seal_step unseal")
    assert shell.answer() == "42"
    shell.kill()


@pytest.mark.only("x86_64")
def test_a_sealed_copy_saves_locked_pages_from_a_lost_key(pager, shell):
    pager.run("seal_step prepare && onsocctl lock")
    pager.destroy_master_key()
    pager.run("onsocctl unlock")
    shell.tell("echo $x")
    wait_until(lambda: pager.counter("waiting_faults"))
    pager.run("seal_step unseal")
    assert shell.answer() == "42"


@pytest.mark.only("x86_64")
def test_a_waiting_program_can_be_killed(pager, shell):
    pager.run("onsocctl lock")
    shell.tell("echo $x")
    wait_until(lambda: pager.counter("waiting_faults"))
    shell.kill()
    assert pager.counter("processes") == 0


@pytest.mark.only("x86_64", "aarch64")
def test_a_lost_master_key_costs_only_what_is_locked(pager, shell):
    pager.run("onsocctl lock; onsocctl unlock")
    await_reopening(pager)
    pager.destroy_master_key()
    assert "master key is lost" in pager.refused("onsocctl lock")
    assert not pager.status()["pager"]["locked"]
    pager.run("onsocctl resume; onsocctl lock; onsocctl unlock")
    assert shell.ask("echo $x") == "42"

    pager.run("onsocctl lock")
    pager.destroy_master_key()
    pager.run("onsocctl resume; onsocctl unlock")
    shell.tell("echo $x")
    wait_until(lambda: pager.counter("processes") == 0)
    assert "needs a lost master key" in pager.take_clean_log()


@pytest.mark.only("aarch64-registers")
def test_a_cpu_without_the_key_pages_through_another(bare_pager):
    bare_pager.store = "registers"
    bare_pager.load()
    bare_pager.tamper("flip", cpu=0)
    shell = start_shell(bare_pager, "taskset 1")
    bare_pager.run("taskset 1 onsocctl lock && onsocctl unlock")
    assert shell.ask("echo $(echo $x)") == "42"
    assert bare_pager.counter("pages_opened") > 0
