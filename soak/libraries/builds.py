"""Links one operation, and nothing else of its library, into a shared object."""

import hashlib
import json
import os
import re
import resource
import shlex
import subprocess
from dataclasses import dataclass
from pathlib import Path

from elftools.elf.constants import SH_FLAGS
from elftools.elf.elffile import ELFFile

from soak.libraries.operations import EXAMPLES, HERE, Operation
from tools.execution.commands import Failure, must_run
from tools.execution.machines import Machine
from tools.execution.overflow import waivers
from tools.paths import BUILD, CACHE, CLANG, ONSOC_CC, ONSOC_VERIFY
from tools.targets import STOCK_CC

STOCK = "stock"
TIMEOUT = 900
FLAGS = ("-O2", "-fPIC", "-flto", "-shared", "-nostartfiles", "-fuse-ld=lld")
LINKER_FLAGS = "-Wl,-z,now,-z,separate-loadable-segments,--gc-sections,--threads=1"


@dataclass(frozen=True)
class Build:
    operation: Operation
    machine: Machine
    mode: str  # STOCK, or a value of -fonsoc-overflow.

    def __str__(self) -> str:
        return f"{self.operation.name}-{self.machine.name}-{self.mode}"

    @property
    def file(self) -> Path:
        return BUILD / f"libraries/{self}.so"

    @property
    def log(self) -> Path:
        return self.file.with_suffix(".log")

    def _inputs(self, *caller_flags: str) -> list[str | Path]:
        flags = [*self.machine.flags, *self.operation.library.flags(self.machine)]
        caller, exports = self.file.with_suffix(".o"), HERE / "exports.map"
        caller.parent.mkdir(parents=True, exist_ok=True)
        # As machine code, so that the library's functions are not inlined in it.
        own = ["-O2", "-fPIC", "-fvisibility=default", "-fno-stack-protector", *caller_flags]
        must_run(*STOCK_CC, *flags, *own, "-c", self.operation.caller, "-o", caller)
        sources = self.operation.sources(self.machine)
        return [*flags, *FLAGS, LINKER_FLAGS, f"-Wl,--version-script={exports}", caller, *sources]

    def _command(self) -> list[str]:
        compiler: list[str | Path] = [*STOCK_CC]
        if self.mode != STOCK:
            compiler = [ONSOC_CC, f"-fonsoc-overflow={self.mode}", "-Rpass=onsoc"]
            compiler += self.operation.library.annotations
        return [*map(str, [*compiler, *self._inputs(), "-o", self.file])]

    def update(self) -> None:
        """Makes it, unless the same command has since the tools and the inputs last changed."""
        inputs = [CLANG, self.operation.caller, HERE / "calls/call.h"]
        inputs += [*self.operation.sources(self.machine), *EXAMPLES.rglob("*.h")]
        if self.mode != STOCK:
            inputs += [ONSOC_CC, *BUILD.glob("lib/onsoc/*.so"), *EXAMPLES.rglob("*.policy")]
        if not (
            self.file.exists()
            and all(each.stat().st_mtime < self.file.stat().st_mtime for each in inputs)
            and self.log.read_text().startswith(shlex.join(self._command()) + "\n")
        ):
            self.make()

    def make(self) -> float:
        """Returns the processor time that it took. The log starts with the command."""
        command = self._command()
        self.file.unlink(missing_ok=True)
        with self.log.open("w") as log:
            print(shlex.join(command), file=log, flush=True)
            before = _children_seconds()
            limited = ["timeout", str(TIMEOUT), *command]
            status = subprocess.run(limited, stdout=log, stderr=log).returncode
        if status:
            errors = re.findall(r"^.*\berror: .*[^:\n]$", self.log.read_text(), re.MULTILINE)
            cause = errors[0] if errors else f"status {status}"
            raise Failure(f"not built: {cause}\n  The command and the rest are in {self.log}")
        return _children_seconds() - before

    def make_preparer(self) -> Path:
        """Stock code with the caller's prepare(). It is cached, since onsoc has no part in it."""
        texts = self.operation.caller.read_bytes() + (HERE / "calls/call.h").read_bytes()
        name = f"{self.operation.name}-{hashlib.sha256(texts).hexdigest()[:12]}.so"
        file = CACHE / "libraries/stock" / name
        if not file.exists():
            file.parent.mkdir(parents=True, exist_ok=True)
            partial = file.with_suffix(f".{os.getpid()}")
            must_run(*STOCK_CC, *self._inputs("-DPREPARE"), "-Wl,-z,lazy", "-o", partial)
            partial.rename(file)
        return file

    def prove(self) -> None:
        command = [str(ONSOC_VERIFY), "--format=json", *waivers(self.mode), str(self.file)]
        done = subprocess.run(command, capture_output=True, text=True, timeout=TIMEOUT)
        if done.returncode:
            raise Failure(f"not proved by: {shlex.join(command)}")
        proved = {each["name"] for each in json.loads(done.stdout)["functions"]}
        if missing := set(self.operation.functions.split()) - proved:
            raise Failure(f"not confined: {' '.join(sorted(missing))}")

    def overflow(self) -> int:
        """The most bytes by which one of its functions overflows the registers."""
        sizes = re.findall(r"overflows by (\d+) bytes", self.log.read_text())
        return max(map(int, sizes), default=0)

    def code_size(self) -> int:
        with self.file.open("rb") as stream:
            sections = ELFFile(stream).iter_sections()
            return sum(s["sh_size"] for s in sections if s["sh_flags"] & SH_FLAGS.SHF_EXECINSTR)


def _children_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime
