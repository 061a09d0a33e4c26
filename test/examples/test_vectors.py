"""The examples give the published results, and OpenSSL's at every length, on every target."""

import hmac
import random
import subprocess

import pytest
from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes
from cryptography.hazmat.primitives.poly1305 import Poly1305

from tools.paths import ONSOC_CC, ROOT
from tools.targets import LINK_FLAGS, STOCK_CC, TARGETS

h = bytes.fromhex

# (key, iv, message, result)
PUBLISHED = {
    "chacha20": [
        (  # RFC 8439, 2.4.2
            bytes(range(32)),
            h("01000000 000000000000004a00000000"),
            b"Ladies and Gentlemen of the class of '99: If I could offer you only one tip for "
            b"the future, sunscreen would be it.",
            "6e2e359a2568f98041ba0728dd0d6981e97e7aec1d4360c20a27afccfd9fae0b"
            "f91b65c5524733ab8f593dabcd62b3571639d624e65152ab8f530c359f0861d8"
            "07ca0dbf500d6a6156a38e088a22b65e52bc514d16ccf806818ce91ab7793736"
            "5af90bbf74a35be6b40b8eedf2785e42874d",
        ),
        (  # RFC 8439, A.2, #1
            bytes(32),
            bytes(16),
            bytes(64),
            "76b8e0ada0f13d90405d6ae55386bd28bdd219b8a08ded1aa836efcc8b770dc7"
            "da41597c5157488d7724e03fb8d84a376a43b8f41518a11cc387b669b2ee6586",
        ),
    ],
    "poly1305": [
        (  # RFC 8439, 2.5.2
            h("85d6be7857556d337f4452fe42d506a80103808afb0db2fd4abff6af4149f51b"),
            b"",
            b"Cryptographic Forum Research Group",
            "a8061dc1305136c6c22b8baf0c0127a9",
        ),
        # RFC 8439, A.3, #5 to #9: the carries and the final reduction.
        (h("02" + "00" * 31), b"", h("ff" * 16), "03" + "00" * 15),
        (h("02" + "00" * 15 + "ff" * 16), b"", h("02" + "00" * 15), "03" + "00" * 15),
        (
            h("01" + "00" * 31),
            b"",
            h("ff" * 16 + "f0" + "ff" * 15 + "11" + "00" * 15),
            "05" + "00" * 15,
        ),
        (h("01" + "00" * 31), b"", h("ff" * 16 + "fb" + "fe" * 15 + "01" * 16), "00" * 16),
        (h("02" + "00" * 31), b"", h("fd" + "ff" * 15), "fa" + "ff" * 15),
    ],
    "hmac_sha256": [
        # RFC 4231, cases 1, 2, 3 and 6.
        (
            b"\x0b" * 20,
            b"",
            b"Hi There",
            "b0344c61d8db38535ca8afceaf0bf12b881dc200c9833da726e9376c2e32cff7",
        ),
        (
            b"Jefe",
            b"",
            b"what do ya want for nothing?",
            "5bdcc146bf60754e6a042426089575c75a003f089d2739839dec58b964ec3843",
        ),
        (
            b"\xaa" * 20,
            b"",
            b"\xdd" * 50,
            "773ea91e36800e46854db8ebd09181a72959098b3ef8c122d9635514ced565fe",
        ),
        (
            b"\xaa" * 131,
            b"",
            b"Test Using Larger Than Block-Size Key - Hash Key First",
            "60e431591ee0b67f0d8a26aacbf5b77f8e0bc6213728c5140546040f0ee37f54",
        ),
    ],
    "aes128_ctr": [
        (  # NIST SP 800-38A, F.5.1
            h("2b7e151628aed2a6abf7158809cf4f3c"),
            bytes(range(0xF0, 0x100)),
            h(
                "6bc1bee22e409f96e93d7e117393172aae2d8a571e03ac9c9eb76fac45af8e51"
                "30c81c46a35ce411e5fbc1191a0a52eff69f2445df4f9b17ad2b417be66c3710"
            ),
            "874d6191b620e3261bef6864990db6ce9806f66b7970fdff8617187bb9fffdff"
            "5ae4df3edbd5d35e5b4f09020db03eab1e031dda2fbe03d1792170a0f3009cee",
        ),
    ],
}


def computed_by_openssl(example):
    """Vectors like the published ones, for every length up to a few blocks."""
    rng = random.Random(example)
    for size in range(200):
        message = rng.randbytes(size)
        if example == "chacha20":
            key, iv = rng.randbytes(32), rng.randbytes(16)
            result = Cipher(algorithms.ChaCha20(key, iv), None).encryptor().update(message)
        elif example == "aes128_ctr":
            key, iv = rng.randbytes(16), rng.randbytes(8) + h("ff" * 7 + "fd")  # It will carry.
            result = Cipher(algorithms.AES(key), modes.CTR(iv)).encryptor().update(message)
        elif example == "poly1305":
            key, iv = rng.randbytes(32), b""
            if size % 2:  # The largest limbs.
                key, message = b"\xff" * 32, b"\xff" * size
            result = Poly1305.generate_tag(key, message)
        else:
            key, iv = rng.randbytes(size * 7 % 200), b""
            result = hmac.digest(key, message, "sha256")
        yield key, iv, message, result.hex()


def examples_for(target):
    return [name for name in PUBLISHED if target.aes_flags or name != "aes128_ctr"]


@pytest.mark.parametrize("target", TARGETS.values(), ids=TARGETS)
@pytest.mark.parametrize("compiler", [STOCK_CC, (ONSOC_CC,)], ids=["stock", "confined"])
def test_vectors(compiler, target, tmp_path):
    examples, program = examples_for(target), tmp_path / "examples"
    sources = [ROOT / "examples" / f"{name}.c" for name in ("main", *examples)]
    flags = [*target.flags, *target.aes_flags, *LINK_FLAGS, "-O2", "-Wall", "-Wextra", "-Werror"]
    subprocess.run([*compiler, *flags, *sources, "-o", program], check=True)

    for example in examples:
        vectors = [*PUBLISHED[example], *computed_by_openssl(example)]
        requests = "".join(
            f"{example} {' '.join(field.hex() or '-' for field in vector[:3])}\n"
            for vector in vectors
        )
        answers = subprocess.check_output([*target.emulator, program], input=requests, text=True)
        assert answers.splitlines() == [vector[3] for vector in vectors], example
