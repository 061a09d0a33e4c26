"""Builds onsoc.ko and onsocctl for a guest, in build/kernel/."""

import os
import subprocess
from pathlib import Path

from kernel_glue.vm.cache import locked
from kernel_glue.vm.kernels import Kernel
from kernel_glue.vm.userland import Userland
from tools.paths import BUILD, ROOT

GLUE = ROOT / "kernel_glue"
GUEST_MODULE = "/lib/modules/onsoc.ko"


class BuildError(Exception):
    pass


def build_folder(kernel: Kernel) -> Path:
    return BUILD / "kernel" / kernel.folder.name


def make(kernel: Kernel, folder: Path) -> str:
    """Runs a module's Makefile as its user would, and returns what it printed."""
    command = ["make", "-C", str(folder), f"-j{len(os.sched_getaffinity(0))}"]
    command += [f"KDIR={kernel.headers}", *kernel.make_options]
    done = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    if done.returncode:
        raise BuildError(done.stdout)
    return done.stdout


def build_module(kernel: Kernel, source: Path, name: str) -> Path:
    """Kbuild writes beside its sources, so it is given a folder of links to them."""
    folder = build_folder(kernel) / name
    module = folder / f"{name}.ko"
    with locked(folder):
        folder.mkdir(exist_ok=True)
        for link in folder.iterdir():
            if link.is_symlink():
                link.unlink()
        for file in source.iterdir():
            is_source = file.suffix in (".c", ".h", ".mk") and not file.name.endswith(".mod.c")
            if is_source or file.name == "Makefile" or file.is_dir():
                (folder / file.name).symlink_to(file)
        before = module.exists() and module.stat().st_mtime_ns
        log = make(kernel, folder)
        # A make that had nothing to do must not replace the warnings of the one that had.
        if module.stat().st_mtime_ns != before:
            (folder / "make.log").write_text(log)
    return module


def guest_files(kernel: Kernel, *programs: Path) -> dict[str, bytes]:
    """A root file system with the module, onsocctl, Debian's tools and those programs."""
    userland = Userland(kernel.board)
    sources = sorted(GLUE.glob("onsocctl/*.c"))
    with locked(onsocctl := build_folder(kernel) / "onsocctl"):
        userland.compile(sources, onsocctl, "-lcryptsetup", "-ldevmapper")
        files = userland.files([onsocctl, *programs])
    return files | {GUEST_MODULE.lstrip("/"): loadable(build_module(kernel, GLUE, "onsoc"))}


def loadable(module: Path) -> bytes:
    """The module without its debug information, which would take a tenth of the guest's DRAM."""
    options = ["--strip-debug", "--remove-section=.BTF*"]
    return subprocess.check_output(["llvm-objcopy-22", *options, str(module), "-"])
