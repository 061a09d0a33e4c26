"""A guest with OpenSSH, the agent's protocol, and the secrets behind a signature."""

import base64
import hashlib
import importlib.resources
import os
import re
import struct
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from forensics import Needles, pieces
from machine import Machine

from test.vm.guest import boot
from test.vm.kernels import Kernel
from test.vm.product import GLUE, build_folder, build_module, confine, guest_files, loadable
from test.vm.userland import Userland

GUEST = Path(__file__).with_name("guest")
VECTORS = importlib.resources.files("cryptography_vectors") / "asymmetric"
OPENSSH = ["bin/ssh", "bin/ssh-add", "bin/ssh-agent", "bin/ssh-keygen", "sbin/sshd"]
USERS = b"root:x:0:0::/:/bin/sh\nsshd:x:1:1::/:/bin/false\nnobody:x:65534:65534::/:/bin/sh\n"
ORDER = 2**252 + 27742317777372353535851937790883648493

FAILURE, SUCCESS = b"\5", b"\6"
LIST, SIGN, SIGNATURE, ADD, REMOVE, REMOVE_ALL, ADD_CONSTRAINED = (
    bytes([number]) for number in (11, 13, 14, 17, 18, 19, 25)
)
KEY_TYPE = b"ssh-ed25519"


@contextmanager
def boot_with_openssh(kernel: Kernel, folder: Path, extra: dict[str, bytes]) -> Iterator[Machine]:
    userland = Userland(kernel.board)
    sources = [GUEST / "poke.c", *GUEST.glob("agent/*.c")]
    tools = [userland.compile([source], folder / source.stem) for source in sources]
    tools.append(interrupted_program(kernel))
    files = guest_files(kernel, *tools, *(userland.program(f"usr/{name}") for name in OPENSSH))
    files["tamper.ko"] = loadable(build_module(kernel, GUEST / "tamper", "tamper"))
    files["etc/passwd"] = USERS
    with boot(kernel, files | extra, "init_on_free=1") as guest:
        guest.run("insmod /tamper.ko; chmod 1777 /tmp; mkdir -p /run/sshd; dmesg -c")
        yield Machine(guest, "registers")


def wiped_module(kernel: Kernel) -> bytes:
    """onsoc.ko, but that what overflows is in the clear until the call ends."""
    flags = "ONSOC_CFLAGS=-fonsoc-overflow=wiped"
    waivers = "ONSOC_WAIVE=store:onsoc_move_master_key wiped-store"
    return loadable(build_module(kernel, GLUE, "onsoc", flags, waivers, variant="wiped"))


def interrupted_program(kernel: Kernel) -> Path:
    """One long sealed call, at the addresses that its file gives."""
    source, folder = GUEST / "interrupted", build_folder(kernel)
    flags = "-fonsoc-kernel", "-fonsoc-overflow=sealed"
    unit = confine(kernel.board, source / "spin.c", folder, *flags)
    return Userland(kernel.board).compile([source / "main.c", unit], folder / "spin", "-no-pie")


def strings(*parts: bytes) -> bytes:
    return b"".join(struct.pack(">I", len(part)) + part for part in parts)


def signed_by_keygen(namespace: str, contents: bytes) -> bytes:
    """What `ssh-keygen -Y sign` has the agent sign."""
    digest = hashlib.sha512(contents).digest()
    return b"SSHSIG" + strings(namespace.encode(), b"", b"sha512", digest)


def _number(data: bytes) -> int:
    return int.from_bytes(data, "little")


def _needles(name: str, secret: bytes) -> Needles:
    """Any one word, in either byte order."""
    words = [form for word in pieces(secret, 8) for form in (word, word[::-1])]
    return dict.fromkeys(words, name)


class Key:
    def __init__(self, seed: bytes | None = None) -> None:
        self.seed = seed or os.urandom(32)
        self._key = Ed25519PrivateKey.from_private_bytes(self.seed)
        self.sign = self._key.sign
        self.public = self._key.public_key().public_bytes_raw()
        self.blob = strings(KEY_TYPE, self.public)
        self.line = f"{KEY_TYPE.decode()} {base64.b64encode(self.blob).decode()}"
        self._hash = hashlib.sha512(self.seed).digest()

    def fields(self, comment: bytes = b"comment") -> bytes:
        """As a request to add it has them."""
        return strings(KEY_TYPE, self.public, self.seed + self.public, comment)

    def request_to_sign(self, message: bytes, flags: int = 0) -> bytes:
        return SIGN + strings(self.blob, message) + struct.pack(">I", flags)

    def answer(self, message: bytes) -> bytes:
        return SIGNATURE + strings(strings(KEY_TYPE, self.sign(message)))

    def write(self, machine: Machine, path: str) -> None:
        """The key travels inverted, so that its file is the only copy in DRAM."""
        text = self._key.private_bytes(
            serialization.Encoding.PEM,
            serialization.PrivateFormat.OpenSSH,
            serialization.NoEncryption(),
        )
        inverted = bytes(byte ^ 0xFF for byte in text).hex()
        machine.run(f"echo {self.line} >{path}.pub; umask 77; poke uninvert {inverted} >{path}")

    def needles(self, messages: list[bytes]) -> Needles:
        scalar = _number(self._hash[:32]) & (2**254 - 8) | 2**254
        needles = _needles("seed", self.seed) | _needles("prefix", self._hash[32:])
        needles |= _needles("scalar", self._hash[:32] + scalar.to_bytes(32, "little"))
        for start in range(3):
            text = base64.b64encode(self.seed[start : start + 30])
            needles |= dict.fromkeys(pieces(text, 10), "key file")
        for message in messages:
            wide, signature = hashlib.sha512(self._hash[32:] + message).digest(), self.sign(message)
            nonce = _number(wide) % ORDER
            # These are the signature's real secrets, or else the search would show nothing.
            challenge = _number(hashlib.sha512(signature[:32] + self.public + message).digest())
            assert _number(signature[32:]) == (nonce + challenge * scalar) % ORDER
            needles |= _needles("nonce", wide + nonce.to_bytes(32, "little"))
        return needles


class Agent:
    """One that runs in the guest, and the commands that use it."""

    def __init__(self, machine: Machine, command: str) -> None:
        self.machine = machine
        self.greeting = machine.run(command)
        self.environment = " ".join(re.findall("(?m)^SSH_.*", self.greeting))

    def run(self, command: str) -> str:
        return self.machine.run(f"{self.environment}\ncd /tmp; {command}")

    def refused(self, command: str) -> str:
        return self.machine.refused(f"{self.environment}\ncd /tmp; {command}")

    def ask(self, *requests: bytes) -> list[bytes]:
        replies = self.run("agent_client ask " + " ".join(request.hex() for request in requests))
        return [bytes.fromhex(reply) for reply in replies.split()]

    def stop(self) -> None:
        self.run("kill $SSH_AGENT_PID; while [ -e /proc/$SSH_AGENT_PID/fd/0 ]; do sleep 0.1; done")
