"""The construction of docs/sealing.md, with OpenSSL's AES."""

import itertools

from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes

from tools.execution.call import STACK, STACK_SIZE
from tools.execution.recording import Recording

WORD = 1 << 64


def whole_pad(key: int, nonce: int, address: int) -> int:
    permutation = Cipher(algorithms.AES(bytes(16)), modes.ECB()).encryptor()
    block = permutation.update((key ^ nonce ^ address << 64).to_bytes(16, "little"))
    return int.from_bytes(block, "little") ^ key


def sealed_stores(run: Recording) -> list[tuple[int, int, int]]:
    """Each nonce, and the address and the ciphertext of the store after it."""
    stored = [
        (access.address, int.from_bytes(access.stored, "little"))
        for access in run.accesses
        if access.stored and STACK <= access.address < STACK + STACK_SIZE
    ]
    pairs = itertools.pairwise(stored)
    return [(nonce, at, text) for (_, nonce), (at, text) in pairs if 0 < nonce < len(stored)]
