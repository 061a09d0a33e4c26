"""Builds programs that can be run without a C library."""

import subprocess
from collections.abc import Iterable
from pathlib import Path

from tools.execution.machines import Machine
from tools.paths import CLANG, LLVM_BIN
from tools.targets import CORTEX_M, STOCK_CC, TARGETS

TIMEOUT = 120


class Failure(Exception):
    pass


def run(*command: str | Path) -> subprocess.CompletedProcess[str]:
    return subprocess.run(command, capture_output=True, text=True, timeout=TIMEOUT)


def must_run(*command: str | Path) -> str:
    done = run(*command)
    if done.returncode:
        raise Failure(f"{Path(command[0]).name} failed:\n{done.stderr}")
    return done.stdout


def build_libraries(machine: Machine, folder: Path) -> tuple[Path, ...]:
    """What every program is linked with."""
    support, compiler = folder / f"support-{machine.name}.o", (*STOCK_CC, *machine.flags)
    source = Path(__file__).with_name("support.c")
    must_run(*compiler, "-Os", "-ffreestanding", "-c", source, "-o", support)
    if machine.target is CORTEX_M:  # Linux's libgcc is Thumb-2 too.
        compiler = (*STOCK_CC, *TARGETS["thumb"].flags)
    return support, Path(must_run(*compiler, "-print-libgcc-file-name").strip())


def assemble(machine: Machine, lines: Iterable[str], source: Path) -> Path:
    source.write_text("\n".join(lines) + "\n")
    must_run(CLANG, *machine.flags, "-c", source, "-o", unit := source.with_suffix(".o"))
    return unit


def link(unit: Path, *others: Path) -> Path:
    linked = unit.with_suffix(".elf")
    options = ["-static", "--entry=finish", "-zseparate-loadable-segments", "--threads=1"]
    must_run(LLVM_BIN / "ld.lld", *options, unit, *others, "-o", linked)
    return linked
