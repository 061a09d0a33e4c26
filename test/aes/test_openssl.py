"""Seeded comparisons with OpenSSL."""

import functools
import itertools
import os
import random

import pytest
import reference

import driver
from driver import Request

SEED = int(os.environ.get("ONSOC_SEED", "1"))
KEY_SIZES = 16, 24, 32


def case(rng, routine, key_size, size, **fields):
    """A request with random contents and layout, and the output and IV that it should give."""
    xts = routine.startswith("xts")
    master, raw = rng.randbytes(32), rng.randbytes(key_size * (1 + xts))
    fields = {"iv": rng.randbytes(16)} | driver.random_layout(rng) | fields
    wrapped = reference.wrap(master, raw, xts)
    request = Request(routine, rng.randbytes(size), wrapped, master=master, **fields)
    return request, reference.crypt(routine, raw, request.iv, request.data, request.first_block)


def check(command, cases):
    requests = [request for request, _ in cases]
    for (request, expected), reply in zip(cases, driver.run(command, requests), strict=True):
        assert (reply.status, reply.data, reply.iv) == (0, *expected), request


@functools.cache
def every_size(routine):
    """Each count of blocks up to two of the largest batches and a remainder, and long ones."""
    rng = random.Random(f"{SEED} {routine}")
    sizes = [*range(0, 48 * 16, 16), 4096, 16 * rng.randrange(300, 1200)]
    if routine[:3] in ("ctr", "xts"):
        sizes += [*range(1, 48), *(size + rng.randrange(1, 16) for size in sizes)]
    if routine[:3] == "xts":
        sizes = [size for size in sizes if size >= 16]
    return [case(rng, routine, key_size, size) for key_size in KEY_SIZES for size in sizes]


@pytest.mark.parametrize("routine", driver.SIMPLE_MODES)
def test_sizes_and_alignments(implementation, routine):
    check(implementation, every_size(routine))


def test_counter_carries_through_every_word(backend):
    rng = random.Random(SEED)
    counters = [
        (rng.getrandbits(128) << bits) - before
        for bits in (8, 32, 64, 96, 128)
        for before in (0, 1, 2, 3, 7, 16, 21, 40, 41)
    ]
    ivs = [(counter % 2**128).to_bytes(16, "big") for counter in counters]
    check(backend, [case(rng, "ctr", rng.choice(KEY_SIZES), 40 * 16 + 3, iv=iv) for iv in ivs])


@functools.cache
def continuations():
    rng = random.Random(SEED)
    blocks = [1, 2, 127, 128, 255, 256, 2**32 - 1, *(rng.getrandbits(n) for n in range(2, 33))]
    return [
        case(rng, routine, rng.choice(KEY_SIZES), rng.randrange(16, 400), first_block=block)
        for routine in ("xts_encrypt", "xts_decrypt")
        for block in blocks
    ]


def test_xts_starts_at_any_block(backend):
    check(backend, continuations())


@pytest.mark.parametrize("routine", ["xts_encrypt", "xts_decrypt"])
def test_xts_in_chunks_is_one_unit(backend, routine):
    rng = random.Random(SEED)
    whole, (expected, _) = case(rng, routine, 32, 4 * 4096 - 5)
    chunks = [
        Request(routine, whole.data[at : at + 4096], whole.key, whole.iv, whole.master, at // 16)
        for at in range(0, len(whole.data), 4096)
    ]
    assert b"".join(reply.data for reply in driver.run(backend, chunks)) == expected


@functools.cache
def sectors(routine):
    """Every remainder of a group of four, with stealing, and with carries through the IV."""
    rng = random.Random(f"{SEED} {routine}")
    shapes = [(size, count) for size in (16, 17, 100, 512) for count in range(1, 10)] + [(4096, 8)]
    cases = []
    for key_size, (size, count) in itertools.product(KEY_SIZES, shapes):
        number = (rng.getrandbits(128) << rng.choice((0, 8, 32, 64, 128))) - rng.randrange(count)
        raw, iv = rng.randbytes(2 * key_size), (number % 2**128).to_bytes(16, "little")
        key = reference.wrap(driver.MASTER, raw, xts=True)
        data = rng.randbytes(size * count)
        request = Request(routine, data, key, iv, count=count, **driver.random_layout(rng))
        cases.append((request, (reference.xts_sectors(routine, raw, iv, data, size), iv)))
    return cases


@pytest.mark.parametrize("routine", driver.SECTOR_MODES)
def test_sectors_are_consecutive_units(implementation, routine):
    check(implementation, sectors(routine))
