"""Each way to open a volume gives the data that stock cryptsetup gives."""

import re

import pytest
from forensics import volume_needles
from luks import PBKDF2


def opens(machine, volume, options, before=""):
    """How `onsocctl open` ends. A mapping that it makes is closed again."""
    status, output = machine.guest.attempt(f"{before} onsocctl open {volume.device} x {options}")
    assert (machine.guest.attempt("[ -e /dev/mapper/x ] && dmsetup remove x")[0] == 0) == (
        status == 0
    )
    return status, output


def write_askpass(machine, *answers):
    """A program that gives each answer in turn, notes its prompts, and then fails."""
    machine.run(f"""
        printf '%s\\n' {" ".join(answers)} >/tmp/answers; : >/tmp/prompts
        printf '%s\\n' '#!/bin/sh' 'echo "$1" >>/tmp/prompts' \\
            'sed -n "$(wc -l </tmp/prompts)p" /tmp/answers | grep .' >/tmp/ask
        chmod +x /tmp/ask""")
    return "--askpass /tmp/ask"


@pytest.mark.only("x86_64", "aarch64-sram")
def test_essiv_agrees_with_stock_dm_crypt(machine, special):
    volume = special["essiv"]
    machine.insert(volume)
    machine.open(volume, tool="cryptsetup")
    machine.run(f"churn fill {volume.mapped} 1 && dmsetup remove {volume.name}")
    machine.open(volume)
    assert machine.counter("keys") == 2
    machine.run(f"churn check {volume.mapped} 1 && churn fill {volume.mapped} 2")
    machine.close(volume)
    machine.open(volume, tool="cryptsetup")
    machine.run(f"churn check {volume.mapped} 2")


@pytest.mark.only("x86_64", "aarch64-registers")
def test_essiv_goes_on_when_the_master_key_is_lost(machine, special):
    volume = special["essiv"]
    machine.insert(volume)
    machine.open(volume)
    with machine.churning([volume]) as churn:
        # Requests on that CPU are now finished by the other.
        machine.tamper("flip", cpu=0)
        churn.await_progress()
        machine.tamper("flip", cpu=1)
        assert machine.counter("stale_keys") == 2
        machine.resume(volume)


@pytest.mark.only("x86_64")
@pytest.mark.parametrize("name", ["cold-essiv", "cold-token"])
def test_dram_holds_no_key_after_open_and_resume(machine, special, dumps, name):
    volume = special[name]
    needles = volume_needles(volume)
    source = "/tmp/token" if "token" in name else volume.key_file
    options = "" if "token" in name else f"--key-file {source}"

    def unlock(command):
        machine.insert_key_files(volume)
        machine.run(f"mv {volume.key_file} {source} 2>&-; {command} {options}")
        machine.run(f"shred -n 0 -z -u {source}")

    machine.run(f"cat /volumes/{name} >{volume.device}")
    unlock(f"onsocctl open {volume.device} {name}")
    machine.run(f"churn fill {volume.mapped} 1")
    assert dumps.search(needles, {}) == set()

    machine.run(f"cryptsetup luksSuspend {name}")
    assert machine.counter("keys") == 0
    unlock(f"onsocctl resume {name}")
    machine.run(f"churn check {volume.mapped} 1")
    assert dumps.search(needles, {}) == set()

    machine.close(volume)
    unlock(f"cryptsetup open {volume.device} {name}")
    leaked = {f"{name} key", *([f"{name} ESSIV key"] if volume.is_essiv else [])}
    assert dumps.search(needles, {}) >= leaked


@pytest.mark.only("x86_64")
def test_a_detached_header(machine, special):
    volume = special["detached"]
    # The data overwrites only the first copy of this older header, which must not be repaired.
    machine.insert(special["flags"])
    machine.insert_key_files(volume)
    machine.run("""
        cp /volumes/detached /tmp/header; cp /volumes/flags /tmp/other
        truncate -s 2M /tmp/header /tmp/other""")
    key = f"--key-file {volume.key_file}"
    options = f"--header /tmp/header {key}"
    machine.run(f"""set -e
        cryptsetup open {options} {volume.device} x; churn fill /dev/mapper/x 1; dmsetup remove x
        onsocctl open {options} {volume.device} x
        cryptsetup luksSuspend --header /tmp/header x""")

    # It cannot be given a real key, and loses nothing by the attempt.
    machine.refused(f"cryptsetup luksResume {options} x")
    assert "give it as --header" in machine.refused(f"onsocctl resume x {key}")
    assert "not the header of x" in machine.refused(f"onsocctl resume x --header /tmp/other {key}")
    machine.run(f"onsocctl resume x {options} && churn check /dev/mapper/x 1 && onsocctl close x")
    machine.run(f"onsocctl open {options} {volume.device} x && churn check /dev/mapper/x 1")
    machine.run("dmsetup remove x")

    assert "No such file" in opens(machine, volume, f"--header /tmp/none {key}")[1]
    machine.insert(volume)
    assert "is a detached header" in opens(machine, volume, f"--header {volume.device} {key}")[1]


