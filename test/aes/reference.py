"""What each routine should give, from OpenSSL."""

import ctypes
from ctypes import c_char_p, c_int, c_void_p

from cryptography.hazmat.primitives.ciphers.aead import AESGCM

BLOCK = 16
FORMAT_XTS = 0x100

_crypto = ctypes.CDLL("libcrypto.so.3")
_crypto.EVP_CIPHER_CTX_new.restype = c_void_p
_crypto.EVP_get_cipherbyname.restype = c_void_p
_crypto.EVP_CipherInit_ex.argtypes = c_void_p, c_void_p, c_void_p, c_char_p, c_char_p, c_int
_context = c_void_p(_crypto.EVP_CIPHER_CTX_new())


def openssl(mode: str, key: bytes, iv: bytes | None, data: bytes, encrypt: bool = True) -> bytes:
    bits = len(key) * (4 if mode == "xts" else 8)
    cipher = _crypto.EVP_get_cipherbyname(f"aes-{bits}-{mode}".encode())
    out, size = ctypes.create_string_buffer(len(data)), c_int()
    assert cipher
    assert _crypto.EVP_CipherInit_ex(_context, cipher, None, key, iv, encrypt)
    assert _crypto.EVP_CIPHER_CTX_set_padding(_context, 0)
    assert _crypto.EVP_CipherUpdate(_context, out, ctypes.byref(size), data, len(data))
    assert size.value == len(data)
    return out.raw


def _number(block: bytes) -> int:
    return int.from_bytes(block, "little")


def _block(number: int) -> bytes:
    return number.to_bytes(BLOCK, "little")


def _multiply(a: int, b: int) -> int:
    """In XTS's field."""
    product = 0
    while b:
        product ^= a * (b & 1)
        a = a << 1 ^ (a >> 127) * (1 << 128 | 0x87)
        b >>= 1
    return product


def xts_from_ecb(key: bytes, iv: bytes, data: bytes, encrypt: bool, first_block: int) -> bytes:
    """OpenSSL's XTS has no 192-bit keys, and cannot start in the middle."""
    data_key, tweak_key = key[: len(key) // 2], key[len(key) // 2 :]
    power = 1
    for bit in f"{first_block:b}":
        power = _multiply(_multiply(power, power), 1 + int(bit))
    tweaks = [_multiply(_number(openssl("ecb", tweak_key, None, iv)), power)]
    blocks = [data[at : at + BLOCK] for at in range(0, len(data), BLOCK)]
    for _ in blocks[1:]:
        tweaks.append(_multiply(tweaks[-1], 2))

    def one(block: bytes, tweak: int) -> bytes:
        result = openssl("ecb", data_key, None, _block(_number(block) ^ tweak), encrypt)
        return _block(_number(result) ^ tweak)

    if not (rest := len(data) % BLOCK):
        return b"".join(map(one, blocks, tweaks))
    first, second = tweaks[-2:] if encrypt else tweaks[:-3:-1]
    victim = one(blocks[-2], first)
    ending = one(blocks[-1] + victim[rest:], second) + victim[:rest]
    return b"".join(map(one, blocks[:-2], tweaks)) + ending


def crypt(
    routine: str, key: bytes, iv: bytes, data: bytes, first_block: int = 0
) -> tuple[bytes, bytes]:
    """The output, and the IV afterwards."""
    mode, encrypt = routine[:3], not routine.endswith("decrypt")
    if mode == "xts" and (first_block or len(key) == 48):
        return xts_from_ecb(key, iv, data, encrypt, first_block), iv
    output = openssl(mode, key, iv, data, encrypt)
    if mode == "cbc":
        iv = (iv + (output if encrypt else data))[-BLOCK:]
    if mode == "ctr":
        counter = int.from_bytes(iv, "big") + (len(data) + BLOCK - 1) // BLOCK
        iv = (counter % 2**128).to_bytes(BLOCK, "big")
    return output, iv


def xts_sectors(routine: str, key: bytes, iv: bytes, data: bytes, size: int) -> bytes:
    single, output = routine.removesuffix("_sectors"), b""
    for number, at in enumerate(range(0, len(data), size), _number(iv)):
        output += crypt(single, key, _block(number % 2**128), data[at : at + size])[0]
    return output


def gcm(key: bytes, nonce: bytes, plain: bytes, aad: bytes) -> tuple[bytes, bytes]:
    """The ciphertext and the tag."""
    sealed = AESGCM(key).encrypt(nonce, plain, aad)
    return sealed[:-BLOCK], sealed[-BLOCK:]


def wrap(master: bytes, raw: bytes, xts: bool) -> bytes:
    """A struct onsoc_aes_key, as docs/aes.md specifies it."""

    def encrypt(number: int) -> int:
        return _number(openssl("ecb", master, None, _block(number)))

    size = len(raw) // 2 if xts else len(raw)
    key_format = size | FORMAT_XTS * xts
    blocks = [_number(end) for key in (raw[:size], raw[-size:]) for end in (key[:16], key[-16:])]
    nonce = encrypt(key_format)
    for block in blocks:
        nonce = encrypt(nonce ^ block)
    wrapped = [block ^ encrypt(nonce ^ BLOCK * i) for i, block in enumerate(blocks)]
    check = encrypt(nonce ^ key_format ^ wrapped[0] ^ wrapped[1] ^ wrapped[2] ^ wrapped[3])
    return b"".join(map(_block, [nonce, check, *wrapped])) + key_format.to_bytes(4, "little")


def self_test_answer(key_size: int) -> bytes:
    """As runtime/aes_onsoc/library/self_test.c describes it."""
    data = pattern = bytes(i % 251 for i in range(135 * BLOCK + 5))
    pair, key, iv = data[32 : 32 + 2 * key_size], data[32 : 32 + key_size], data[96:112]
    data, _ = crypt("xts_encrypt", pair, iv, data)
    data = xts_sectors("xts_encrypt", pair, iv, data[:365], 73) + data[365:]
    data, _ = crypt("ctr", key, iv, data)
    data, tag = gcm(key, iv[:12], data, pattern)
    data, _ = crypt("ecb_encrypt", key, iv, data[: 135 * BLOCK])
    return crypt("cbc_encrypt", key, tag, data)[1]
