"""Builds many programs into one file, runs each, and asks the verifier about them all."""

import hashlib
import json
import shutil
import subprocess
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from random import Random

from soak.soundness.choices import Choices, Record
from soak.soundness.source import SECRET_VARIABLE, SECRET_VARIABLE_SIZE, Program, Source
from tools.execution.call import SECRETS, SEEDS, Call, Executable, Region, prepare_call
from tools.execution.commands import Failure, link, run
from tools.execution.emulator import Emulator
from tools.execution.entry import Entry
from tools.execution.machines import Abi
from tools.execution.overflow import Overflow
from tools.execution.recording import Crash, Recording, leaks

RUNS = SECRETS[:4]  # Two random ones, all zeros and all ones.
VERDICT_STATUSES = (0, 1, 3)
# As an audit for constant time asks.
STORING, WAIVED = "object with stores allowed", ("store", "scratch", "residue")
WAIVER = f"--allow={','.join(WAIVED)}"


@dataclass(frozen=True)
class Case:
    """All that it takes to make a program again."""

    source: Source
    choices: Record
    position: int


@dataclass(frozen=True)
class Outcome:
    case: Case
    digest: bytes  # Equal for equal programs.
    verdict: str  # On the object.
    leaks: dict[str, str]  # Each rule that was seen to be broken, and where.
    falsely_proved: tuple[str, ...]  # "object", "linked file", "objects together" or STORING.
    fault: str | None  # Of the campaign itself.


def _with_secret(region: Region, address: int, secret: bytes) -> Region:
    start, data = address - region.address, region.data
    if not 0 <= start < len(data):
        return region
    end = start + SECRET_VARIABLE_SIZE
    return replace(region, data=data[:start] + secret[:SECRET_VARIABLE_SIZE] + data[end:])


class Executor:
    def __init__(self, abi: Abi, linked: Path, emulator: Emulator) -> None:
        self.abi, self.executable, self.emulator = abi, Executable(linked), emulator
        self.calls: dict[tuple[str, ...], list[Call]] = {}

    def _prepare(self, entry: Entry, secret: bytes) -> Call:
        call = prepare_call(self.executable, self.abi, entry, secret)
        if address := self.executable.symbols.get(SECRET_VARIABLE):
            call.regions = [_with_secret(each, address, secret) for each in call.regions]
        return call

    def _record(self, entry: Entry, seed: int) -> list[Recording]:
        arguments, recordings = tuple(each.text for each in entry.arguments), []
        if arguments not in self.calls:
            self.calls[arguments] = [self._prepare(entry, secret) for secret in RUNS]
        for call in self.calls[arguments]:
            call.start, call.seed = self.executable.symbols[entry.name], seed
            recordings.append(recording := self.emulator.record(call))
            if any(
                recording.at_return[name] != call.registers[name] for name in self.abi.preserved
            ):
                raise Crash("it does not preserve the callee-saved registers")
        return recordings

    def leaks(self, entry: Entry, is_sealed: bool) -> dict[str, str]:
        runs = self._record(entry, SEEDS[0])
        if not is_sealed:
            return leaks(self.abi, entry, runs)
        stack = Overflow.of("sealed", self.executable)
        # The proof does not say that what is sealed is wiped.
        seen = stack.leaks_elsewhere(self.abi, entry, runs)
        if not seen and stack.is_unsealed(runs, self._record(entry, SEEDS[1])):
            seen["store"] = "on the stack, whatever the seal key"
        return seen


def _policy_line(program: Program) -> str:
    entry = program.entry
    if not program.reveals_numbers:
        return entry.for_any_input()
    return f"{entry.name}({', '.join(each.text for each in entry.arguments)})"


