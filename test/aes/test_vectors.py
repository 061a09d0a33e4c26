"""NIST's CAVP vectors for ECB, CBC and XTS, and RFC 3686's for CTR."""

import functools
import importlib.resources

import pytest

import driver
from driver import Request

VECTORS = importlib.resources.files("cryptography_vectors") / "ciphers/AES"
# XTS also has 1,200 vectors that end within a byte, which an interface of bytes cannot take.
COUNTS = {"ecb": 2138, "cbc": 2138, "ctr": 9, "xts": 2800}


def records(path):
    """Yields whether it is in an [ENCRYPT] section, and its fields."""
    encrypt = True
    for paragraph in path.read_text().split("\n\n"):
        encrypt = encrypt and "[DECRYPT]" not in paragraph
        pairs = (line.split(" = ") for line in paragraph.splitlines() if " = " in line)
        if fields := {name.upper(): value for name, value in pairs}:
            yield encrypt, fields


@functools.cache
def vectors(mode):
    """(routine, key, IV, input, output) for each."""
    found = []
    for path in sorted((VECTORS / mode.upper()).rglob("*.*")):
        for encrypt, fields in records(path):
            if int(fields.get("DATAUNITLEN", 0)) % 8:
                continue
            unit = int(fields.get("DATAUNITSEQNUMBER", 0)).to_bytes(16, "little").hex()
            iv = fields.get("IV") or fields.get("I") or unit
            plain = fields.get("PLAINTEXT") or fields["PT"]
            cipher = fields.get("CIPHERTEXT") or fields["CT"]
            routine = "ctr" if mode == "ctr" else f"{mode}_{'encrypt' if encrypt else 'decrypt'}"
            texts = (plain, cipher) if encrypt else (cipher, plain)
            found.append((routine, *map(bytes.fromhex, (fields["KEY"], iv, *texts))))
    return found


@pytest.mark.parametrize("mode", COUNTS)
def test_published_vectors(backend, mode):
    routines, keys, ivs, inputs, outputs = zip(*vectors(mode), strict=True)
    assert len(routines) == COUNTS[mode]
    wrap = "xts_wrap" if mode == "xts" else "wrap"
    wrapped = [reply.key for reply in driver.run(backend, [Request(wrap, key) for key in keys])]
    replies = driver.run(backend, list(map(Request, routines, inputs, wrapped, ivs)))
    for number, (reply, output) in enumerate(zip(replies, outputs, strict=True)):
        assert (reply.status, reply.data) == (0, output), f"vector {number}"
