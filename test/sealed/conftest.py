import re
from dataclasses import dataclass
from pathlib import Path

import pytest
from trial import Rig, verify

from tools.execution.call import SECRETS, SEEDS, Executable, prepare_call
from tools.execution.commands import assemble, must_run
from tools.execution.emulator import emulate
from tools.execution.entry import Entry
from tools.execution.machines import MACHINES
from tools.execution.overflow import Overflow
from tools.paths import ONSOC_CC

ENTRY = Entry.parse("work(output*, secret*)")


@dataclass
class Subject:
    """A C file, linked from its assembly."""

    rig: Rig
    text: str
    file: Path

    def __post_init__(self):
        self.file = self.rig.link(assemble(self.rig.machine, [self.text], self.file))
        self.executable = Executable(self.file)

    def edited(self, text):
        assert text != self.text
        return Subject(self.rig, text, self.file.with_name("edited.s"))

    def with_fault(self, fault):
        """A fault has a pattern and its replacement for each machine."""
        return self.edited(re.sub(*fault[self.rig.machine.name], self.text))

    def call(self, secret=SECRETS[0], seed=SEEDS[0]):
        call = prepare_call(self.executable, self.rig.machine.abi, ENTRY, secret)
        call.seed = seed
        return call

    def run(self, secret=SECRETS[0], seed=SEEDS[0]):
        return emulate(self.rig.machine.abi, self.call(secret, seed))

    def results(self):
        return self.run().results(self.rig.machine.abi, ENTRY)

    def leaks(self):
        """By two secrets and two seal keys."""
        runs, again = ([self.run(secret, seed) for secret in SECRETS[:2]] for seed in SEEDS)
        stack = Overflow.of("sealed", self.executable)
        seen = set(stack.leaks(self.rig.machine.abi, ENTRY, runs))
        return seen or ({"unsealed"} if stack.is_unsealed(runs, again) else set())

    def verdict(self, *options):
        return verify(self.file, ENTRY.name, *options).verdict


@pytest.fixture(scope="session", params=["x86_64", "aarch64"])
def rig(request, tmp_path_factory):
    return Rig.build(MACHINES[request.param], tmp_path_factory.mktemp(request.param))


def build(rig, mode, name="subject", options=()):
    source = Path(__file__).with_name(f"{name}.c")
    flags = [*rig.machine.flags, "-O2", f"-fonsoc-overflow={mode}", *options]
    text = must_run(ONSOC_CC, *flags, "-S", source, "-o", "-")
    return Subject(rig, text, rig.sram.with_name(f"{name}-{mode}.s"))


@pytest.fixture(scope="session")
def sealed(rig):
    return build(rig, "sealed")


@pytest.fixture(scope="session")
def wiped(rig):
    return build(rig, "wiped")


@pytest.fixture(scope="session")
def in_kernel(rig):
    return build(rig, "sealed", "kernel_subject", ["-fonsoc-kernel"])
