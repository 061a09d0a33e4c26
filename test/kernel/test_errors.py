"""Bad input gets an error, and leaves the kernel's log clean."""

import os

import pytest
from luks import PBKDF2

from test.vm.product import GUEST_MODULE

MALFORMED = {
    "EINVAL": "empty odd-size pair-without-xts xts-short xts-odd-size huge unknown-flag",
    "EFAULT": "null-key key-past-mapping key-in-kernel key-wraps-around null-request null-status",
    "ENOTTY": "unknown-command",
    "ok": "good resume",
}


def results(output):
    return dict(line.split() for line in output.splitlines())


@pytest.mark.only("x86_64", "arm-sram", "aarch64-registers")
def test_malformed_ioctls(machine):
    expected = {name: result for result, names in MALFORMED.items() for name in names.split()}
    assert results(machine.run("poke ioctls")) == expected

    unprivileged = dict.fromkeys(expected, "EPERM")
    unprivileged |= {"null-status": "EFAULT", "unknown-command": "ENOTTY"}
    assert results(machine.run("poke nobody poke ioctls")) == unprivileged
    assert "CAP_SYS_ADMIN" in machine.refused("poke nobody onsocctl resume")
    assert "Master key:" in machine.run("poke nobody onsocctl status")


@pytest.mark.only("x86_64", "arm-sram", "aarch64-registers")
def test_malformed_keys(machine):
    def create(cipher, key):
        return f"dmsetup create x --table '0 8 crypt {cipher}-plain64 {key.hex()} 0 /dev/ram3 0'"

    def damaged(offset):
        return good[:offset] + bytes([good[offset] ^ 1]) + good[offset + 1 :]

    good = bytes.fromhex(machine.run(f"poke wrap 1 {os.urandom(64).hex()}"))
    machine.run(create("onsoc_aes-xts", good) + " && dmsetup remove x")
    # One flipped bit in each field: magic, nonce, check, key, format and fingerprint.
    for key in (good[:64], good + b"\0", os.urandom(128), *map(damaged, (0, 12, 28, 44, 108, 127))):
        machine.refused(create("onsoc_aes-xts", key))
    machine.refused(create("onsoc_aes-cbc", good))

    machine.unload()
    machine.load("outrank=1")
    machine.refused(create("aes-xts", os.urandom(40)))
    machine.refused(create("aes-cbc", os.urandom(17)))
    machine.refused(create("onsoc_aes-xts", good))
    assert machine.counter("keys") == 0


@pytest.mark.only("x86_64")
def test_unloading_while_in_use_is_refused(machine, volumes):
    machine.insert(volumes[1])
    machine.open(volumes[1])
    with machine.churning(volumes[1:2]):
        machine.refused("rmmod onsoc")
        assert "busy" in machine.refused(f"onsocctl close {volumes[1].name}")


@pytest.mark.only("x86_64", "sram")
def test_parameters(bare):
    for parameter, reason in {
        "store=dram": "must be sram",
        "aes=des": "cannot run des",
        "store=sram": "needs sram=PATH",
        "store=registers sram=/sram": "does not go with sram=",
        "sram=/chosen": "not an mmio-sram node" if bare.board.sram else "sram",
        "sram=/none": "not an mmio-sram node" if bare.board.sram else "sram",
    }.items():
        bare.refused(f"insmod {GUEST_MODULE} {parameter}")
        assert reason in bare.take_clean_log()
    assert "not loaded" in bare.refused("onsocctl status")

    bare.load(f"store={bare.store}")
    assert bare.status()["master_key"]["store"] == bare.store


@pytest.mark.only("x86_64")
def test_onsocctl_refuses(machine, volumes, special):
    volume = volumes[0]
    key = f"--key-file {volume.key_file}"
    machine.insert(volume)
    assert machine.guest.attempt(f"echo wrong | onsocctl open {volume.device} x")[0] == 2
    machine.run("head -c 32768 /dev/zero | tee /dev/ram3 >/tmp/file")
    machine.open(volume)
    for arguments, reason in {
        "": "usage:",
        "open /dev/ram0": "usage:",
        "status --readonly": "usage:",
        f"open /dev/none x {key}": "No such file",
        f"open /tmp/file x {key}": "not a block device",
        f"open /dev/ram3 x {key}": "not a LUKS volume",
        f"open {volume.device} x {key}": "busy",
        f"open /dev/ram3 {volume.name} {key}": "exists already",
        "close x": "not open",
        "resume x": "not open",
    }.items():
        assert reason in machine.refused(f"onsocctl {arguments}")

    for reason in "twofish", "detached", "fixed":
        other = special[reason]
        machine.insert(other)
        assert reason in machine.refused(f"onsocctl open {other.device} x -d {other.key_file}")

    machine.close(volume)
    assert "cannot read" in machine.refused(f"onsocctl open {volume.device} x --key-file /none")
    machine.run(f"cryptsetup reencrypt --init-only {key} {PBKDF2} {volume.device}")
    assert "re-encrypted" in machine.refused(f"onsocctl open {volume.device} x {key}")
    assert machine.run("dmsetup ls") == "No devices found"


def open_around(machine, volume, device, meanwhile):
    """Runs a command while `onsocctl open` waits for the passphrase. Returns how `open` ends."""
    return machine.guest.attempt(f"""
        rm -f /tmp/prompt; mkfifo /tmp/prompt
        onsocctl open {device} x --key-file /tmp/prompt &
        {{ {meanwhile}; cat {volume.key_file} >&3; }} 3>/tmp/prompt
        wait $!""")


@pytest.mark.only("x86_64")
def test_a_disk_that_is_taken_during_the_prompt_is_refused(machine, volumes):
    volume = volumes[1]
    machine.insert(volume)
    for tool in "onsocctl", "cryptsetup":
        rival = f"{tool} open {volume.device} rival --key-file {volume.key_file}"
        status, output = open_around(machine, volume, volume.device, rival)
        assert (status, "busy" in output) == (1, True), output
        assert machine.run("dmsetup ls | cut -f1 && dmsetup remove rival") == "rival"

    machine.run(f"ln -s {volume.device} /tmp/disk")
    status, output = open_around(machine, volume, "/tmp/disk", "ln -sf /dev/ram3 /tmp/disk")
    assert status == 1
    assert machine.run("dmsetup ls") == "No devices found"
    assert open_around(machine, volume, volume.device, ":")[0] == 0


@pytest.mark.only("x86_64")
def test_a_disk_that_is_taken_at_the_last_moment_is_refused(machine, volumes):
    volume = volumes[1]
    machine.insert(volume)
    rival = f"dmsetup create rival --table '0 8 linear {volume.device} 0'"
    onsocctl = f"onsocctl open {volume.device} x --key-file {volume.key_file}"
    assert "its disk is busy" in machine.refused(f'poke before-mapping "{rival}" {onsocctl}')
    assert machine.run("dmsetup ls | cut -f1") == "rival"


@pytest.mark.only("x86_64")
def test_onsocctl_follows_cryptsetup(machine, volumes):
    volume = volumes[1]
    machine.insert(volume)
    machine.open(volume, tool="cryptsetup --allow-discards --persistent")
    machine.close(volume)

    # Without --key-file, the passphrase ends at the first newline.
    machine.run(f"(cat {volume.key_file}; echo; echo more) | onsocctl open -r {volume.device} x")
    status = machine.run("cryptsetup status x")
    assert all(word in status for word in ("LUKS2", "readonly", "discards"))
    machine.run("cryptsetup close x")
