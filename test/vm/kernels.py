"""The kernels that guests boot: Debian's for each board, and one of our own with more checks."""

import lzma
import os
import shutil
import struct
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

from test.vm.boards import AARCH64, ARM, Board
from test.vm.cache import cached
from test.vm.debian import Archive
from tools.linux import ARCHIVE

HERE = Path(__file__).parent
STOCK_LAYOUT = 2
"""Raise this after changing what a stock kernel's folder holds."""


@dataclass(frozen=True)
class Kernel:
    name: str
    board: Board
    folder: Path
    make_options: tuple[str, ...] = ()

    @property
    def image(self) -> Path:
        return self.folder / "vmlinuz"

    @property
    def headers(self) -> Path:
        return self.folder / "build"

    @property
    def device_tree(self) -> Path | None:
        return next(self.folder.glob("*.dtb"), None)

    @property
    def modules(self) -> list[Path]:
        """What dm-crypt on a RAM disk needs, in the order to load it."""
        return sorted(self.folder.glob("modules/*.ko"))


def stock_kernel(board: Board) -> Kernel:
    modules = ["brd", "dm-crypt", "xts", board.stock_aes]

    def fetch(folder: Path) -> None:
        with tempfile.TemporaryDirectory(dir=folder) as scratch:
            archive = Archive(board.debian_arch, Path(scratch, "apt"))
            image = archive.dependency(f"linux-image-6.12-{board.debian_flavour}")
            release = image.removeprefix("linux-image-")
            _unpack_headers(archive, release, board, folder)
            trees = [f"*/{board.stock_device_tree}"] if board.stock_device_tree else []
            archive.unpack([image], Path(scratch), "./boot", "*.ko.xz", *trees)
            packed = Path(scratch, f"boot/vmlinuz-{release}").read_bytes()
            (folder / "vmlinuz").write_bytes(_unpack_zimage(packed) if board is ARM else packed)
            for tree in Path(scratch).rglob("*.dtb"):
                shutil.copy(tree, folder)
            _keep_modules(modules, Path(scratch), folder / "modules")

    recipe = repr((STOCK_LAYOUT, modules, board.stock_device_tree))
    return Kernel(board.name, board, cached(f"stock-{board.name}", recipe, fetch))


def checked_kernel() -> Kernel:
    config = HERE / "checked.config"

    def build(folder: Path) -> None:
        jobs = str(len(os.sched_getaffinity(0)))
        subprocess.run([HERE / "build-checked-kernel", ARCHIVE, config, folder, jobs], check=True)

    folder = cached("checked", config.read_text(), build)
    return Kernel("checked", AARCH64, folder, ("ARCH=arm64", "LLVM=-22"))


def _unpack_headers(archive: Archive, release: str, board: Board, folder: Path) -> None:
    version = release.removesuffix(f"-{board.debian_flavour}")
    archive.unpack([f"linux-headers-{release}", f"linux-headers-{version}-common"], folder)
    # Kbuild's own programs run here, not in the guest.
    with tempfile.TemporaryDirectory(dir=folder) as scratch:
        host = subprocess.check_output(["dpkg", "--print-architecture"], text=True).strip()
        Archive(host, Path(scratch)).unpack([f"linux-kbuild-{version}"], folder)
    (folder / "build").symlink_to(f"usr/src/linux-headers-{release}")
    makefile = folder / "build/Makefile"
    makefile.write_text(makefile.read_text().replace("/usr/src/", f"{folder}/usr/src/"))


def _unpack_zimage(zimage: bytes) -> bytes:
    """Returns the kernel as a U-Boot image. Unpacking itself would take it half of its boot."""
    (text_offset,) = struct.unpack_from("<I", zimage, zimage.index(b"KLSZ") + 12)
    kernel = lzma.LZMADecompressor().decompress(zimage[zimage.index(b"\xfd7zXZ\0\0\1") :])
    magic, start, linux, arm, is_kernel = 0x27051956, ARM.dram + text_offset, 5, 2, 2
    fields = magic, len(kernel), start, start, linux, arm, is_kernel
    return struct.pack(">I8x3I4x3B33x", *fields) + kernel


def _keep_modules(names: list[str], root: Path, destination: Path) -> None:
    """Copies those modules and what they depend on, numbered in load order."""
    available = {file.name.removesuffix(".ko.xz"): file for file in root.rglob("*.ko.xz")}
    kept: list[str] = []

    def keep(name: str) -> None:
        if name in kept:
            return
        needs = subprocess.check_output(["/sbin/modinfo", "-Fdepends", available[name]], text=True)
        for dependency in needs.replace(",", " ").split():
            keep(dependency)
        module = lzma.decompress(available[name].read_bytes())
        # This drops the signature too. Checking it and the types is slow under emulation.
        strip = ["llvm-objcopy-22", "--remove-section=.BTF*", "-"]
        subprocess.run(
            [*strip, destination / f"{len(kept):02}-{name}.ko"], input=module, check=True
        )
        kept.append(name)

    destination.mkdir()
    for name in names:
        keep(name)
