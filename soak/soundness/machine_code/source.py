"""Turns scenarios into whole functions, and those into objects."""

from collections.abc import Sequence
from pathlib import Path
from random import Random

from soak.soundness.choices import Choices
from soak.soundness.machine_code.arm import A32, AArch64, CortexM, Thumb
from soak.soundness.machine_code.assembler import Address, Assembler
from soak.soundness.machine_code.builder import Builder
from soak.soundness.machine_code.calls import NAMESAKES
from soak.soundness.machine_code.places import VARIABLES
from soak.soundness.machine_code.registers import IDENTITY_TABLE
from soak.soundness.machine_code.riscv import RiscV
from soak.soundness.machine_code.scenarios import (
    BIASES,
    NEIGHBOUR,
    NEIGHBOUR_DISTANCE,
    SCENARIOS,
    SECRET_SIZE,
    Scenario,
)
from soak.soundness.machine_code.x86 import X86
from soak.soundness.source import NAME, SECRET_VARIABLE, SECRET_VARIABLE_SIZE, Program, Source
from tools.execution.commands import assemble
from tools.execution.entry import Entry
from tools.execution.machines import Machine

ASSEMBLERS: dict[str, type[Assembler]] = {
    "x86_64": X86,
    "aarch64": AArch64,
    "arm": A32,
    "thumb": Thumb,
    "cortex-m": CortexM,
    "riscv64": RiscV,
}
VARIABLE_SIZE = 256


def _variable(name: str, section: str, size: int = VARIABLE_SIZE) -> str:
    return f"""
.section {section},"aw"
.balign 16
.type {name},%object
{name}: .zero {size}
.size {name},{size}"""


class MachineCode(Source):
    title = "machine-code"
    batch_size = 500

    @staticmethod
    def draw_settings(machine: Machine, rng: Random) -> tuple[str, ...]:
        return (SECRET_VARIABLE,) * (rng.random() < 0.25)

    def generate(self, choices: Choices, position: int) -> Program:
        b = Builder(asm := ASSEMBLERS[self.machine.name]())
        partly = choices.detail("partly public", (False, False, False, True))
        scenario = Scenario(b, choices.within("scenario"), SECRET_VARIABLE in self.settings, partly)
        with b.function(NAME, "globl"), b.stack_frame(choices, returns_value=False):
            for register, argument in zip(asm.preserved, asm.temporaries, strict=False):
                asm.move(register, argument)
            # An entry whose secret is never read is `unknown`.
            asm.load(b.t1, Address(b.key))
            asm.move(b.t1, 0)
            asm.move(b.t2, 0)
            choices.detail("scenario", SCENARIOS)(scenario)
            for register in sorted(
                {*asm.temporaries, *asm.hidden_arguments, asm.result, asm.scratch}
            ):
                asm.move(register, 0)
            if "vector" not in scenario.residue:
                asm.clear_vector()
            if "flags" not in scenario.residue:
                asm.compare(b.t0, 0)

        key = "secret*" + f"[0:{SECRET_SIZE}]" * scenario.key_is_partly_public
        output = choices.detail("output", ("output*",) * 14 + ("secret-output*", "onchip*"))
        return Program(
            Entry.parse(f"{NAME}(public*, {key}, {output}, 1)"),
            "\n".join(b.definitions),
            "\n".join(b.outside),
            choices.detail("reveals numbers", (False,) * 5 + (True,)),
            scenario.leaks,
        )

    def _shared_definitions(self) -> list[str]:
        b = Builder(asm := ASSEMBLERS[self.machine.name]())
        for name in NAMESAKES:
            with b.function(name):
                asm.jump_to(b.t3)
        lines = [*b.definitions, *(_variable(*each) for each in VARIABLES.items())]
        lines += [".section .rodata", ".balign 16", f"{IDENTITY_TABLE}:"]
        lines.append(f".byte {','.join(map(str, range(256)))}")
        if SECRET_VARIABLE in self.settings:
            # An address with a bias folded into it then lies in another section's variable.
            lines.append(_variable("padding", "before_secrets", max(BIASES)))
            lines.append(_variable(SECRET_VARIABLE, "secrets", SECRET_VARIABLE_SIZE))
            lines += ['.section .onsoc.annotations,""', '.ascii "onso"', ".long 1"]
            lines += [f".dc.a {SECRET_VARIABLE}", f".zero {8 - asm.word}"]
            lines.append(f'.asciz "global {SECRET_VARIABLE} {SECRET_VARIABLE_SIZE} secret*"')
        lines.append(_variable("gap", "secrets", NEIGHBOUR_DISTANCE - SECRET_VARIABLE_SIZE))
        lines.append(_variable(NEIGHBOUR, "secrets"))
        return lines

    def build(self, programs: Sequence[Program], folder: Path) -> list[Path]:
        header = ASSEMBLERS[self.machine.name].header
        subject = [header, *(each.text for each in programs), *self._shared_definitions()]
        outside = [header, *(each.outside for each in programs if each.outside)]
        outside += [".globl outside_variable", _variable("outside_variable", ".data")]
        return [
            assemble(self.machine, subject, folder / "subject.s"),
            assemble(self.machine, outside, folder / "outside.s"),
        ]
