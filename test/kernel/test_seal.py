"""The master key, sealed under a volume's key: nothing is lost, and a dump holds no key."""

import hashlib
import os

import pytest
from forensics import key_needles, master_needles, search, volume_needles
from machine import wait_until
from pager import Program

SUSPEND = "echo devices >/sys/power/pm_test; echo {} >/sys/power/state"


@pytest.fixture
def sleepy(machine):
    machine.run("echo 0 >/sys/module/suspend/parameters/pm_test_delay")
    yield machine
    machine.run("echo none >/sys/power/pm_test")


def prepare(machine, volume):
    machine.run(f"onsocctl seal --prepare {volume.device} --key-file {volume.key_file}")


def unseal(machine, volume):
    machine.run(f"onsocctl unseal --key-file {volume.key_file}")


def sealing_key(volume):
    return hashlib.sha256(b"onsoc sealing key\0" + volume.key).digest()


@pytest.mark.only("arm-sram")
def test_one_passphrase_brings_every_volume_back(machine, volumes, tmp_path):
    chosen, other = volumes[2], volumes[1]
    key, stored = machine.master_key(tmp_path)
    with machine.busy_volumes([chosen, other]):
        prepare(machine, chosen)
        machine.run("onsocctl seal")
        assert machine.master_key(tmp_path)[1] == bytes(len(stored))
        wait_until(lambda: machine.counter("waiting_requests"))

        assert machine.guest.attempt("echo wrong | onsocctl unseal")[0] == 2
        assert "onsocctl unseal" in machine.refused("onsocctl resume")
        unseal(machine, chosen)
        assert machine.master_key(tmp_path)[0] == key
        status = machine.status()
        assert status["master_key"]["cpus"] == 2
        assert status["counters"]["master_key_losses"] == status["counters"]["stale_keys"] == 0


@pytest.mark.only("x86_64")
def test_suspend_to_ram(machine, special, find_bytes, tmp_path):
    guest, dump = machine.guest, tmp_path / "dram"
    volume = special["cold-seal"]
    needles = master_needles(*machine.master_key(tmp_path)) | volume_needles(volume)
    needles |= key_needles("sealing key", sealing_key(volume))

    machine.insert(volume)
    machine.run(f"onsocctl open {volume.device} {volume.name} --seal --key-file {volume.key_file}")
    machine.run(f"shred -n 0 -z -u {volume.key_file}")
    shell = Program(machine, "dash", "onsocctl run dash")
    assert shell.ask("x=42; echo $x") == "42"
    with machine.churning([volume]):
        machine.run("echo deep >/sys/power/mem_sleep")
        machine.refused("echo mem >/sys/power/state")
        assert "nothing would unseal" in machine.take_clean_log()

        guest.start("onsocctl seal --on-sleep && echo mem >/sys/power/state")
        wait_until(lambda: guest.monitor("query-status")["status"] == "suspended")
        guest.dump_dram(dump)
        guest.monitor("system_wakeup")
        assert guest.collect() == (0, "")
        assert search(find_bytes, dump, needles) == set()
        assert machine.counter("plaintext_bytes") == 0

        shell.tell("echo $x")
        wait_until(
            lambda: machine.counter("waiting_faults") and machine.counter("waiting_requests")
        )
        machine.insert_key_files(volume)
        unseal(machine, volume)
        assert shell.answer() == "42"
    shell.kill()

    # The control: the key file is back, and the master key is leaked.
    machine.tamper("leak")
    guest.dump_dram(dump)
    assert search(find_bytes, dump, needles) == {f"{volume.name} passphrase", "master key"}
    dump.unlink()


@pytest.mark.only("x86_64", "aarch64-registers")
def test_suspend_to_idle_seals_once_and_only_if_armed(sleepy, volumes):
    volume = volumes[2]
    sleepy.insert(volume)
    prepare(sleepy, volume)
    # With nothing sealed, `unseal` asks for no passphrase.
    sleepy.run("onsocctl seal --on-sleep && onsocctl unseal")
    sleepy.refused(SUSPEND.format("freeze"))

    sleepy.run("onsocctl seal --on-sleep;" + SUSPEND.format("freeze"))
    assert not any(sleepy.key_registers(cpu=0) + sleepy.key_registers(cpu=1))
    # The lid may close again at the prompt.
    sleepy.run(SUSPEND.format("freeze"))
    unseal(sleepy, volume)
    assert sleepy.cpus_with_key() == 2
    sleepy.refused(SUSPEND.format("freeze"))


