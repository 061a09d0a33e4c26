"""AEGIS-256 on whole blocks, from draft-irtf-cfrg-aegis-aead, for tests to compare with."""

import struct
from functools import reduce
from operator import xor

BLOCK = 16


def _double(byte: int) -> int:
    return byte << 1 ^ 0x11B * (byte >> 7)


def _make_sbox() -> list[int]:
    powers = [1]
    while len(powers) < 255:
        powers.append(powers[-1] ^ _double(powers[-1]))
    inverses = [0] + [powers[-powers.index(byte)] for byte in range(1, 256)]
    return [reduce(xor, (x * 0x101 >> 8 - by & 0xFF for by in range(5)), 0x63) for x in inverses]


_SBOX = _make_sbox()


def _number(block: bytes) -> int:
    return int.from_bytes(block, "little")


def _blocks(data: bytes) -> list[int]:
    return [_number(data[at : at + BLOCK]) for at in range(0, len(data), BLOCK)]


def _aes_round(state: int) -> int:
    old, new = state.to_bytes(BLOCK, "little"), bytearray()
    for start in range(0, BLOCK, 4):
        column = [_SBOX[old[(start + 5 * row) % BLOCK]] for row in range(4)]
        total = reduce(xor, column)
        new += bytes(column[i] ^ total ^ _double(column[i] ^ column[i - 3]) for i in range(4))
    return _number(bytes(new))


def _update(state: list[int], block: int) -> None:
    state[:] = [_aes_round(state[i - 1]) ^ state[i] for i in range(6)]
    state[0] ^= block


def encrypt(key: bytes, nonce: bytes, plain: bytes, associated: bytes) -> tuple[bytes, bytes]:
    """The ciphertext, and the tag of 16 bytes."""
    fibonacci = [0, 1]
    while len(fibonacci) < 2 * BLOCK:
        fibonacci.append(sum(fibonacci[-2:]) % 256)
    (c0, c1), (k0, k1), (n0, n1) = map(_blocks, (bytes(fibonacci), key, nonce))
    state = [k0 ^ n0, k1 ^ n1, c1, c0, k0 ^ c0, k1 ^ c1]
    for block in 4 * [k0, k1, k0 ^ n0, k1 ^ n1] + _blocks(associated):
        _update(state, block)

    sealed = b""
    for block in _blocks(plain):
        stream = state[1] ^ state[4] ^ state[5] ^ state[2] & state[3]
        sealed += (block ^ stream).to_bytes(BLOCK, "little")
        _update(state, block)
    for block in 7 * [state[3] ^ _number(struct.pack("<2Q", 8 * len(associated), 8 * len(plain)))]:
        _update(state, block)
    return sealed, reduce(xor, state).to_bytes(BLOCK, "little")
