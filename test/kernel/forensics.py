"""What someone with a memory dump would look for, and the looking."""

import hashlib
import os
import subprocess
import tempfile
from collections.abc import Iterator
from functools import reduce
from operator import xor
from pathlib import Path

from luks import Volume

Needles = dict[bytes, str]
"""Byte strings, and the secret that each would give away."""
PAGE_SIZE = 4096
SCHEDULE_SIZE = 240


def _multiply(a: int, b: int) -> int:
    product = 0
    for bit in range(8):
        product ^= a * (b >> bit & 1)
        a = (a << 1) ^ (0x11B if a & 0x80 else 0)
    return product


def _substitute(byte: int) -> int:
    inverse = next((x for x in range(256) if _multiply(byte, x) == 1), 0)
    return reduce(xor, ((inverse * 0x101) >> (8 - turn) & 0xFF for turn in range(5)), 0x63)


SBOX = bytes(map(_substitute, range(256)))


def round_keys(key: bytes) -> list[bytes]:
    schedule, constant = key, 1
    while len(schedule) < 4 * len(key) + 112:
        word = schedule[-4:]
        if len(schedule) % len(key) == 0:
            word = (word[1:] + word[:1]).translate(SBOX)
            word, constant = bytes([word[0] ^ constant]) + word[1:], _multiply(constant, 2)
        elif len(key) == 32 and len(schedule) % 16 == 0:
            word = word.translate(SBOX)
        schedule += bytes(map(xor, word, schedule[-len(key) :]))
    return list(pieces(schedule, 16))


def for_decryption(round_key: bytes) -> bytes:
    """InvMixColumns, as the equivalent inverse cipher keeps its round keys."""
    return bytes(
        reduce(xor, (_multiply(column[(row + i) % 4], m) for i, m in enumerate((14, 11, 13, 9))))
        for column in pieces(round_key, 4)
        for row in range(4)
    )


def pieces(data: bytes, size: int) -> Iterator[bytes]:
    return (data[start : start + size] for start in range(0, len(data) - size + 1, size))


def _swapped(data: bytes) -> bytes:
    """As code that loads big-endian words holds it."""
    return b"".join(word[::-1] for word in pieces(data, 4))


def aes_keys(key: bytes, is_xts: bool) -> list[bytes]:
    return list(pieces(key, len(key) // 2)) if is_xts else [key]


def key_needles(name: str, key: bytes, is_xts: bool = False) -> Needles:
    needles: Needles = {}
    for aes_key in aes_keys(key, is_xts):
        for round_key in round_keys(aes_key):
            for form in (round_key, for_decryption(round_key)):
                needles |= dict.fromkeys((form, _swapped(form)), f"{name}: round key")
    for piece in pieces(key, 16):
        needles |= dict.fromkeys((piece, piece.hex().encode()), name)
    return needles


def volume_needles(volume: Volume) -> Needles:
    needles = key_needles(f"{volume.name} key", volume.key, volume.is_xts)
    needles |= key_needles(f"{volume.name} slot key", volume.slot_key(), volume.is_xts)
    if volume.is_essiv:
        for name, key in {"": volume.key, "slot ": volume.slot_key()}.items():
            needles |= key_needles(f"{volume.name} {name}ESSIV key", hashlib.sha256(key).digest())
    # PBKDF2 keeps the passphrase under HMAC's two pads.
    for pad in (0, 0x36, 0x5C):
        for piece in pieces(bytes(byte ^ pad for byte in volume.passphrase), 16):
            needles |= dict.fromkeys((piece, _swapped(piece)), f"{volume.name} passphrase")
    return needles


def master_needles(key: bytes, as_stored: bytes) -> Needles:
    """Even a quarter of the master key counts, also as a backtrace would print it."""
    needles = key_needles("master key", key)
    for piece in pieces(key, 8):
        needles |= dict.fromkeys((piece, piece[::-1].hex().encode()), "master key")
    # An AArch64 register holds only 32 bits of it.
    size = 16 if len(as_stored) == 64 else 8
    return needles | dict.fromkeys(pieces(as_stored, size), "master key")


def search(find_bytes: Path, dump: Path, needles: Needles) -> set[str]:
    wanted = "\n".join(needle.hex() for needle in needles)
    found = subprocess.check_output([find_bytes, dump], input=wanted, text=True)
    return {needles[bytes.fromhex(line)] for line in found.split()}


def _changed_parts(dump: Path, earlier: Path) -> Iterator[bytes]:
    """Each page that differs, with enough on either side to complete a key schedule."""
    with dump.open("rb") as new, earlier.open("rb") as old:
        for start in range(0, dump.stat().st_size, PAGE_SIZE):
            if new.read(PAGE_SIZE) != old.read(PAGE_SIZE):
                first = max(0, start - SCHEDULE_SIZE)
                yield os.pread(new.fileno(), PAGE_SIZE + 2 * SCHEDULE_SIZE, first)


def aeskeyfind(dump: Path, since: Path = Path("/dev/zero")) -> set[bytes]:
    """It is slow, so it may leave out a key schedule that lay in the same place in `since`."""
    with tempfile.NamedTemporaryFile(dir=dump.parent) as changes:
        changes.writelines(_changed_parts(dump, since))
        changes.flush()
        found = subprocess.check_output(["aeskeyfind", "-q", changes.name], text=True)
    return set(map(bytes.fromhex, found.split()))
