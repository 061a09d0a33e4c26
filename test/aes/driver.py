"""Builds driver.c, and sends it requests."""

import io
import random
import struct
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from tools.aes_backends import AES_BACKENDS
from tools.paths import BUILD, ROOT
from tools.targets import LINK_FLAGS, STOCK_CC, TARGETS

LIBRARIES = {
    "x86_64": BUILD / "lib/libonsoc_aes.a",
    "aarch64": BUILD / "lib/aarch64-linux-gnu/libonsoc_aes.a",
    "arm": BUILD / "lib/arm-linux-gnueabihf/libonsoc_aes.a",
}
BACKENDS = {name: arch for arch, names in AES_BACKENDS.items() for name in names}
SIMPLE_MODES = (
    *("ecb_encrypt", "ecb_decrypt", "cbc_encrypt", "cbc_decrypt"),
    *("ctr", "xts_encrypt", "xts_decrypt"),
)
SECTOR_MODES = "xts_encrypt_sectors", "xts_decrypt_sectors"
MODES = *SIMPLE_MODES, *SECTOR_MODES, "gcm_encrypt", "gcm_decrypt"
AEGIS = "aegis_encrypt", "aegis_decrypt"
# In the order of driver.c's enum.
_ROUTINES = "wrap", "xts_wrap", *MODES, "derive", "ccm_tag", "ccm_check", "gcm_hash", *AEGIS
MASTER = bytes(range(100, 132))
UNTOUCHED = b"\xa5"
_REQUEST = struct.Struct("<6I4B32s16s16s100s")
_REPLY = struct.Struct("<i16s16s100s")


@dataclass(frozen=True)
class Request:
    routine: str
    data: bytes
    key: bytes = UNTOUCHED * 100  # A struct onsoc_aes_key.
    iv: bytes = bytes(16)
    master: bytes = MASTER
    first_block: int = 0
    in_gap: int = 0
    out_gap: int = 0
    in_place: bool = False
    at_start: bool = False
    count: int = 1  # The sectors into which `data` divides.
    aad: bytes = b""
    tag: bytes = UNTOUCHED * 16
    excess: int = 0  # The size that the routine is told is so many times 2^32 too large.

    def pack(self) -> bytes:
        numbers = _ROUTINES.index(self.routine), len(self.data), self.first_block
        extents = self.count, len(self.aad), self.excess
        layout = self.in_gap, self.out_gap, self.in_place, self.at_start
        fixed = _REQUEST.pack(*numbers, *extents, *layout, self.master, self.iv, self.tag, self.key)
        return fixed + self.data + self.aad


@dataclass(frozen=True)
class Reply:
    status: int
    data: bytes
    iv: bytes
    key: bytes
    tag: bytes


def random_layout(rng: random.Random) -> dict[str, int]:
    """Fields of a request: each buffer lies against an unmapped page, or close to one."""
    return {
        "in_gap": rng.choice([0, rng.randrange(64)]),
        "out_gap": rng.choice([0, rng.randrange(64)]),
        "in_place": rng.random() < 0.4,
        "at_start": rng.random() < 0.3,
    }


def build(arch: str, output: Path, *inputs: Path | str) -> tuple[str, ...]:
    """Links the library after `inputs`. Returns the command that runs the driver."""
    target = TARGETS[arch]
    flags = *target.flags, *LINK_FLAGS, "-O1", f"-I{ROOT}", f"-I{BUILD / 'include'}"
    source = Path(__file__).with_suffix(".c")
    subprocess.run([*STOCK_CC, *flags, source, *inputs, LIBRARIES[arch], "-o", output], check=True)
    return (*target.emulator, str(output))


def report(command: Sequence[str]) -> tuple[str, dict[str, str]]:
    """The back end that is chosen, and whether each is `absent`, `passes` or `fails`."""
    result = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True)
    chosen, *lines = result.stdout.splitlines()
    return chosen, dict(line.split() for line in lines)


def run(command: Sequence[str], requests: Sequence[Request]) -> list[Reply]:
    packed = b"".join(request.pack() for request in requests)
    result = subprocess.run(command, input=packed, stdout=subprocess.PIPE, check=True)
    stream = io.BytesIO(result.stdout)
    replies = []
    for request in requests:
        status, iv, tag, key = _REPLY.unpack(stream.read(_REPLY.size))
        if request.at_start:
            gap, data = stream.read(request.out_gap), stream.read(len(request.data))
        else:
            data, gap = stream.read(len(request.data)), stream.read(request.out_gap)
        assert gap == UNTOUCHED * request.out_gap, f"{request} wrote outside its buffer"
        replies.append(Reply(status, data, iv, key, tag))
    return replies
