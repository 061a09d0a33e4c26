"""Keys that are derived, and the tag of CCM."""

import errno
import random
from dataclasses import replace

import reference
from cryptography.hazmat.primitives.ciphers.aead import AESCCM

import driver
from driver import MASTER, Request


def tag_request(rng, raw, key, size):
    """A request for a random message's tag, and the right answer."""
    nonce, associated, message = rng.randbytes(12), rng.randbytes(14), rng.randbytes(size)
    blocks = b"\x7a" + nonce + size.to_bytes(3, "big") + b"\0\x0e" + associated
    blocks += b"\2" + nonce + bytes(3)
    tag = AESCCM(raw).encrypt(nonce, message, associated)[-16:]
    return Request("ccm_tag", blocks + message, key, in_gap=rng.randrange(8)), tag


def test_tags(backend):
    rng = random.Random(1)
    for size in 0, 16, 128, 4096:
        raw = rng.randbytes(32)
        make, tag = tag_request(rng, raw, reference.wrap(MASTER, raw, xts=False), size)
        check = replace(make, routine="ccm_check", iv=tag)
        forged = [replace(check, data=check.data[:-1] + bytes([check.data[-1] ^ 1]))]
        forged += [
            replace(check, iv=tag[:at] + bytes([tag[at] ^ 0x10]) + tag[at + 1 :])
            for at in range(16)
        ]
        replies = driver.run(backend, [make, check, *forged])
        # A check that fails must not give the right tag away.
        expected = [(0, tag), (0, tag), *((-errno.EBADMSG, request.iv) for request in forged)]
        assert [(reply.status, reply.iv) for reply in replies] == expected


def test_refusals(backend):
    rng = random.Random(2)
    good, _ = tag_request(rng, bytes(32), reference.wrap(MASTER, bytes(32), xts=False), 32)
    refused = {
        replace(good, data=good.data[:-1]): errno.EINVAL,
        replace(good, key=reference.wrap(MASTER, bytes(16), xts=False)): errno.EINVAL,
        replace(good, master=bytes(32)): errno.EKEYREJECTED,
    }
    replies = driver.run(backend, list(refused))
    assert [(-reply.status, reply.iv) for reply in replies] == [
        (error, good.iv) for error in refused.values()
    ]


def test_a_derived_key_follows_its_specification(backend):
    rng = random.Random(3)
    seed = rng.randbytes(64)
    (reply,) = driver.run(backend, [Request("derive", seed)])
    nonce = reference.openssl("cbc", MASTER, bytes(16), b"\xff" * 4 + bytes(12) + seed)[-16:]
    assert (reply.status, reply.key[:16], reply.key[32:]) == (0, nonce, seed + b"\x20\0\0\0")

    pads = reference.openssl("ecb", MASTER, None, nonce + bytes([nonce[0] ^ 16]) + nonce[1:])
    raw = bytes(a ^ b for a, b in zip(pads, seed, strict=False))
    request, tag = tag_request(rng, raw, reply.key, 16)
    assert driver.run(backend, [request])[0].iv == tag
