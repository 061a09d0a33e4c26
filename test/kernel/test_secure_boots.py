"""The trusted application's build, and what needs more than one boot."""

import json
import subprocess
from contextlib import contextmanager

import pytest
from forensics import search
from luks import LUKS2, PBKDF2, format_volume
from machine import Machine
from secure import read_secure_ram, secure_programs, use_keys
from test_doctor import doctor, levels

from test.vm.kernels import DEFAULT_VERSION
from test.vm.product import BuildError, guest_files
from test.vm.secure_world import (
    boot_secure,
    build_ta,
    paged_optee,
    secure_kernel,
    stock_optee,
    with_unique_key,
)
from test.vm.userland import Userland
from tools.paths import ONSOC_VERIFY

ENROLL = "onsocctl enroll /dev/vda --pbkdf pbkdf2 --iter-time 1"
# Of secure RAM: OP-TEE starts after Trusted Firmware, in its emulated SRAM.
SRAM = slice(1 << 20, (1 << 20) + (640 << 10))


@pytest.fixture
def start(request, tmp_path):
    kernel = secure_kernel(request.config.getoption("kernel") or DEFAULT_VERSION)
    files = guest_files(kernel, *secure_programs(Userland(kernel.board), tmp_path))

    @contextmanager
    def start(more, **options):
        with boot_secure(kernel, files | more, **options) as guest:
            machine = Machine(guest, "registers")
            machine.load()
            yield machine
            machine.take_clean_log()

    return start


def test_its_cipher_is_proved():
    linked = build_ta(stock_optee()).with_suffix(".elf")
    report = json.loads(subprocess.check_output([ONSOC_VERIFY, "--format=json", linked]))
    verdicts = {each["name"]: (each["verdict"], each["waived"]) for each in report["functions"]}
    for routine in "derive", "gcm_encrypt", "gcm_decrypt":
        assert verdicts[f"onsoc_aes_armv8_neon_{routine}"] == ("proved", [])


def test_it_knows_the_sample_signing_key(tmp_path):
    def is_sample(key):
        build_ta(stock_optee(), f"TA_SIGN_KEY={key}", out=tmp_path / "out")
        return "ONSOC_SAMPLE_KEY='1'" in (tmp_path / "out/.commands.o.cmd").read_text()

    own, copy = tmp_path / "own.pem", tmp_path / "copy.pem"
    subprocess.run(["openssl", "genrsa", "-out", own, "2048"], check=True)
    sample = stock_optee().dev_kit / "keys/default_ta.pem"
    copy.write_text(sample.read_text(), newline="\r\n")
    assert (is_sample(copy), is_sample(own)) == (True, False)
    with pytest.raises(BuildError, match="cannot read the RSA key"):
        is_sample(tmp_path / "none.pem")


@pytest.mark.soak
def test_a_volume_is_bound_to_its_device(start, tmp_path):
    volume = format_volume(tmp_path, "bound", 0, "aes-xts-plain64", 256, f"{LUKS2} {PBKDF2}")
    keys = {"recovery": volume.passphrase, "daily": b"short and sweet"}
    options = {"more": keys, "disks": [tmp_path / "bound.img"]}

    def opens(machine, key):
        status, output = machine.guest.attempt(f"onsocctl open /dev/vda v --key-file /{key}")
        assert status in (0, 2), output
        if not status:
            assert machine.run("head -c 4 /dev/mapper/v; onsocctl close v") == "kept"
        return not status

    with start(**options) as machine:
        machine.run("onsocctl open /dev/vda v --key-file /recovery")
        machine.run("printf kept | dd of=/dev/mapper/v conv=fsync; onsocctl close v")
        before = machine.run("head -c 32768 /dev/vda | md5sum")
        same = machine.refused(f"{ENROLL} --key-file /recovery --new-key-file /recovery")
        assert "could be guessed anywhere" in same
        assert machine.run("head -c 32768 /dev/vda | md5sum") == before

        output = machine.run(f"{ENROLL} --key-file /recovery --new-key-file /daily")
        assert "Key slot 1 is bound" in output
        assert "no safer than another" in output
        only_bound = machine.refused(f"{ENROLL} --key-file /daily --new-key-file /init")
        assert "no ordinary key slot" in only_bound
        machine.refused("cryptsetup open --test-passphrase /dev/vda --key-file /daily")

    with start(**options) as machine:
        assert (opens(machine, "daily"), opens(machine, "init")) == (True, False)

    with start(**options, optee=with_unique_key(stock_optee(), 0x5A, tmp_path)) as machine:
        assert (opens(machine, "daily"), opens(machine, "recovery")) == (False, True)
        assert levels(doctor(machine))["unique-key"] == "ok"


@pytest.mark.soak
@pytest.mark.parametrize("is_paged", [True, False], ids=["paged", "control"])
def test_op_tees_pager_keeps_every_key_in_sram(start, is_paged, find_bytes, tmp_path):
    dump, outside = tmp_path / "dump", set()
    with start({}, optee=paged_optee() if is_paged else stock_optee()) as machine:
        assert levels(doctor(machine))["secure-world"] == ("ok" if is_paged else "limit")
        keys = use_keys(machine)
        ram = read_secure_ram(machine.guest, tmp_path)
        needles = keys.needles() | {keys.session_key(ram): "session"}
        # In use, and again once other work has pushed pages out.
        for seed in range(3):
            dump.write_bytes(ram[: SRAM.start] + ram[SRAM.stop :])
            outside |= search(find_bytes, dump, needles)
            machine.guest.dump_dram(dump)
            assert search(find_bytes, dump, needles) == set()
            machine.run(f"client fuzz {seed} 50; client open")
            ram = read_secure_ram(machine.guest, tmp_path)
    dump.unlink()
    assert outside == set() if is_paged else {"session", "aes root"} <= outside
