"""The files of Debian 12 on x86-64 that each ready policy is tried on."""

import fcntl
import subprocess
from pathlib import Path

from tools.paths import BUILD, CACHE

FOLDER = BUILD / "share/onsoc/policies"
LIBRARIES = {
    name: Path("/usr/lib/x86_64-linux-gnu", file).resolve()
    for name, file in {
        "bearssl": "libbearssl.so",
        "libsodium": "libsodium.so",
        "mbedtls": "libmbedcrypto.so",
        "nettle": "libnettle.so",
        "openssl": "libcrypto.so",
    }.items()
}
MODULES = (
    *("aesni-intel", "libdes", "libchacha", "chacha-x86_64", "poly1305-x86_64"),
    *("libchacha20poly1305", "libcurve25519-generic", "curve25519-x86_64", "wireguard"),
)
NAMES = (*LIBRARIES, "linux")
FETCH = """
    set -eo pipefail
    apt-get -qq download "$(apt-cache depends linux-image-6.12-cloud-amd64 |
        awk '/Depends/ { print $2 }')"
    dpkg-deb --fsys-tarfile ./*.deb | tar -x --wildcards --transform='s,.*/,,' "$@"
    xz --decompress --force ./*.xz
    rm ./*.deb"""


def files_for(policy: str) -> list[Path]:
    if policy in LIBRARIES:
        return [LIBRARIES[policy]]
    (folder := CACHE / "crypto-modules").mkdir(parents=True, exist_ok=True)
    modules = [folder / f"{name}.ko" for name in MODULES]
    with (folder / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not all(each.exists() for each in modules):
            patterns = [f"*/{each.name}.xz" for each in modules]
            subprocess.run(["bash", "-c", FETCH, "fetch", *patterns], cwd=folder, check=True)
    return modules
