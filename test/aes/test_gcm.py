"""GCM: NIST's vectors, a comparison with OpenSSL, and forgeries."""

import errno
import functools
import os
import random
from dataclasses import replace

import pytest
import reference
from test_keys import check_refused, flip
from test_vectors import VECTORS, records

import driver
from driver import MASTER, UNTOUCHED, Request

SEED = int(os.environ.get("ONSOC_SEED", "1"))


@functools.cache
def published():
    """Requests for the vectors with our nonce's and tag's sizes, with status, output and tag."""
    cases = []
    for path in sorted((VECTORS / "GCM").iterdir()):
        for _, fields in records(path):
            if (len(fields.get("IV", "")), len(fields.get("TAG", ""))) != (24, 32):
                continue
            raw, nonce, aad, text, tag = (
                bytes.fromhex(fields[name]) for name in ("KEY", "IV", "AAD", "CT", "TAG")
            )
            key = reference.wrap(MASTER, raw, xts=False)
            decrypt = Request("gcm_decrypt", text, key, nonce, aad=aad, tag=tag)
            if "PT" not in fields:
                cases.append((decrypt, (-errno.EBADMSG, UNTOUCHED * len(text), tag)))
                continue
            plain = bytes.fromhex(fields["PT"])
            cases.append((decrypt, (0, plain, tag)))
            cases.append((Request("gcm_encrypt", plain, key, nonce, aad=aad), (0, text, tag)))
    return cases


def check(command, cases):
    replies = driver.run(command, [request for request, _ in cases])
    for (request, expected), reply in zip(cases, replies, strict=True):
        assert (reply.status, reply.data, reply.tag) == expected, request


def test_published_vectors(backend):
    statuses = [expected[0] for _, expected in published()]
    assert (statuses.count(0), statuses.count(-errno.EBADMSG)) == (3346, 577)
    check(backend, published())


def both_ways(rng, key_size, size, aad_size):
    raw, nonce, plain, aad = map(rng.randbytes, (key_size, 12, size, aad_size))
    text, tag = reference.gcm(raw, nonce, plain, aad)
    key = reference.wrap(MASTER, raw, xts=False)
    encrypt = Request("gcm_encrypt", plain, key, nonce, aad=aad, **driver.random_layout(rng))
    decrypt = replace(encrypt, routine="gcm_decrypt", data=text, tag=tag)
    return [(encrypt, (0, text, tag)), (decrypt, (0, plain, tag))]


@functools.cache
def every_size():
    """Each count of blocks up to two batches, and around where the stitched loop takes over."""
    rng = random.Random(SEED)
    whole = [*range(0, 40 * 16, 16), *range(2032, 2048 + 17 * 16, 16), 4096 + 16]
    sizes = [*whole, *range(1, 16), *(size + rng.randrange(1, 16) for size in whole)]
    return [
        case
        for key_size in (16, 24, 32)
        for size, aad_size in zip(sizes, rng.sample(sizes, len(sizes)), strict=True)
        for case in both_ways(rng, key_size, size, aad_size)
    ]


def test_sizes_and_alignments(implementation):
    check(implementation, every_size())


def test_a_forgery_releases_nothing(implementation):
    (_, _), (good, _) = both_ways(random.Random(SEED), 32, 341, 21)
    good = replace(good, in_place=False)
    forged = [replace(good, tag=flip(good.tag, bit)) for bit in range(128)]
    for field in "data", "aad", "iv":
        original = getattr(good, field)
        bits = range(0, 8 * len(original), 43)
        forged += [replace(good, **{field: flip(original, bit)}) for bit in bits]
    forged += [replace(good, data=good.data + b"\0"), replace(good, aad=good.aad + b"\0")]
    forged = [replace(request, iv=request.iv.ljust(16, b"\0")) for request in forged]
    check_refused(implementation, forged, errno.EBADMSG)

    (reply,) = driver.run(implementation, [replace(forged[0], in_place=True)])
    assert (reply.status, reply.data) == (-errno.EBADMSG, good.data)


@pytest.mark.parametrize("arch", ["x86_64", "aarch64"])
def test_a_message_that_would_wrap_the_counter_is_refused(driver_for, arch):
    cases = both_ways(random.Random(SEED), 32, 0, 0)
    requests = [replace(request, iv=bytes(16), excess=16) for request, _ in cases]
    check_refused((*driver_for(arch), "api"), requests, errno.EINVAL)


def test_a_hash_in_pieces_gives_the_tag_and_hides_its_digests(backend):
    first, last, check_only = 1, 2, 4
    rng = random.Random(SEED)
    for key_size in 16, 24, 32:
        raw, nonce, plain, aad = map(rng.randbytes, (key_size, 12, 700, 21))
        text, tag = reference.gcm(raw, nonce, plain, aad)
        key = reference.wrap(MASTER, raw, xts=False)

        def run(data, state, old, new, flags, given=bytes(16), kept=16, key=key):
            mask = (b"\xff" * kept).ljust(16, b"\0")
            piece = old + new + mask + flags.to_bytes(4, "little") + given
            (reply,) = driver.run(backend, [Request("gcm_hash", data, key, aad=piece, tag=state)])
            return reply.status, reply.tag

        salts = [rng.randbytes(12) + bytes(4) for _ in range(4)]
        # A hash of one block is still that block, reversed. Only the pad stands over it.
        _, state = run(aad[:16], UNTOUCHED * 16, salts[0], salts[1], first)
        pad = reference.openssl("ecb", raw, None, salts[1])
        assert bytes(a ^ b for a, b in zip(state, pad, strict=True)) == aad[15::-1]

        _, state = run(aad[16:], state, salts[1], salts[2], 0)
        _, state = run(text, state, salts[2], salts[3], 0)
        lengths = (8 * len(aad) << 64 | 8 * len(text)).to_bytes(16, "big")
        end = functools.partial(run, lengths, state, salts[3], nonce + b"\0\0\0\1")
        assert end(last) == (0, tag)
        assert end(last, kept=12) == (0, tag[:12] + bytes(4))
        assert end(last | check_only, tag[:12] + bytes(4), 12) == (0, state)
        assert end(last | check_only, flip(tag, 127)) == (-errno.EBADMSG, state)
