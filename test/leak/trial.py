"""Holds the compiler and the verifier to what one build of one program does when it runs."""

import json
import re
import subprocess
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from program import Program
from stepper import build_stepper, single_step

from tools.execution.call import SECRETS, SEEDS, Executable, prepare_call
from tools.execution.commands import Failure, build_libraries, link, must_run, run
from tools.execution.emulator import emulate
from tools.execution.entry import Entry
from tools.execution.machines import Machine
from tools.execution.overflow import Overflow, build_sram, waivers
from tools.execution.recording import Crash, Recording, leaks
from tools.paths import ONSOC_CC, ONSOC_VERIFY, ROOT
from tools.targets import STOCK_CC

EXIT_STATUS = {"proved": 0, "leaks": 1, "unknown": 3}


@dataclass(frozen=True)
class Rig:
    """Links and runs objects for one machine."""

    machine: Machine
    libraries: tuple[Path, ...]
    sram: Path
    stepper: Path | None

    @staticmethod
    def build(machine: Machine, folder: Path) -> "Rig":
        stepper = folder / "stepper" if machine.native else None
        if stepper:
            build_stepper(stepper)
        return Rig(machine, build_libraries(machine, folder), build_sram(machine, folder), stepper)

    def link(self, unit: Path, mode: str = "refuse") -> Path:
        return link(unit, *([self.sram] if mode == "onchip" else []), *self.libraries)

    def record(self, linked: Path, entry: Entry, seed: int = SEEDS[0]) -> list[Recording]:
        abi, executable, recordings = self.machine.abi, Executable(linked), []
        for secret in SECRETS:
            call = prepare_call(executable, abi, entry, secret)
            call.seed = seed
            try:
                recording = single_step(self.stepper, call) if self.stepper else emulate(abi, call)
            except Crash as crash:
                raise Failure(f"{linked.name} crashed: {crash}") from crash
            for name in abi.preserved:
                if recording.at_return[name] != call.registers[name]:
                    raise Failure(f"{linked.name} does not preserve {name}")
            recordings.append(recording)
        return recordings


@dataclass(frozen=True)
class Report:
    verdict: str
    rules: set[str]
    complete: bool  # Nothing was left unanalysed.


def verify(binary: Path, name: str, *options: str) -> Report:
    done = run(ONSOC_VERIFY, "--format=json", *options, binary)
    if done.returncode not in EXIT_STATUS.values():
        raise Failure(f"onsoc-verify {binary.name} ended with {done.returncode}:\n{done.stderr}")
    functions = [each for each in json.loads(done.stdout)["functions"] if each["name"] == name]
    may_waive = any(option.startswith("--allow") for option in options)
    if len(functions) != 1 or (functions[0]["waived"] and not may_waive):
        raise Failure(f"onsoc-verify {binary.name} does not report {name} once, without waivers")
    verdict, findings, unknown = (functions[0][key] for key in ("verdict", "findings", "unknown"))
    if verdict != "proved" and done.returncode == EXIT_STATUS["proved"]:
        raise Failure(f"onsoc-verify {binary.name} says '{verdict}', but exits with 0")
    return Report(verdict, {finding["rule"] for finding in findings}, not unknown)


def describe(seen: dict[str, str]) -> str:
    return "; ".join(f"{rule} {where}" for rule, where in seen.items()) or "nothing"


