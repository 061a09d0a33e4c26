"""Wrapped keys, and requests that must be refused."""

import errno
import random
from dataclasses import replace

import pytest
import reference

import driver
from driver import MASTER, MODES, UNTOUCHED, Request

LARGEST_UNIT = 16 << 20


def good_request(routine, size=64):
    xts = routine.startswith("xts")
    key = reference.wrap(MASTER, bytes(range(32)), xts)
    request = Request(routine, bytes(size), key, iv=bytes(range(16)))
    if routine == "gcm_decrypt":
        text, tag = reference.gcm(bytes(range(32)), request.iv[:12], request.data, b"")
        return replace(request, data=text, tag=tag)
    return request


def flip(data, bit):
    return (int.from_bytes(data, "little") ^ 1 << bit).to_bytes(len(data), "little")


def check_refused(command, requests, error):
    for request, reply in zip(requests, driver.run(command, requests), strict=True):
        untouched = UNTOUCHED * len(request.data)
        assert reply == driver.Reply(-error, untouched, request.iv, request.key, request.tag)


def test_wrapping_follows_its_specification(implementation):
    rng = random.Random(1)
    requests = [
        Request(routine, rng.randbytes(size * keys), master=rng.randbytes(32), in_gap=gap)
        for routine, keys in (("wrap", 1), ("xts_wrap", 2))
        for size in (16, 24, 32)
        for gap in range(8)
    ]
    for request, reply in zip(requests, driver.run(implementation, requests), strict=True):
        expected = reference.wrap(request.master, request.data, request.routine == "xts_wrap")
        assert (reply.status, reply.key) == (0, expected)


def test_related_keys_share_no_pad(backend):
    """Otherwise whoever knows one key could take the pad off another."""
    keys = [bytes(64), *(flip(bytes(64), bit) for bit in range(0, 512, 37))]
    replies = driver.run(backend, [Request("xts_wrap", key) for key in keys])
    pads = {
        bytes(a ^ b for a, b in zip(key[at : at + 16], reply.key[32 + at :], strict=False))
        for key, reply in zip(keys, replies, strict=True)
        for at in range(0, 64, 16)
    }
    assert len(pads) == 4 * len(keys)


def test_wrong_key_size(implementation):
    sizes = 0, 1, 15, 17, 20, 31, 40, 128
    requests = [Request("wrap", bytes(size)) for size in (*sizes, 33, 48, 64)]
    requests += [Request("xts_wrap", bytes(size)) for size in (*sizes, 16, 24)]
    if implementation[-1] == "api":  # These would pass for a format, or once halved.
        requests += [Request("wrap", bytes(0x110)), Request("xts_wrap", bytes(33))]
    check_refused(implementation, requests, errno.EINVAL)


def test_wrong_length(implementation):
    requests = [
        good_request(routine, size)
        for routine in MODES
        for size in {"ctr": (), "gcm": (), "xts": (0, 1, 15)}.get(routine[:3], (1, 15, 17, 4095))
    ]
    check_refused(implementation, requests, errno.EINVAL)


def test_key_of_the_other_kind(implementation):
    requests = [
        replace(good_request("ctr" if routine[:3] == "xts" else "xts_encrypt"), routine=routine)
        for routine in MODES
    ]
    requests += [Request(routine, bytes(16), key=bytes(100)) for routine in MODES]
    check_refused(implementation, requests, errno.EINVAL)


def test_wrong_or_lost_master_key(implementation):
    masters = [bytes(32), *(flip(MASTER, bit) for bit in range(0, 256, 17))]
    good = [*map(good_request, MODES), good_request("ecb_encrypt", 0)]
    assert {reply.status for reply in driver.run(implementation, good)} == {0}
    requests = [replace(request, master=master) for request in good for master in masters]
    check_refused(implementation, requests, errno.EKEYREJECTED)


def test_any_damaged_bit_is_noticed(implementation):
    requests = []
    for good in good_request("ctr"), good_request("xts_decrypt"):
        requests += [replace(good, key=flip(good.key, bit)) for bit in range(8 * 96)]
        requests.append(replace(good, key=good.key[:96] + b"\x18" + good.key[97:]))
    check_refused(implementation, requests, errno.EKEYREJECTED)


@pytest.mark.parametrize("arch", driver.LIBRARIES)
def test_equal_xts_halves_are_refused(driver_for, arch):
    api = *driver_for(arch), "api"
    equal = [2 * random.Random(size).randbytes(size) for size in (16, 24, 32)]
    check_refused(api, [Request("xts_wrap", key) for key in (*equal, bytes(64))], errno.EINVAL)
    nearly = [Request("xts_wrap", flip(key, bit)) for key in equal for bit in range(8 * len(key))]
    assert {reply.status for reply in driver.run(api, nearly)} == {0}


def test_data_under_equal_xts_halves_stays_readable(backend):
    raw, plain = 2 * bytes(range(32)), bytes(range(100))
    stored = reference.xts_from_ecb(raw, bytes(16), plain, encrypt=True, first_block=0)
    (wrapped,) = driver.run(backend, [Request("xts_wrap", raw)])
    assert wrapped.key == reference.wrap(MASTER, raw, xts=True)
    (reply,) = driver.run((*backend[:-1], "api"), [Request("xts_decrypt", stored, wrapped.key)])
    assert (reply.status, reply.data) == (0, plain)


@pytest.mark.parametrize("routine", driver.SECTOR_MODES)
def test_no_sectors_and_more_than_memory_holds(driver_for, routine):
    api = *driver_for("x86_64"), "api"
    check_refused(api, [replace(good_request(routine), count=0)], 0)
    check_refused(api, [replace(good_request(routine), count=4, excess=1 << 30)], errno.EINVAL)


@pytest.mark.parametrize("routine", ["xts_encrypt", "xts_encrypt_sectors"])
@pytest.mark.parametrize("arch", driver.LIBRARIES)
def test_an_overlong_xts_unit_is_not_encrypted(driver_for, arch, routine):
    request = good_request(routine, LARGEST_UNIT + 1)
    (reply,) = driver.run((*driver_for(arch), "api"), [request])
    assert (reply.status, reply.data.strip(UNTOUCHED)) == (-errno.EINVAL, b"")


def test_the_longest_xts_unit_is_encrypted_and_a_longer_one_stays_readable(driver_for):
    api, raw = (*driver_for("x86_64"), "api"), bytes(range(32))
    longest = good_request("xts_encrypt", LARGEST_UNIT)
    stored = reference.openssl("xts", raw, longest.iv, longest.data)
    tail = reference.xts_from_ecb(raw, longest.iv, bytes(20), encrypt=True, first_block=1 << 20)
    longer = replace(longest, routine="xts_decrypt", data=stored + tail)
    encrypted, decrypted = driver.run(api, [longest, longer])
    assert (encrypted.status, encrypted.data == stored) == (0, True)
    assert (decrypted.status, decrypted.data.strip(b"\0")) == (0, b"")
