"""AEGIS-256, the pager's cipher."""

import errno
import random
from dataclasses import replace

import reference

import driver
from driver import MASTER, UNTOUCHED, Request
from tools import aegis


def wrapped(raw):
    return reference.wrap(MASTER, raw, xts=False)


def flipped(data, at):
    return data[:at] + bytes([data[at] ^ 4]) + data[at + 1 :]


def test_the_reference_gives_the_drafts_vectors():
    key, nonce = b"\x10\1".ljust(32, b"\0"), b"\x10\0\2".ljust(32, b"\0")
    results = [aegis.encrypt(key, nonce, plain, b"") for plain in (bytes(16), b"")]
    assert [(sealed.hex(), tag.hex()) for sealed, tag in results] == [
        ("754fc3d8c973246dcc6d741412a4b236", "3fe91994768b332ed7f570a19ec5896e"),
        ("", "e3def978a0f054afd1e761d7553afba3"),
    ]
    # The third vector's associated data is no whole block, which changes only its tag.
    sealed, _ = aegis.encrypt(key, nonce, bytes(range(32)), bytes(range(8)) + bytes(8))
    assert sealed.hex() == "f373079ed84b2709faee373584585d60accd191db310ef5d8b11833df9dec711"


def test_both_ways(backend):
    rng = random.Random(1)
    requests, expected = [], []
    for size, aad_size in (0, 0), (16, 0), (0, 128), (48, 32), (4096, 0):
        raw, nonce, plain, aad = map(rng.randbytes, (32, 32, size, aad_size))
        sealed, tag = aegis.encrypt(raw, nonce, plain, aad)
        common = {"key": wrapped(raw), "aad": nonce + aad, **driver.random_layout(rng)}
        requests.append(Request("aegis_encrypt", plain, **common))
        requests.append(Request("aegis_decrypt", sealed, tag=tag, **common))
        expected += [(0, sealed, tag), (0, plain, tag)]
    assert [(r.status, r.data, r.tag) for r in driver.run(backend, requests)] == expected


def test_a_forgery_fails_and_gets_no_tag(backend):
    raw, nonce, plain, aad = map(random.Random(2).randbytes, (32, 32, 32, 16))
    sealed, tag = aegis.encrypt(raw, nonce, plain, aad)
    good = Request("aegis_decrypt", sealed, wrapped(raw), aad=nonce + aad, tag=tag)
    forged = [
        replace(good, **{field: flipped(getattr(good, field), at)})
        for field in ("data", "aad", "tag")
        for at in range(len(getattr(good, field)))
    ]
    replies = driver.run(backend, forged)
    assert [(r.status, r.tag) for r in replies] == [(-errno.EBADMSG, each.tag) for each in forged]


def test_refusals_write_nothing(backend):
    for routine in driver.AEGIS:
        good = Request(routine, bytes(32), wrapped(bytes(32)), aad=bytes(48))
        refused = {
            replace(good, data=bytes(31)): errno.EINVAL,
            replace(good, aad=bytes(40)): errno.EINVAL,
            replace(good, key=wrapped(bytes(16))): errno.EINVAL,
            replace(good, master=bytes(32)): errno.EKEYREJECTED,
        }
        replies = driver.run(backend, list(refused))
        assert [(-r.status, r.data, r.tag) for r in replies] == [
            (error, UNTOUCHED * len(request.data), good.tag) for request, error in refused.items()
        ]
