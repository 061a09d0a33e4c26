"""onsoc-lockd with the real module, and a mock logind on a bus of its own."""

import pytest
from machine import wait_until
from pager import Program

pytestmark = pytest.mark.only("x86_64")
ON_BUS = "env DBUS_SYSTEM_BUS_ADDRESS=unix:path=/tmp/bus"
ALICE, BOB = "new 1 1000 user seat0, activate 1", "new 2 1001 user seat0, activate 2"
GREETER = "new 0 100 greeter seat0, activate 0"


class Desktop:
    def __init__(self, machine):
        self.machine = machine
        machine.run("""
            dbus-daemon --config-file=/etc/bus.conf --nofork >/tmp/bus.log 2>&1 &
            until [ -e /tmp/bus ]; do kill -0 $! || exit; sleep 0.1; done""")
        self.logind = Program(machine, "logind", f"{ON_BUS} mock-logind")
        self.tell("nowait")
        self.start()

    def start(self):
        self.machine.run(f"{ON_BUS} onsoc-lockd >>/tmp/lockd.log 2>&1 &")

    def stop(self):
        self.machine.run("while killall -q onsoc-lockd; do sleep 0.1; done")

    def tell(self, commands):
        assert self.logind.ask(commands) == "done"

    def is_locked(self):
        return self.machine.status()["pager"]["locked"]

    def goes(self, *steps):
        """Each step is what logind says, and whether memory is then locked."""
        for commands, locked in steps:
            self.tell(commands)
            assert self.is_locked() == locked, (commands, self.log())

    def log(self):
        return self.machine.run("cat /tmp/lockd.log")


@pytest.fixture
def desktop(pager):
    yield Desktop(pager)
    pager.run("while killall -q -9 onsoc-lockd mock-logind dbus-daemon; do sleep 0.1; done")


def test_memory_follows_the_screen(desktop, pager):
    desktop.goes((GREETER, False), (ALICE, False))
    shell = Program(pager, "dash", "onsocctl run dash")
    assert shell.ask("x=42; echo $x") == "42"
    desktop.goes(("hint 1 1", True))
    assert pager.counter("plaintext_bytes") == 0
    desktop.goes(("hint 1 0", False))
    assert shell.ask("echo $x") == "42"

    desktop.goes(
        # A locker that gives no hint.
        ("Lock 1", True),
        ("address-Unlock 1", True),
        ("Unlock 1", False),
        ("Lock 1, hint 1 1, hint 1 0", False),
        # The way out when the locker itself waits.
        ("hint 1 1, Unlock 1", False),
        ("hint 1 0, activate 0", True),
        ("new 3 1000 user -", True),
        ("activate 1", False),
        # Logging out freezes nothing, and a locked session that ends unlocks nothing.
        ("close 1, activate 0", False),
        (f"remove 1, {BOB}, hint 2 1", True),
        ("remove 2, activate 0", True),
        (ALICE, False),
    )


@pytest.mark.only("x86_64", "aarch64-sram")
@pytest.mark.soak
def test_several_users_and_seats(desktop, pager):
    # With SRAM, a lock stops nobody.
    can_stay_locked = bool(pager.board.sram)
    desktop.goes(
        (f"{ALICE}, hint 1 1", True),
        ("new 3 1000 user seat0, activate 3", False),
        ("remove 3, new 2 1001 user seat1, activate 2", can_stay_locked),
        ("hint 2 1", True),
        ("activate 1, hint 1 0", can_stay_locked),
        ("hint 2 0", False),
    )


@pytest.mark.soak
def test_sleep_and_a_lock_by_hand(desktop, pager):
    desktop.goes((ALICE, False))
    pager.run("onsocctl lock")
    desktop.goes(("new 3 1000 user -", True), ("sleep 1", True), ("sleep 0", False))
    desktop.goes(("sleep 1, hint 1 1, sleep 0", True))

    pager.destroy_master_key()
    desktop.goes(("hint 1 0", True))
    pager.run("onsocctl resume")
    wait_until(lambda: not desktop.is_locked())


@pytest.mark.soak
def test_failures_end_locked(desktop, pager):
    desktop.goes((ALICE, False))
    desktop.tell("leave, nowait")
    wait_until(desktop.is_locked)
    desktop.goes(("return", False), ("hint 1 1", True), ("leave, return", True))

    desktop.goes(("Unlock 1, Lock 1", True))
    desktop.stop()
    desktop.start()
    desktop.goes(("", True), ("Unlock 1", False))

    pager.unload()
    desktop.tell("hint 1 1")
    assert "not loaded" in desktop.log()
    pager.load()
    wait_until(desktop.is_locked)

    desktop.goes(("hint 1 0", False))
    pager.run("killall dbus-daemon")
    wait_until(desktop.is_locked)


@pytest.mark.soak
def test_a_protected_display_server_is_not_left_waiting(desktop, pager):
    keyboard, screen = "3</dev/input/event99", "4</dev/dri/card99"
    pager.run("mkdir -p /dev/input /dev/dri; touch /dev/input/event99 /dev/dri/card99")
    Program(pager, "unprotected", f"sleep 1d {keyboard} {screen}")
    game = Program(pager, "game", f"onsocctl run dash {keyboard}")
    assert game.ask("echo ready") == "ready"
    desktop.goes((f"{ALICE}, hint 1 1", True), ("hint 1 0", False))

    assert game.ask(f"exec {screen}; echo ready") == "ready"
    desktop.goes(("hint 1 1", False))
    assert "NOT locked" in desktop.log()
    pager.run("onsocctl lock")
    desktop.goes(("sleep 0", False))
    assert game.ask("echo alive") == "alive"
