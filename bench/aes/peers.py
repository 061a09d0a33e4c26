"""The peers: Linux's own AES routines from Debian's linux-source, and conda-forge's OpenSSL."""

import shutil
import subprocess
import sys
from pathlib import Path

from tools.linux import linux_files
from tools.paths import CACHE, CLANG
from tools.targets import TARGETS

_SOURCES = {
    "x86_64": (
        *("x86", "aes-xts-avx-x86_64", "aesni-intel_asm", "aes_ctrby8_avx-x86_64"),
        *("aes-gcm-aesni-x86_64", "aes-gcm-avx10-x86_64"),
    ),
    "aarch64": ("arm64", "aes-ce", "aes-neonbs-core"),
    "arm": ("arm", "aes-neonbs-core"),
}
_HEADERS = "linux/linkage.h", "linux/cfi_types.h", "asm/assembler.h", "asm/frame.h"


def linux_objects(arch: str, folder: Path) -> list[Path]:
    tree = linux_files("arch/x86/crypto", "arch/arm64/crypto", "arch/arm/crypto")
    for header in _HEADERS:
        (folder / header).parent.mkdir(exist_ok=True)
        (folder / header).touch()
    macros = Path(__file__).with_name("linux_macros.inc")
    flags = *TARGETS[arch].flags, f"-I{folder}", f"-include{macros}", "-Wa,--noexecstack"
    directory, *names = _SOURCES[arch]
    objects = [folder / f"{arch}-{name}.o" for name in names]
    for name, output in zip(names, objects, strict=True):
        source = tree / f"arch/{directory}/crypto/{name}.S"
        subprocess.run([CLANG, *flags, "-c", source, "-o", output], check=True)
    return objects


def newest_openssl() -> Path:
    """The prefix of an installation. Debian 12's own has no code for wide vectors."""
    prefix = CACHE / "openssl"
    if not (prefix / "lib/libcrypto.so").exists():
        if not shutil.which("micromamba"):
            sys.exit("bench/aes: install micromamba, or name an installation with --openssl")
        command = "micromamba", "create", "--quiet", "--yes", "--channel=conda-forge"
        subprocess.run([*command, f"--prefix={prefix}", "openssl"], check=True)
    return prefix