@dataclass
class Trial:
    program: Program
    rig: Rig
    flags: Sequence[str]
    folder: Path
    mode: str = "refuse"  # Of -fonsoc-overflow.
    stock_leaks: bool = False  # Known once the faults have been sought.

    def faults(self) -> Iterator[str]:
        try:
            stock = self.folder / "stock.o"
            must_run(*STOCK_CC, *self._arguments(stock))
            stock_linked = self.rig.link(stock)
            reference = [self.rig.record(stock_linked, entry) for entry in self.program.entries]
            for entry, runs in zip(self.program.entries, reference, strict=True):
                yield from self._check_stock(stock, stock_linked, entry, runs)

            if self.program.expect and (confined := self._confine()):
                linked = self.rig.link(confined, self.mode)
                for entry, runs in zip(self.program.entries, reference, strict=True):
                    yield from self._check_confined(confined, linked, entry, runs)
        except (Failure, OSError, subprocess.TimeoutExpired) as failure:
            yield str(failure)

    def _arguments(self, output: Path) -> list[str | Path]:
        machine = self.rig.machine
        aes = machine.target.aes_flags if self.program.needs_aes else ()
        flags = [*machine.flags, *aes, *self.flags, "-Wno-psabi", f"-I{ROOT}"]
        return [*flags, "-c", self.program.source, "-o", output]

    def _confine(self) -> Path | None:
        unit = self.folder / "confined.o"
        done = run(ONSOC_CC, f"-fonsoc-overflow={self.mode}", *self._arguments(unit))
        is_stacked = self.program.passes_vectors and self.rig.machine.splits_vectors
        if is_stacked and "would be passed on the stack" not in done.stderr:
            raise Failure(f"onsoc-cc did not refuse a secret on the stack:\n{done.stderr}")
        if not done.returncode:
            if self.program.expect == "refused":
                raise Failure("onsoc-cc accepted a program that leaks")
            return unit
        if "Stack dump" in done.stderr or not re.search(r":\d+:\d+: error:", done.stderr):
            raise Failure(f"onsoc-cc failed without naming a line:\n{done.stderr}")
        if unit.exists():
            raise Failure("onsoc-cc refused, but left an object behind")
        is_too_large = self.rig.machine.is_small and "do not fit in registers" in done.stderr
        if self.program.expect == "confined" and not is_too_large and not is_stacked:
            raise Failure(f"onsoc-cc refused:\n{done.stderr}")
        return None

    def _check_stock(
        self, unit: Path, linked: Path, entry: Entry, runs: list[Recording]
    ) -> Iterator[str]:
        seen, wanted = leaks(self.rig.machine.abi, entry, runs), self.program.leaks
        self.stock_leaks |= bool(seen)
        hidden = "branch" in seen and "none" not in wanted  # Runs that fork show nothing else.
        if not hidden and not wanted <= (set(seen) or {"none"}):
            yield f"the control should show {' '.join(sorted(wanted))}, but shows {describe(seen)}"

        audit = (entry.name, "--entry", entry.for_any_input())
        if seen and verify(unit, *audit).verdict == "proved":
            yield f"UNSOUND: stock.o is proved, but shows {describe(seen)}"
        seen.pop("call", None)  # In the linked file, the verifier can analyse outside().
        report = verify(linked, *audit)
        missed = {rule: where for rule, where in seen.items() if rule not in report.rules}
        if missed and (report.complete or report.verdict == "proved"):
            yield f"UNSOUND: the verdict on stock.elf, '{report.verdict}', omits {describe(missed)}"

    def _check_confined(
        self, unit: Path, linked: Path, entry: Entry, reference: list[Recording]
    ) -> Iterator[str]:
        abi, runs = self.rig.machine.abi, self.rig.record(linked, entry)
        overflow = Overflow.of(self.mode, Executable(linked))
        if seen := overflow.leaks(abi, entry, runs):
            yield f"LEAK: confined.elf shows {describe(seen)}"
        elif self.mode == "sealed" and overflow.is_unsealed(
            runs, self.rig.record(linked, entry, SEEDS[1])
        ):
            yield "LEAK: what confined.elf stores on its stack follows the secret"
        wrong = {
            name
            for ours, theirs in zip(runs, reference, strict=True)
            for name, _ in ours.results(abi, entry).items() ^ theirs.results(abi, entry).items()
        }
        if wrong:
            yield f"MISCOMPILED: the two builds differ in {', '.join(sorted(wrong))}"
        for binary, options in (
            (unit, []),
            (linked, []),
            (linked, ["--entry", entry.for_any_input()]),
        ):
            report = verify(binary, entry.name, *options, *waivers(self.mode))
            if report.verdict != "proved":
                subject, rules = " ".join([binary.name, *options]), " ".join(sorted(report.rules))
                yield f"the verdict on {subject} is '{report.verdict}' {rules}"
