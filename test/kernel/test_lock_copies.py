"""What `lock` does with the kernel's copies: registers, pipes, sockets, shared memory and files."""

import random

import pytest
from machine import wait_until
from pager import Program, text_needles, text_of

PROTECTED = "onsocctl run "
SIZE = 32


class Keeper(Program):
    def __init__(self, machine, prefix, kind, path="", seed=None):
        self.seed = seed or random.getrandbits(31)
        name = kind if prefix else f"ordinary-{kind}"
        super().__init__(machine, name, f"{prefix}keeper {kind} {self.seed} {path}")
        self.needles = text_needles(name, text_of(self.seed, SIZE))
        assert self.answer() == "ready"
        wait_until(lambda: machine.run(f"cut -d' ' -f3 /proc/{self.pid}/stat") == "S")

    def finish(self):
        assert self.ask("") == "ok", self.name
        self.kill()


def found(dumps, keepers):
    return dumps.search({text: name for each in keepers for text, name in each.needles.items()}, {})


def names(keepers):
    return {keeper.name for keeper in keepers}


def unprotected(machine):
    return {entry["name"] for entry in machine.status()["unprotected"]}


@pytest.mark.only("x86_64", "aarch64-registers", "arm-sram", "secure")
@pytest.mark.everywhere
def test_registers_and_buffers(pager, dumps):
    kinds = ["vectors", "signal", "pipe", "drained"]
    kinds += ["general"] * (pager.board.name != "arm")
    kinds += ["socket", "shared", "memfd"] * (not pager.board.sram)
    keepers = [Keeper(pager, PROTECTED, kind) for kind in kinds]
    assert found(dumps, keepers) == names(keepers)

    assert pager.guest.attempt("onsocctl lock") == (0, "")
    assert found(dumps, keepers) == set()
    counters = pager.status()["counters"]
    threads = counters["sealed_threads"], counters["clear_threads"], counters["clear_buffers"]
    assert threads == (len(keepers), 0, 0)
    pager.run("onsocctl lock; onsocctl unlock; onsocctl lock")
    assert found(dumps, keepers) == set()

    # With frames they go on while locked.
    if not pager.board.sram:
        pager.run("onsocctl unlock")
    for keeper in keepers:
        keeper.finish()
    pager.run("onsocctl unlock")


@pytest.mark.only("x86_64", "aarch64-registers")
def test_any_process_can_read_a_locked_pipe(pager, dumps):
    pager.run("mkfifo /tmp/fifo")
    keeper = Keeper(pager, PROTECTED, "fifo", "/tmp/fifo")
    control = Keeper(pager, "", "pipe")
    pager.run("onsocctl lock")
    assert found(dumps, [keeper, control]) == {control.name}
    text = pager.run(f"dd if=/tmp/fifo bs={SIZE} count=1 2>&- | xxd -p -c {SIZE}")
    assert bytes.fromhex(text) == text_of(keeper.seed, SIZE)
    pager.run("onsocctl unlock")
    keeper.finish()
    control.finish()


@pytest.mark.only("x86_64")
def test_status_names_what_is_out_of_reach(pager, dumps):
    stopped, shared = Keeper(pager, PROTECTED, "vectors"), Keeper(pager, PROTECTED, "memfd")
    sharer = pager.run(f"sleep 1d 3</proc/{shared.pid}/fd/3 >&- 2>&- & echo $!")
    wait_until(lambda: pager.guest.attempt(f"[ -e /proc/{sharer}/fd/3 ]")[0] == 0)
    pager.run(f"kill -STOP {stopped.pid}")
    wait_until(lambda: pager.run(f"cut -d' ' -f3 /proc/{stopped.pid}/stat") == "T")
    assert pager.guest.attempt("onsocctl lock")[0] == 3
    assert found(dumps, [stopped, shared]) == {"vectors", "memfd"}
    assert {"threads", "stray-memory"} <= unprotected(pager)

    pager.run(f"kill -CONT {stopped.pid}; kill {sharer}; onsocctl unlock")
    wait_until(lambda: pager.guest.attempt(f"[ -e /proc/{sharer} ]")[0])
    pager.run("onsocctl lock")
    assert found(dumps, [stopped, shared]) == set()
    assert not {"threads", "stray-memory"} & unprotected(pager)
    pager.run("onsocctl unlock")
    stopped.finish()
    shared.finish()


@pytest.mark.only("x86_64")
def test_programs_can_be_killed_while_locked(pager):
    keepers = [Keeper(pager, PROTECTED, kind) for kind in ("pipe", "socket", "shared")]
    pager.run("onsocctl lock")
    for keeper in keepers:
        keeper.kill()
    assert pager.counter("processes") == 0


@pytest.mark.only("x86_64")
def test_a_lost_key_kills_a_thread_and_does_not_corrupt_it(pager):
    keeper = Keeper(pager, PROTECTED, "general")
    pager.run("onsocctl lock")
    pager.destroy_master_key()
    pager.run("onsocctl resume; onsocctl unlock")
    wait_until(lambda: pager.counter("processes") == 0)
    assert f"killing keeper[{keeper.pid}]" in pager.take_clean_log()
    keeper.kill()


@pytest.mark.only("x86_64", "secure")
def test_a_volumes_page_cache(pager, volumes, dumps):
    volume = volumes[1]
    pager.insert(volume)
    pager.open(volume)
    pager.run(
        f"mke2fs -b 4096 {volume.mapped} 4096; mkdir -p /mnt; mount -t ext4 {volume.mapped} /mnt"
    )
    try:
        seed = random.getrandbits(31)
        elsewhere = Keeper(pager, "", "written", "/tmp/file")
        for kinds in ["written"], ["read", "mapped"]:
            keepers = [Keeper(pager, PROTECTED, kind, "/mnt/file", seed) for kind in kinds]
            assert found(dumps, keepers)
            assert pager.guest.attempt("onsocctl lock") == (0, "")
            assert found(dumps, [*keepers, elsewhere]) == {elsewhere.name}
            assert pager.counter("wiped_cache_bytes")
            pager.run("onsocctl unlock")
            for keeper in keepers:
                keeper.finish()

        # An ordinary program's mapping stays, and `status` says so.
        sharer = Keeper(pager, "", "mapped", "/mnt/file", seed)
        pager.run("onsocctl lock")
        assert found(dumps, [sharer]) == {sharer.name}
        assert "page-cache" in unprotected(pager)
        sharer.finish()
        elsewhere.finish()
    finally:
        pager.run("killall -q -9 keeper; onsocctl unlock; until umount /mnt; do sleep 0.1; done")
        pager.close(volume)
