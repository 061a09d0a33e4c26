"""Builds onsoc.ko, onsocctl and run.so for a guest, in build/kernel/."""

import os
import re
import subprocess
from pathlib import Path

from test.vm.boards import Board
from test.vm.cache import locked
from test.vm.kernels import Kernel
from test.vm.userland import Userland
from tools.paths import BUILD, ONSOC_CC, ROOT
from tools.targets import TARGETS

GLUE = ROOT / "kernel_glue"
GUEST_MODULE = "/lib/modules/onsoc.ko"


class BuildError(Exception):
    pass


def build_folder(kernel: Kernel) -> Path:
    return BUILD / "kernel" / kernel.folder.name


def make(kernel: Kernel, folder: Path, *variables: str) -> str:
    """Runs a module's Makefile as its user would, and returns what it printed."""
    command = ["make", "-C", str(folder), f"-j{len(os.sched_getaffinity(0))}"]
    command += [f"KDIR={kernel.headers}", *kernel.make_options, *variables]
    # Kbuild finds its compiler on PATH. onsoc-cc and the proofs are never cached.
    cached = os.environ | {"PATH": f"/usr/lib/ccache:{os.environ['PATH']}"}
    done = subprocess.run(
        command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, env=cached
    )
    if done.returncode:
        raise BuildError(done.stdout)
    return done.stdout


def build_module(
    kernel: Kernel, source: Path, name: str, *variables: str, variant: str = ""
) -> Path:
    """Kbuild writes beside its sources, so it is given a folder of links to them."""
    folder = build_folder(kernel) / (variant or name)
    module = folder / f"{name}.ko"
    with locked(folder):
        for link in folder.rglob("*"):
            if link.is_symlink():
                link.unlink()
        for file in source.rglob("*"):
            is_source = file.suffix in (".c", ".h", ".mk") and not file.name.endswith(".mod.c")
            if is_source or file.name == "Makefile":
                link = folder / file.relative_to(source)
                link.parent.mkdir(parents=True, exist_ok=True)
                link.symlink_to(file)
        before = module.exists() and module.stat().st_mtime_ns
        log = make(kernel, folder, *variables)
        # A make that had nothing to do must not replace the warnings of the one that had.
        if module.stat().st_mtime_ns != before:
            (folder / "make.log").write_text(log)
    return module


def confine(board: Board, source: Path, folder: Path, *flags: str) -> Path:
    """Compiles a part of a guest's program with onsoc-cc."""
    folder.mkdir(parents=True, exist_ok=True)
    unit = folder / f"{source.stem}.o"
    command = [str(ONSOC_CC), *TARGETS[board.name].flags, "-O2", *flags]
    subprocess.run([*command, "-c", source, "-o", unit], check=True)
    return unit


def project_version() -> str:
    return str(
        re.findall(r"project\(onsoc VERSION (\S+)", (ROOT / "CMakeLists.txt").read_text())[0]
    )


def supported_range() -> tuple[str, str]:
    """The oldest and the newest Linux that onsoc.mk takes."""
    oldest, newest = re.findall(r"onsoc_(?:old|new)est := (\S+)", (GLUE / "onsoc.mk").read_text())
    return oldest, newest


def guest_files(kernel: Kernel, *programs: Path) -> dict[str, bytes]:
    """A root file system with the module, onsocctl, Debian's tools and those programs."""
    userland = Userland(kernel.board)
    folder = build_folder(kernel)
    onsocctl, library = folder / "onsocctl", folder / "run.so"
    with locked(onsocctl):
        sources = [*sorted(GLUE.glob("onsocctl/*.c")), GLUE / "run/program.c"]
        version = f'-DONSOC_VERSION="{project_version()}"'
        userland.compile(sources, onsocctl, version, "-lcryptsetup", "-ldevmapper", "-ljson-c")
        shared = "-shared", "-fPIC", "-fvisibility=hidden", "-Wl,-z,now"
        userland.compile(sorted(GLUE.glob("run/*.c")), library, *shared)
        files = userland.files([onsocctl, *programs]) | {"lib/onsoc/run.so": library.read_bytes()}
    return files | {GUEST_MODULE.lstrip("/"): loadable(build_module(kernel, GLUE, "onsoc"))}


def loadable(module: Path) -> bytes:
    """The module without its debug information, which would take a tenth of the guest's DRAM."""
    options = ["--strip-debug", "--remove-section=.BTF*"]
    return subprocess.check_output(["llvm-objcopy-22", *options, str(module), "-"])