@dataclass(frozen=True)
class Rig:
    verifier: Path
    libraries: dict[str, tuple[Path, ...]]  # For each machine.
    work: Path  # Keeps the files of whatever went wrong.

    def verifier_command(self, source: Source, file: Path) -> list[str | Path]:
        policy = [] if source.is_annotated else [f"--policy={file.with_name('policy')}"]
        # A jump table with no stated size can lead into every program of the batch.
        return [self.verifier, "--strict", "--effort=1000000", *policy, file]

    def _verdicts(
        self, source: Source, file: Path, names: list[str], *beside: Path | str
    ) -> dict[str, str]:
        done = run(*self.verifier_command(source, file), *beside, "--format=json", "--jobs=1")
        if done.returncode not in VERDICT_STATUSES:
            raise Failure(
                f"the verifier ended with {done.returncode} on {file.name}:\n{done.stderr}"
            )
        try:
            found = {each["name"]: each["verdict"] for each in json.loads(done.stdout)["functions"]}
            return {name: found[name] for name in names}
        except (ValueError, KeyError) as error:
            raise Failure(f"the report on {file.name} is incomplete: {error!r}") from error

    def try_in(
        self,
        folder: Path,
        source: Source,
        origins: Sequence[tuple[Random | Record, int]],
        linked_too: bool,
    ) -> list[Outcome]:
        """Each program comes from an origin of choices and a position."""
        cases, programs, digests = [], [], []
        for number, (origin, position) in enumerate(origins):
            program = source.generate(choices := Choices(origin), position)
            identity = source.machine.name, _policy_line(program), program.text, program.outside
            digests.append(hashlib.blake2b("\0".join(identity).encode(), digest_size=12).digest())
            cases.append(Case(source, choices.made, position))
            programs.append(program.named(f"f{number}"))

        unit, *others = source.build(programs, folder)
        linked = link(unit, *others, *self.libraries[source.machine.name])
        (folder / "policy").write_text("".join(f"{_policy_line(each)}\n" for each in programs))
        names = [each.entry.name for each in programs]
        on_object = self._verdicts(source, unit, names)
        whole = {"linked file": self._verdicts(source, linked, names)} if linked_too else {}
        if linked_too and others:
            whole["objects together"] = self._verdicts(source, unit, names, *others)
        storing = self._verdicts(source, unit, names, WAIVER) if linked_too else {}

        outcomes = []
        with Emulator(source.machine.abi) as emulator:
            executor = Executor(source.machine.abi, linked, emulator)
            for case, program, digest, name in zip(cases, programs, digests, names, strict=True):
                try:
                    seen, fault = executor.leaks(program.entry, source.is_sealed), None
                except Crash as crash:
                    seen, fault = {}, f"it crashed: {crash}"
                if not fault and program.leaks not in (None, bool(seen)):
                    fault = f"it should {'' if program.leaks else 'not '}leak, but shows {seen}"
                falsely_proved = ["object"] * bool(seen and on_object[name] == "proved")
                # There, the verifier may analyse the code that stands for an import.
                if seen.keys() - {"call"}:
                    falsely_proved += [form for form in whole if whole[form][name] == "proved"]
                if seen.keys() - set(WAIVED) and storing.get(name) == "proved":
                    falsely_proved.append(STORING)
                outcomes.append(
                    Outcome(case, digest, on_object[name], seen, tuple(falsely_proved), fault)
                )
        return outcomes

    def try_all(
        self,
        source: Source,
        origins: Sequence[tuple[Random | Record, int]],
        linked_too: bool,
        *,
        keeps_false_proofs: bool = False,
    ) -> list[Outcome]:
        """Keeps the files if a tool fails."""
        folder = Path(tempfile.mkdtemp(prefix="batch-", dir=self.work))
        try:
            outcomes = self.try_in(folder, source, origins, linked_too)
        except (Failure, OSError, subprocess.TimeoutExpired) as failure:
            raise Failure(f"{str(failure).strip()[-2000:]}\nsee {folder}/") from failure
        names = [f"f{n}\n" for n, each in enumerate(outcomes) if each.falsely_proved]
        if names and keeps_false_proofs:
            (folder / "falsely-proved").write_text("".join(names))
        else:
            shutil.rmtree(folder)
        return outcomes