@pytest.mark.only("x86_64")
def test_key_files_and_slots(machine, special):
    volume = special["flags"]
    file, size = volume.key_file, len(volume.passphrase)
    machine.insert(volume)
    machine.run(f"""set -e
        (printf abc; cat {file}; echo def) >/tmp/padded; printf other >/tmp/other
        cryptsetup luksAddKey {PBKDF2} --unbound -s 256 -S 1 {volume.device} /tmp/other""")
    for options, (status, words) in {
        f"-d /tmp/padded --keyfile-offset 3 --keyfile-size {size} -S 0": (0, ""),
        f"--key-file=- --keyfile-offset=3 -l {size} </tmp/padded": (0, ""),
        "-d /tmp/padded --keyfile-offset 3": (2, "ends with a line break"),
        "-d /tmp/padded --keyfile-size 100": (1, "cannot read"),
        "-d /tmp/padded --keyfile-offset -1": (1, "takes a number"),
        f"-d {file} --key-slot 32": (1, "takes a number up to 31"),
        f"-d {file} --key-slot 2": (1, "does not hold"),
        # This slot's key is not the data's.
        "-d /tmp/other --key-slot 1": (1, "does not hold"),
        "-d /tmp/other": (2, "no key slot"),
    }.items():
        result = opens(machine, volume, options)
        assert (result[0], words in result[1]) == (status, True), (options, result)


@pytest.mark.only("x86_64")
@pytest.mark.soak
def test_tries(machine, special):
    volume = special["flags"]
    machine.insert(volume)
    right = f"$(cat {volume.key_file})"
    for wrong, tries, status, prompts in (3, "", 2, 3), (1, "-T 1", 2, 1), (4, "--tries 0", 0, 5):
        askpass = write_askpass(machine, *["wrong"] * wrong, right)
        assert opens(machine, volume, f"{askpass} {tries}")[0] == status
        expected = [f"Enter passphrase for {volume.device}:"] * prompts
        assert [line.strip() for line in machine.run("cat /tmp/prompts").splitlines()] == expected
    status, output = opens(machine, volume, write_askpass(machine, "wrong"))
    assert (status, "/tmp/ask gave no passphrase" in output) == (1, True)


@pytest.mark.only("x86_64")
def test_flags_come_from_the_header_and_the_options(machine, special):
    volume = special["flags"]
    machine.insert(volume)
    minor = int(machine.run("dmsetup target-version crypt").split(".")[1])
    persistent = {"sector_size:4096", "same_cpu_crypt", *["high_priority"] * (minor >= 26)}
    perf = ["submit_from_crypt_cpus", "no_read_workqueue", "no_write_workqueue"]
    everything = " ".join(["--allow-discards", *(f"--perf-{flag}" for flag in perf)])
    for options, flags in {"": set(), everything: {"allow_discards", *perf}}.items():
        machine.open(volume, tool=f"onsocctl {options}")
        assert set(machine.run("dmsetup table flags").split()[9:]) == persistent | flags
        machine.run(f"churn fill {volume.mapped} 1 && dmsetup remove flags")


@pytest.mark.only("x86_64")
@pytest.mark.soak
def test_tokens(machine, special):
    volume = special["tokens"]
    machine.insert(volume)
    passphrase = f"$(cat {volume.key_file})"

    def attempt(options, before=""):
        """The status, the output, and what the token saw."""
        status, output = opens(machine, volume, options, f": >/tmp/token.log; {before}")
        output = re.sub(".*onsocctl doctor.*", "", output)
        return status, output, machine.run("cat /tmp/token.log").split()

    status, output, _ = attempt("--token-only")
    assert status == 2
    for number, reason in enumerate(["no plugin", "device is not there", "gave no passphrase"]):
        assert reason in output.split(f"token {number} failed")[1].splitlines()[0]
    assert attempt("", f"echo {passphrase} |") == (0, "", [])
    assert "no such token" in attempt("--token-only --token-type systemd-tpm2")[1]

    machine.run(f"cp {volume.key_file} /tmp/token")
    assert attempt("") == (0, "", ["touched"])
    assert attempt(f"--key-file {volume.key_file}") == (0, "", [])

    machine.run("printf 1234 >/tmp/token.pin")
    # A passphrase is never spent as a PIN.
    assert attempt("", f"echo {passphrase} |") == (0, "", [])
    assert attempt("--token-id 1", "echo 1234 |") == (0, "", ["touched"])
    askpass = write_askpass(machine, "1", "1234")
    assert attempt(f"--token-type mock {askpass}") == (0, "", ["refused", "touched"])
    askpass = write_askpass(machine, "1", passphrase)
    status, output, seen = attempt(f"--token-type mock --tries 1 {askpass}")
    assert (status, "PIN is wrong" in output, seen) == (0, True, ["refused"])

    machine.run("rm /tmp/token.pin; printf stale >/tmp/token")
    status, output, _ = attempt("--token-only --token-id 1")
    assert (status, "gave no passphrase" in output) == (2, True)

    machine.run(f"add-key disk {passphrase}")
    try:
        assert attempt("--token-only")[0] == 0
    finally:
        machine.run("add-key")
