"""The ioctls for Ed25519 and X25519, against the RFCs' vectors and OpenSSL."""

import hashlib
import random
import re
import struct

import pytest
from cryptography.hazmat.primitives.asymmetric.x25519 import X25519PrivateKey, X25519PublicKey
from pager import text_of
from ssh import VECTORS, Key

PRIME = 2**255 - 19
BASE_POINT = (9).to_bytes(32, "little")
REJECTED = "EKEYREJECTED"


def steps(machine, *words):
    return machine.run("private_key " + " ".join(words)).split()


def wrapped_by(master, user, algorithm, secret, public):
    """As docs/agent.md has it."""

    def prf(purpose, data):
        return hashlib.sha512(master + struct.pack("<II", user, purpose) + data).digest()[:32]

    tag = prf(algorithm, secret + public)
    pad = prf(algorithm | 1 << 31, tag)
    return (public + tag + bytes(a ^ b for a, b in zip(secret, pad, strict=True))).hex()


def test_ed25519_vectors(signer):
    lines = (VECTORS / "Ed25519/sign.input").read_text().split()
    # The first three are in RFC 8032. test_private_keys_native.py tries them all.
    for line in *lines[:3], lines[1023]:
        secret, public, message, signed, _ = line.split(":")
        wrapped, signature = steps(signer, f"ed25519={secret[:64]}", f"sign={message}")
        assert (wrapped[:64], signature) == (public, signed[:128])


def test_x25519_vectors(signer):
    values = re.findall(r"= (\w{64})", (VECTORS / "X25519/rfc7748.txt").read_text())
    assert len(values) == 9
    for secret, point, result in zip(values[::3], values[1::3], values[2::3], strict=True):
        wrapped, shared = steps(signer, f"x25519={secret}", f"exchange={point}")
        public = X25519PrivateKey.from_private_bytes(bytes.fromhex(secret)).public_key()
        assert (wrapped[:64], shared) == (public.public_bytes_raw().hex(), result)


def test_the_longest_time_with_interrupts_off(signer, report):
    key = Key()
    signer.run("echo 1 >/sys/module/onsoc/parameters/time_stretches")
    results = steps(signer, f"ed25519={key.seed.hex()}", "text=4096", "text=4097")
    assert results[1:] == [key.sign(text_of(4096, 4096)).hex(), "EMSGSIZE"]
    steps(signer, f"x25519={key.seed.hex()}", f"exchange={BASE_POINT.hex()}")
    longest = signer.counter("longest_irqs_off_ns")
    assert longest
    report(f"interrupts were off for at most {longest / 1e6:.1f} ms, under emulation")


def test_the_wrapping_is_as_documented_under_each_store(bare_signer, monkeypatch, tmp_path):
    for store in ["registers", "sram"] if bare_signer.board.sram else ["registers"]:
        monkeypatch.setattr(bare_signer, "store", store)
        bare_signer.load()
        master, key = bare_signer.master_key(tmp_path)[0], Key()
        public = X25519PrivateKey.from_private_bytes(key.seed).public_key().public_bytes_raw()
        wraps = f"x25519={key.seed.hex()}", f"ed25519={key.seed.hex()}"
        assert steps(bare_signer, "user=1000", *wraps, "sign=") == [
            wrapped_by(master, 1000, 2, key.seed, public),
            wrapped_by(master, 1000, 1, key.seed, key.public),
            key.sign(b"").hex(),
        ]
        bare_signer.unload()


def test_unusual_points_and_keys(signer):
    def encode(number):
        return number.to_bytes(32, "little")

    for secret in bytes(32), b"\xff" * 32:
        key = X25519PrivateKey.from_private_bytes(secret)
        points = [encode(u) for u in (2, PRIME - 2, PRIME + 9, 2**256 - 1)]
        results = steps(signer, f"x25519={secret.hex()}", *(f"exchange={u.hex()}" for u in points))
        assert results[0][:64] == key.public_key().public_bytes_raw().hex()
        assert results[1:] == [
            key.exchange(X25519PublicKey.from_public_bytes(u)).hex() for u in points
        ]
    small = [f"exchange={encode(u).hex()}" for u in (0, 1, PRIME - 1, PRIME)]
    assert steps(signer, f"x25519={'01' * 32}", *small)[1:] == ["EDOM"] * 4


def test_a_key_serves_one_user_and_one_algorithm(signer):
    key, exchange = Key(), f"exchange={BASE_POINT.hex()}"
    for algorithm, own, other in ("ed25519", "sign=", exchange), ("x25519", exchange, "sign="):
        wrapped, result, *refusals, again = steps(
            signer,
            *("user=1000", f"{algorithm}={key.seed.hex()}", own, other),
            *("user=1001", own, "user=0", own, "user=1000", own),
        )
        assert result == again == (key.sign(b"").hex() if own == "sign=" else wrapped[:64])
        assert refusals == [REJECTED] * 3


def test_a_change_to_any_word_of_a_key_is_refused(signer):
    """With another public key, a message would get its old nonce and a new challenge."""
    (wrapped,) = steps(signer, f"ed25519={Key().seed.hex()}")
    changed = [int(wrapped, 16) ^ 1 << 64 * word + random.randrange(64) for word in range(12)]
    assert steps(signer, *(f"key={each:0192x} sign=" for each in changed)) == [REJECTED] * 12


def test_a_message_that_changes_meanwhile_is_signed_as_one_message(signer):
    key = Key()
    signatures = steps(signer, f"ed25519={key.seed.hex()}", "race=24")[1:]
    assert len(signatures) == 24
    assert set(signatures) <= {key.sign(bytes([first]) + bytes(63)).hex() for first in (0, 1)}


def test_malformed_ioctls_are_refused(signer):
    assert steps(signer, f"ed25519={Key().seed.hex()}", "misuse=")[1:] == ["refused"]


def test_a_key_follows_the_master_key(signer):
    key = Key()
    wrap = f"ed25519={key.seed.hex()}"
    (wrapped,) = steps(signer, "user=1000", wrap)
    use = "user=1000", f"key={wrapped}", "sign="

    signer.tamper("flip", cpu=0)
    on_that_cpu = signer.run(f"taskset 1 private_key {' '.join(use)} {wrap}")
    assert on_that_cpu.split() == [key.sign(b"").hex(), wrapped]
    signer.tamper("flip", cpu=1)
    assert steps(signer, wrap, *use) == ["ENOKEY"] * 2
    signer.run("onsocctl resume")
    assert steps(signer, *use) == [REJECTED]


@pytest.mark.only("aarch64-sram")
def test_a_cpu_without_a_generator_seals_under_the_master_key(machine):
    """The agent tries a key as it starts."""
    assert "SSH_AUTH_SOCK=" in machine.run("onsocctl agent")
    machine.run("killall onsocctl; while pidof onsocctl >/dev/null; do sleep 0.1; done")


@pytest.mark.only("arm-sram")
def test_a_cpu_that_cannot_seal_is_refused(machine):
    assert "x86-64 CPU with AES-NI and RDRAND" in machine.refused("onsocctl agent")
