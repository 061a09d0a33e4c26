"""Debian's own builds of six libraries, whose ways are well known."""

import json
import re
from pathlib import Path

import pytest

LIBRARIES = Path("/usr/lib/x86_64-linux-gnu")
# Whether a secret picks an address or a branch in each. All of them spill or leave secrets.
CASES = {
    "libsodium.so": {
        "crypto_core_salsa20(output*, public*, secret*, 0)": "",
        "crypto_auth_hmacsha512(output*, public*, 100, secret*)": "",
        "crypto_stream_salsa20_xor(output*, public*, 200, public*, secret*)": "",
        "crypto_sign_ed25519_seed_keypair(output*, output*, secret*)": "",
        "crypto_generichash_blake2b(output*, 32, public*, 200, secret*, 32)": "",
    },
    "libnettle.so": {
        "nettle_serpent_encrypt(secret*, public, output*, public*)": "",
        "nettle_sha3_permute(secret-output*)": "",
        "nettle_twofish_encrypt(secret*, public, output*, public*)": "address",
    },
    "libcrypto.so": {
        "SHA512_Transform(output*, secret*)": "",
        "MD5(secret*, 100, output*)": "",
        "DES_encrypt1(output*, secret*, public)": "address",
        "OPENSSL_strnlen(secret*, 32) -> output": "branch",
    },
    "libbearssl.so": {
        "br_aes_ct64_bitslice_encrypt(public, secret*, output*)": "",
        "br_chacha20_ct_run(secret*, public*, public, output*, public)": "",
        "br_aes_big_encrypt(public, secret*, output*)": "address",
    },
    "libmbedcrypto.so": {
        "mbedtls_sha256_ret(secret*, 100, output*, 0)": "",
        "mbedtls_des_crypt_ecb(secret*, public*, output*)": "address",
    },
    "libtomcrypt.so": {
        "rc6_setup(secret*, 16, 0, output*)": "",
        "blowfish_setup(secret*, 16, 0, output*)": "address",
    },
}


@pytest.mark.parametrize(
    ("library", "entry"), [(library, entry) for library in CASES for entry in CASES[library]]
)
def test_addresses_and_branches(library, entry, verify):
    def check(*options):
        done = verify("--format=json", "--entry", entry, *options, LIBRARIES / library)
        assert done.returncode == 1, done.stderr
        return json.loads(done.stdout)["functions"][0]

    function = check()
    # Some choose their code through a pointer. Check what it leads to at first.
    if advice := re.findall(r"--resolve (\S+)", " ".join(g["reason"] for g in function["unknown"])):
        function = check(*(f"--resolve={each}" for each in advice))
    assert [gap["reason"] for gap in function["unknown"]] == []
    rules = {finding["rule"] for finding in function["findings"]}
    assert rules & {"address", "branch"} == set(CASES[library][entry].split())
