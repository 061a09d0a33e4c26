"""LUKS headers made by the host's cryptsetup, and every secret that goes with them."""

import base64
import hashlib
import json
import os
import secrets
import struct
import subprocess
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes
from cryptography.hazmat.primitives.kdf.argon2 import Argon2id

DISK_SIZE = 32 << 20
HEADER_SIZE = 288 << 10
"""Up to the end of the first key slot."""
STRIPES = 4000
KNOWN_KEY = bytes(range(64))

PBKDF2 = "--pbkdf pbkdf2 --pbkdf-force-iterations 1000"
ARGON2 = "--pbkdf argon2id --pbkdf-force-iterations 4 --pbkdf-memory 256 --pbkdf-parallel 2"
LUKS2 = "--type luks2 --luks2-keyslots-size 992k"


@dataclass(frozen=True)
class Volume:
    name: str
    device: str
    header: bytes
    passphrase: bytes
    key: bytes
    cipher: str

    @property
    def is_xts(self) -> bool:
        return "xts" in self.cipher

    @property
    def is_essiv(self) -> bool:
        return "essiv" in self.cipher

    @property
    def mapped(self) -> str:
        return f"/dev/mapper/{self.name}"

    @property
    def key_file(self) -> str:
        return f"/tmp/{self.name}.key"

    def slot_key(self) -> bytes:
        """The key of the first key slot, after checking that it does yield the volume key."""
        derive = self._luks1_slot if self.header[7] == 1 else self._luks2_slot
        slot_key, offset = derive()
        assert self._open_slot(slot_key, offset) == self.key
        return slot_key

    def _luks1_slot(self) -> tuple[bytes, int]:
        iterations, salt, sector = struct.unpack_from(">4xI32sI", self.header, 208)
        key = hashlib.pbkdf2_hmac("sha256", self.passphrase, salt, iterations, len(self.key))
        return key, sector * 512

    def _luks2_slot(self) -> tuple[bytes, int]:
        slot = json.loads(self.header[4096:16384].rstrip(b"\0"))["keyslots"]["0"]
        kdf, size = slot["kdf"], slot["area"]["key_size"]
        salt = base64.b64decode(kdf["salt"])
        if kdf["type"] == "pbkdf2":
            key = hashlib.pbkdf2_hmac("sha256", self.passphrase, salt, kdf["iterations"], size)
        else:
            costs = {"iterations": kdf["time"], "lanes": kdf["cpus"], "memory_cost": kdf["memory"]}
            key = Argon2id(salt=salt, length=size, **costs).derive(self.passphrase)
        return key, int(slot["area"]["offset"])

    def _open_slot(self, slot_key: bytes, offset: int) -> bytes:
        size = len(self.key)
        stripes = bytearray()
        for sector in range(size * STRIPES // 512):
            iv = sector.to_bytes(16, "little")
            if self.is_essiv:
                essiv = Cipher(algorithms.AES(hashlib.sha256(slot_key).digest()), modes.ECB())
                iv = essiv.encryptor().update(iv)
            cipher = Cipher(
                algorithms.AES(slot_key), modes.XTS(iv) if self.is_xts else modes.CBC(iv)
            )
            stripes += cipher.decryptor().update(self.header[offset + sector * 512 :][:512])
        merged = bytes(size)
        for start in range(0, len(stripes), size):
            key = bytes(a ^ b for a, b in zip(merged, stripes[start : start + size], strict=True))
            merged = b"".join(
                hashlib.sha256(i.to_bytes(4, "big") + key[32 * i : 32 * i + 32]).digest()
                for i in range(size // 32)
            )
        return key


def format_volume(
    folder: Path, name: str, disk: int, cipher: str, bits: int, options: str, key: bytes = b""
) -> Volume:
    image, key_file = folder / f"{name}.img", folder / f"{name}.key"
    passphrase, key = secrets.token_urlsafe(24).encode(), key[: bits // 8] or os.urandom(bits // 8)
    key_file.write_bytes(key)
    with image.open("wb") as file:
        file.truncate(DISK_SIZE)
    command = ["/sbin/cryptsetup", "luksFormat", "--batch-mode", "--disable-locks", "--key-file=-"]
    command += [f"--cipher={cipher}", f"--key-size={bits}", f"--volume-key-file={key_file}"]
    subprocess.run(
        [*command, "--hash=sha256", *options.split(), image],
        input=passphrase,
        check=True,
        stdout=subprocess.DEVNULL,
    )
    with image.open("rb") as file:
        header = file.read(HEADER_SIZE)
    return Volume(name, f"/dev/ram{disk}", header, passphrase, key, cipher)


def three_volumes(folder: Path, prefix: str) -> list[Volume]:
    """Both LUKS versions, both key derivations, both sector sizes, and two modes."""
    kinds = [
        ("aes-xts-plain64", 512, f"{LUKS2} {ARGON2} --sector-size 512"),
        ("aes-xts-plain64", 256, f"{LUKS2} {PBKDF2} --sector-size 4096"),
        ("aes-cbc-plain64", 256, f"--type luks1 {PBKDF2}"),
    ]
    return [format_volume(folder, f"{prefix}{i}", i, *kind) for i, kind in enumerate(kinds)]


def with_metadata(volume: Volume, name: str, edit: Callable[[Any], object]) -> Volume:
    """Changes LUKS2's JSON in both copies, also in ways that this cryptsetup has no command for."""
    header, size, checksum = bytearray(volume.header), 16384, slice(448, 512)
    metadata = json.loads(header[4096:size].rstrip(b"\0"))
    edit(metadata)
    for start in 0, size:
        copy = header[start : start + 4096] + json.dumps(metadata).encode().ljust(
            size - 4096, b"\0"
        )
        copy[checksum] = bytes(64)
        copy[checksum] = hashlib.sha256(copy).digest().ljust(64, b"\0")
        header[start : start + size] = copy
    return replace(volume, name=name, header=bytes(header))


def special_volumes(folder: Path) -> list[Volume]:
    """All are for the last disk."""

    def new(name: str, cipher: str, bits: int, options: str = LUKS2, key: bytes = b"") -> Volume:
        return format_volume(folder, name, 3, cipher, bits, f"{options} {PBKDF2}", key)

    def segment(name: str, **fields: str) -> Volume:
        return with_metadata(plain, name, lambda json: json["segments"]["0"].update(fields))

    def tokens(volume: Volume, name: str, *kinds: str) -> Volume:
        fields = {"keyslots": ["0"], "key_description": "disk"}
        listed = {str(number): fields | {"type": kind} for number, kind in enumerate(kinds)}
        return with_metadata(volume, name, lambda json: json["tokens"].update(listed))

    essiv, xts = "aes-cbc-essiv:sha256", "aes-xts-plain64"
    plain, flags = new("plain", xts, 256), ["high_priority", "same-cpu-crypt", "unheard-of"]
    return [
        new("essiv", essiv, 128, f"{LUKS2} --sector-size 4096"),
        new("cold-essiv", essiv, 256, "--type luks1"),
        new("detached", xts, 256, f"{LUKS2} --header {folder}/detached.img"),
        segment("twofish", encryption="twofish-xts-plain64"),
        segment("odd-text", encryption='a"\x1b[2J-b'),
        segment("fixed", size=str(1 << 20)),
        with_metadata(plain, "flags", lambda json: json["config"].update(flags=flags)),
        tokens(plain, "tokens", "unheard-of", "mock", "luks2-keyring"),
        tokens(new("cold-token", xts, 256), "cold-token", "mock"),
        new("cold-seal", xts, 256, "--type luks1"),
        new("old-xts", xts, 512, f"{LUKS2} --sector-size 4096", KNOWN_KEY),
        new("old-cbc", "aes-cbc-benbi", 192, f"{LUKS2} --sector-size 512", KNOWN_KEY),
        new("old-ctr", "aes-ctr-plain", 128, "--type luks1", KNOWN_KEY),
    ]
