"""What a dump of all DRAM gives away."""

import os
import re

import pytest
from forensics import aes_keys, aeskeyfind, master_needles, round_keys, search, volume_needles


@pytest.fixture
def dump(booted, tmp_path):
    def take(name="latest"):
        booted.guest.dump_dram(file := tmp_path / f"{name}.dram")
        return file

    yield take
    for file in tmp_path.glob("*.dram"):
        file.unlink()


def shred_key_files(machine):
    machine.run("shred -n 0 -z -u /tmp/*.key")


@pytest.mark.everywhere
def test_dram_holds_no_key(machine, cold_volumes, dump, find_bytes, tmp_path):
    needles = master_needles(*machine.master_key(tmp_path))
    for volume in cold_volumes:
        needles |= volume_needles(volume)

    machine.insert(*cold_volumes)
    in_key_files = {f"{volume.name} passphrase" for volume in cold_volumes}
    before = dump("before")
    assert search(find_bytes, before, needles) == in_key_files

    machine.open(*cold_volumes)
    shred_key_files(machine)
    assert search(find_bytes, dump(), needles) == set()

    with machine.churning(cold_volumes) as churn:
        first = dump("first")
        churn.await_progress()
        second = dump("second")
        churn.await_progress()

        machine.take_clean_log()
        machine.tamper("warn", cpu=0)
        machine.tamper("warn", cpu=1)
        machine.run("echo l >/proc/sysrq-trigger")
        after_backtraces = dump("backtraces")
        # An empty backtrace on ARMv7 has no newline, so dmesg sees it only after the next message.
        machine.run("echo dumped >/dev/kmsg")
        assert machine.take_log().count("a backtrace, as asked") == 2

        machine.destroy_master_key()
        machine.insert_key_files(*cold_volumes)
        machine.resume(*cold_volumes)
        shred_key_files(machine)
        needles |= master_needles(*machine.master_key(tmp_path))
        last = dump("last")
    for file in first, second, after_backtraces, last:
        assert search(find_bytes, file, needles) == set(), file.name
    # Stock drivers may have left keys earlier, in their self-tests or in other tests.
    if schedules := aeskeyfind(last, since=before):
        assert schedules <= aeskeyfind(before)

    # The controls: the same searches, with the master key leaked and stock dm-crypt in use.
    leaked = {f"{volume.name} key{part}" for volume in cold_volumes for part in ("", ": round key")}
    if machine.store == "registers":
        machine.tamper("leak")
        leaked.add("master key")
    machine.close(*cold_volumes)
    machine.unload()
    machine.insert(*cold_volumes)
    machine.open(*cold_volumes, tool="cryptsetup")
    control = dump()
    assert search(find_bytes, control, needles) >= leaked
    found = aeskeyfind(control, since=last)
    for volume in cold_volumes:
        assert found & set(aes_keys(volume.key, volume.is_xts))


@pytest.mark.parametrize("changed", [slice(0, 8), slice(-8, None)], ids=["start", "end"])
def test_a_key_schedule_is_found_if_any_of_it_is_new(changed, tmp_path):
    key, old, new = os.urandom(32), tmp_path / "old", tmp_path / "new"
    schedule = bytearray(b"".join(round_keys(key)))
    padding = bytes(8192 - (8 if changed.start == 0 else len(schedule) - 8))
    new.write_bytes(padding + schedule + bytes(8192))
    schedule[changed] = bytes(8)
    old.write_bytes(padding + schedule + bytes(8192))
    assert aeskeyfind(new, since=old) == aeskeyfind(new) == {key}


@pytest.mark.only("x86_64")
def test_a_backtrace_prints_the_debug_registers_only_without_the_module(bare):
    def printed_registers():
        bare.tamper("warn")
        return re.findall(r"DR[0-3]: (\w+)", bare.take_log())

    bare.load()
    assert printed_registers() == []
    bare.unload()
    bare.tamper("flip")
    assert [int(word, 16) for word in printed_registers()] == [0, 0, 0, 0x20]
    bare.tamper("flip")


@pytest.mark.only("registers")
def test_ptrace_and_perf_cannot_have_the_registers(bare):
    def attempts():
        results = dict(line.split() for line in bare.run("poke breakpoints").splitlines())
        assert results.pop("ptrace-read") == "0"
        return results

    before = attempts()
    assert before["perf-task"] == before["ptrace"] == "ok"
    bare.load()
    assert set(attempts().values()) == {"ENOSPC"}
    assert bare.cpus_with_key() == 2
    bare.unload()
    assert attempts() == before


def test_the_master_key_is_new_at_each_load_and_wiped_at_unload(bare, tmp_path):
    keys = set()
    for _ in range(2):
        bare.load()
        keys.add(bare.master_key(tmp_path)[0])
        if bare.store == "registers":
            assert bare.key_registers(cpu=0) == bare.key_registers(cpu=1)
        bare.unload()
        assert bare.master_key(tmp_path)[0] == bytes(32)
    assert len(keys - {bytes(32)}) == 2
