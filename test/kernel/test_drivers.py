"""The drivers compute AES, and are the ones that get used."""

import hashlib
import os
import re

import pytest
from cryptography.hazmat.primitives.ciphers.aead import AESGCM

MODES = ["ecb", "cbc", "ctr", "xts", "gcm"]
BACKENDS = {
    "x86_64": ["aesni_avx", "aesni", "ssse3"],
    "aarch64": ["armv8_ce", "armv8_neon"],
    "arm": ["armv7_neon"],
}
EXTRA_TESTS_OFF = "/sys/module/cryptomgr/parameters/noextratests"


def assert_self_tests_passed(machine):
    ours = {entry["name"]: entry for entry in machine.drivers() if entry["module"] == "onsoc"}
    wrapped = [*(f"{mode}(onsoc_aes)" for mode in MODES), "essiv(cbc(onsoc_aes),sha256)"]
    assert set(ours) == {*wrapped, *(f"{mode}(aes)" for mode in MODES)}
    assert {entry["selftest"] for entry in ours.values()} == {"passed"}
    # The kernel also says "passed" of a driver that it has no test for.
    log = machine.take_clean_log()
    untested = re.findall(r"No test for (\S+)", log)
    assert sorted(untested) == sorted(wrapped)


@pytest.mark.everywhere
def test_self_tests_pass_on_every_back_end(bare):
    for backend in BACKENDS[bare.board.name]:
        bare.load(f"aes={backend} outrank=1", self_tests=True)
        assert bare.status()["aes"] == backend
        assert_self_tests_passed(bare)
        bare.unload()


@pytest.mark.checked
def test_extra_self_tests_pass(bare):
    bare.run(f"echo 0 >{EXTRA_TESTS_OFF}")
    try:
        bare.load("outrank=1", self_tests=True)
    finally:
        bare.run(f"echo 1 >{EXTRA_TESTS_OFF}")
    assert_self_tests_passed(bare)
    # Only the extra tests forbid SIMD, which sends a request to the workers.
    assert bare.counter("deferred_requests") > 100


@pytest.mark.only("x86_64", "sram")
def test_luks_volumes_move_between_stock_and_ours(bare, volumes):
    bare.insert(*volumes)
    bare.open(*volumes, tool="cryptsetup")
    for volume in volumes:
        bare.run(f"churn fill {volume.mapped} 1")
    sizes = bare.run("blockdev --getsz /dev/mapper/disk0; dmsetup table | cut -d' ' -f1-4,7-9")
    bare.run("dmsetup remove_all")

    bare.load()
    bare.open(*volumes)
    assert (
        bare.run("blockdev --getsz /dev/mapper/disk0; dmsetup table | cut -d' ' -f1-4,7-9") == sizes
    )
    for volume in volumes:
        bare.run(f"churn check {volume.mapped} 1 && churn fill {volume.mapped} 2")
    bare.close(*volumes)
    bare.unload()

    bare.open(*volumes, tool="cryptsetup")
    for volume in volumes:
        bare.run(f"churn check {volume.mapped} 2")


@pytest.mark.only("x86_64", "sram")
def test_every_driver_agrees_with_stock_dm_crypt(bare):
    modes = {"ecb": 16, "cbc-plain64": 24, "ctr-plain64": 32, "xts-plain64": 48}
    keys = {mode: os.urandom(size).hex() for mode, size in modes.items()}
    # Linux takes an XTS key whose halves are equal, so such volumes exist.
    keys["xts-plain"] = 2 * os.urandom(32).hex()

    def on_each(cipher, key_for, action):
        devices = ";".join(
            f"{mode},,,,0 128 crypt {cipher}-{mode} {key_for(mode, key)} 0 /dev/ram3 {128 * index}"
            for index, (mode, key) in enumerate(keys.items())
        )
        bare.run(f'dmsetup create --concise "{devices}"')
        bare.run(f"for mode in {' '.join(keys)}; do x=/dev/mapper/$mode; {action} || exit; done")
        bare.run(f"dmsetup remove {' '.join(keys)}")

    def raw(mode, key):
        return key

    def wrapped(mode, key):
        return f"$(poke wrap {int('xts' in mode)} {key})"

    in_use = f"grep -qx {len(keys)} /sys/module/onsoc/refcnt"
    on_each("aes", raw, "churn fill $x 1")
    bare.load("outrank=1")
    on_each("aes", raw, f"{in_use} && churn check $x 1 && churn fill $x 2")
    on_each("onsoc_aes", wrapped, "churn check $x 2 && churn fill $x 3")
    bare.unload()
    on_each("aes", raw, "churn check $x 3")


@pytest.mark.only("x86_64", "aarch64-sram")
def test_gcm_under_a_wrapped_key_agrees_with_openssl(machine):
    """Both the associated data and the message take several critical sections."""
    if tuple(map(int, re.findall(r"\d+", machine.guest.kernel.release)[:2])) >= (7, 2):
        pytest.skip("this kernel's AF_ALG offers no asynchronous driver")
    key, nonce, associated = os.urandom(32), os.urandom(12), 5003
    data = "".join(f"{number}\n" for number in range(1, 4000)).encode()
    sealed = data[:associated] + AESGCM(key).encrypt(nonce, data[associated:], data[:associated])

    def aead(direction, used=nonce):
        wrapped = f"$(poke wrap 0 {key.hex()})"
        return f"aead 'gcm(onsoc_aes)' {direction} {wrapped} {used.hex()} {associated}"

    machine.run(f"seq 3999 | {aead('encrypt')} >/tmp/sealed")
    assert machine.run("sha256sum </tmp/sealed").split()[0] == hashlib.sha256(sealed).hexdigest()
    opened = machine.run(f"{aead('decrypt')} </tmp/sealed | sha256sum")
    assert opened.split()[0] == hashlib.sha256(data).hexdigest()
    refusal = machine.run(f"! {aead('decrypt', bytes(12))} </tmp/sealed 2>&1")
    assert refusal.strip() == "aead: read: Bad message"


@pytest.mark.only("x86_64", "aarch64-sram")
@pytest.mark.parametrize("outrank", [1, 0])
def test_stock_cryptsetup_gets_our_driver_only_on_request(bare, volumes, outrank):
    bare.load("outrank=1" if outrank else "")
    bare.insert(*volumes[:2])
    bare.open(volumes[0], tool="cryptsetup")
    assert bare.counter("keys") == outrank
    bare.open(volumes[1])
    assert bare.counter("keys") == outrank + 1