@pytest.mark.only("x86_64")
def test_a_sealed_copy_outlives_an_accident(bare, volumes):
    """Even under a key that was set unwrapped, which `resume` could not restore."""
    volume = volumes[2]
    bare.load("outrank=1")
    table = f"0 128 crypt aes-xts-plain64 {os.urandom(32).hex()} 0 /dev/ram3 0"
    bare.run(f"dmsetup create x --table '{table}' && churn fill /dev/mapper/x 1")
    bare.insert(volume)
    prepare(bare, volume)
    assert bare.counter("keys_blocking_suspend") == 0

    bare.destroy_master_key()
    bare.run("(churn check /dev/mapper/x 1; echo $?) >/tmp/out 2>&1 &")
    wait_until(lambda: bare.counter("waiting_requests"))
    unseal(bare, volume)
    assert bare.run("until [ -s /tmp/out ]; do sleep 0.1; done; cat /tmp/out") == "0"


@pytest.mark.only("x86_64")
def test_the_header_must_be_the_one_that_was_prepared(machine, volumes):
    chosen, other = volumes[2], volumes[1]
    assert "seal --prepare" in machine.refused("onsocctl seal")
    machine.insert(chosen, other)
    machine.open(other)
    machine.run(f"churn fill {other.mapped} 1")
    prepare(machine, chosen)
    uuid = machine.run(f"cryptsetup luksUUID {chosen.device}")
    assert machine.run("onsocctl seal --show") == f"{uuid} {chosen.device}"

    machine.run("onsocctl seal")
    assert uuid in machine.refused(f"onsocctl unseal {other.device} --key-file {other.key_file}")
    machine.run(f"head -c 1200000 {chosen.device} >/tmp/header")
    machine.run(f"onsocctl unseal /tmp/header --key-file {chosen.key_file}")

    # With that header gone for good, each volume's own passphrase still works.
    machine.run("onsocctl seal && onsocctl seal --forget")
    assert machine.counter("master_key_losses") == 1
    machine.resume(other)
    machine.run(f"churn check {other.mapped} 1")


@pytest.mark.only("x86_64", "arm-registers")
def test_the_ioctls_refuse_misuse(machine):
    def results(command):
        return dict(line.split() for line in machine.run(command).splitlines())

    assert set(results("poke nobody sealer").values()) == {"EPERM"}
    failures = {name: result for name, result in results("sealer").items() if result != "ok"}
    assert failures == {
        **{f"{name}-unprepared": "ENODATA" for name in ("label", "seal", "arm", "unseal")},
        "prepare-null": "EFAULT",
        "prepare-in-kernel": "EFAULT",
        "prepare-unaligned": "EINVAL",
        "prepare-sealed": "EKEYEXPIRED",
        "resume-sealed": "EKEYEXPIRED",
        "unseal-wrong": "EKEYREJECTED",
    }
    assert machine.cpus_with_key() == 2


@pytest.mark.only("x86_64")
def test_hibernation_is_refused_while_a_key_is_in_use(sleepy):
    table = f"0 128 crypt onsoc_aes-xts-plain64 $(poke wrap 1 {os.urandom(64).hex()}) 0 /dev/ram3 0"
    sleepy.run(f'dmsetup create x --table "{table}"')
    hibernate = "echo freezer >/sys/power/pm_test; echo disk >/sys/power/state"
    sleepy.refused(hibernate)
    assert "refusing to hibernate" in sleepy.take_clean_log()
    sleepy.run("churn fill /dev/mapper/x 1 && dmsetup remove x")
    # Once it has the module's consent, Linux may still find the guest too full for an image.
    sleepy.run(f"{hibernate} || true")
    assert "Preallocating image memory" in sleepy.take_log()
