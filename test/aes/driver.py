"""Builds driver.c, and sends it requests."""

import io
import struct
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from tools.paths import BUILD, ROOT
from tools.targets import LINK_FLAGS, STOCK_CC, TARGETS

LIBRARIES = {
    "x86_64": BUILD / "lib/libonsoc_aes.a",
    "aarch64": BUILD / "lib/aarch64-linux-gnu/libonsoc_aes.a",
    "arm": BUILD / "lib/arm-linux-gnueabihf/libonsoc_aes.a",
}
BACKENDS = {
    "vaes_avx512": "x86_64",
    "vaes_avx2": "x86_64",
    "aesni_avx": "x86_64",
    "aesni": "x86_64",
    "ssse3": "x86_64",
    "armv8_ce": "aarch64",
    "armv8_neon": "aarch64",
    "armv7_neon": "arm",
}
# In the order of driver.c's enum.
ROUTINES = (
    *("wrap", "xts_wrap", "ecb_encrypt", "ecb_decrypt", "cbc_encrypt", "cbc_decrypt"),
    *("ctr", "xts_encrypt", "xts_decrypt"),
)
BACKEND_ONLY = "derive", "ccm_tag", "ccm_check"
MASTER = bytes(range(100, 132))
UNTOUCHED = b"\xa5"
_REQUEST = struct.Struct("<III4B32s16s100s")
_REPLY = struct.Struct("<i16s100s")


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

    def pack(self) -> bytes:
        numbers = (*ROUTINES, *BACKEND_ONLY).index(self.routine), len(self.data), self.first_block
        layout = self.in_gap, self.out_gap, self.in_place, self.at_start
        return _REQUEST.pack(*numbers, *layout, self.master, self.iv, self.key) + self.data


@dataclass(frozen=True)
class Reply:
    status: int
    data: bytes
    iv: bytes
    key: bytes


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
        status, iv, key = _REPLY.unpack(stream.read(_REPLY.size))
        if request.at_start:
            gap, data = stream.read(request.out_gap), stream.read(len(request.data))
        else:
            data, gap = stream.read(len(request.data)), stream.read(request.out_gap)
        assert gap == UNTOUCHED * request.out_gap, f"{request} wrote outside its buffer"
        replies.append(Reply(status, data, iv, key))
    return replies
