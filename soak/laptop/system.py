"""A Debian installation in a folder. What is done to it natively need not be emulated."""

import subprocess
from pathlib import Path

from test.vm.cache import cached

PACKAGES = [
    *("systemd-sysv", "udev", "dbus", "e2fsprogs", "kbd", "zstd", "busybox"),
    *("cryptsetup-initramfs", "initramfs-tools", "dracut-core"),
    *("libtss2-esys-3.0.2-0", "libtss2-rc0", "libtss2-tcti-device0"),
    *("linux-image-6.12-amd64", "linux-headers-6.12-amd64", "dkms", "clang-22"),
]
# A small initramfs is quick to make and to unpack.
INITRAMFS_CONF = r"MODULES=list\nCOMPRESS=zstd\nCOMPRESSLEVEL=1\nRESUME=none\nUMASK=0077\n"
UNUSED = ["/usr/share/doc", "/usr/share/man", "/usr/share/locale"]
UNUSED += [f"/lib/modules/*/kernel/{part}" for part in ("sound", "drivers/gpu", "drivers/net")]

# Its /dev has none of this machine's disks, no node made there works, and it can load no module.
ENTER = """
    set -e
    mount --bind "$0" "$0"
    cd "$0"
    mount -t proc proc proc
    mount -t tmpfs run run
    mount -t tmpfs -o nodev dev dev
    for node in null zero random urandom; do
        touch dev/$node
        mount --bind /dev/$node dev/$node
    done
    ln -s /proc/self/fd dev/fd
    exec setpriv --bounding-set=-sys_module,-sys_admin chroot . sh -ec "$1"
"""


def _bootstrap(folder: Path) -> None:
    conf = '"$1"/etc/initramfs-tools/conf.d'
    command = ["mmdebstrap", "--quiet", "--variant=apt", f"--include={','.join(PACKAGES)}"]
    command += [f"--dpkgopt=path-exclude={path}/*" for path in UNUSED]
    command += ["--dpkgopt=force-unsafe-io"]
    command += [f"--setup-hook=mkdir -p {conf}; printf '{INITRAMFS_CONF}' >{conf}/small"]
    subprocess.run([*command, "bookworm", folder / "root"], check=True)


class System:
    def __init__(self, root: Path) -> None:
        self.root = root

    @classmethod
    def fresh(cls, root: Path) -> "System":
        base = cached("laptop", repr((PACKAGES, INITRAMFS_CONF, UNUSED)), _bootstrap)
        subprocess.run(["cp", "--archive", "--reflink=auto", base / "root", root], check=True)
        return cls(root)

    @property
    def release(self) -> str:
        (modules,) = self.root.glob("usr/lib/modules/*")
        return modules.name

    def write(self, path: str, contents: str | bytes, mode: int = 0o644) -> None:
        file = self.root / path.lstrip("/")
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(contents.encode() if isinstance(contents, str) else contents)
        file.chmod(mode)

    def attempt(self, script: str) -> tuple[int, str]:
        isolated = "unshare", "--mount", "--pid", "--net", "--kill-child"
        done = subprocess.run(
            [*isolated, "sh", "-c", ENTER, self.root, script],
            env={"PATH": "/usr/sbin:/usr/bin:/sbin:/bin", "DEBIAN_FRONTEND": "noninteractive"},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        return done.returncode, done.stdout

    def run(self, script: str) -> str:
        status, output = self.attempt(script)
        assert status == 0, f"`{script}` exited with {status}:\n{output}"
        return output
