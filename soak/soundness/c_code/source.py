"""Compiles random C with clang and GCC, at every level."""

from collections.abc import Sequence
from pathlib import Path
from random import Random

from soak.soundness.c_code.grammar import Writer
from soak.soundness.choices import Choices
from soak.soundness.source import NAME, Program, Source
from tools.execution.commands import must_run
from tools.execution.entry import Entry
from tools.execution.machines import Machine
from tools.paths import CLANG

HERE = Path(__file__).parent
_ARM_GCC = ("arm-linux-gnueabihf-gcc-12", "-mfpu=neon")
GCC = {
    "x86_64": ("x86_64-linux-gnu-gcc-12",),
    "aarch64": ("aarch64-linux-gnu-gcc-12",),
    "arm": (*_ARM_GCC, "-marm"),
    "thumb": (*_ARM_GCC, "-mthumb"),
    "cortex-m": (_ARM_GCC[0], "-mcpu=cortex-m4", "-mfpu=fpv4-sp-d16", "-mthumb"),
    "riscv64": ("riscv64-linux-gnu-gcc-12",),
}
LEVELS = ("-O0", "-O1", "-O2", "-O3", "-Os", "-Oz")
EXTRAS = (
    "-fPIC",
    "-fno-pie",
    "-fstack-protector-strong",
    "-fno-omit-frame-pointer",
    "-ffunction-sections",
    "-fdata-sections",
)


class StockC(Source):
    title = "C"
    batch_size = 120

    @staticmethod
    def draw_settings(machine: Machine, rng: Random) -> tuple[str, ...]:
        extras = (flag for flag in EXTRAS if rng.random() < 0.2)
        return rng.choice(("clang", "gcc")), rng.choice(LEVELS), *extras

    def generate(self, choices: Choices, position: int) -> Program:
        writer = Writer()
        if choices.detail("scenario", ("pointer",) * 5 + ("outputs",)) == "pointer":
            body, is_harmful = writer.carried_pointer(choices)
        else:
            body, is_harmful = writer.outputs(choices), False
        function = f"""void {NAME}(pointer pub, pointer key, pointer out, word one) {{
pointer v = pub;
{body}
(void)*(volatile word *)key;
CLEAR_REGISTERS();
}}"""
        return Program(
            Entry.parse(f"{NAME}(public*, secret*, output*, 1)"),
            "\n".join([*writer.definitions, function]),
            reveals_numbers=choices.detail("reveals numbers", (False,) * 5 + (True,)),
            leaks=is_harmful or None,  # A compiler may add leaks of its own.
        )

    def build(self, programs: Sequence[Program], folder: Path) -> list[Path]:
        name, *flags = self.settings
        clang = (str(CLANG), *self.machine.flags)
        source, unit, outside = folder / "subject.c", folder / "subject.o", folder / "outside.o"
        texts = [f'#include "{HERE}/prelude.h"', *(each.text for each in programs)]
        source.write_text("\n\n".join(texts) + "\n")
        compiler = GCC[self.machine.name] if name == "gcc" else clang
        must_run(*compiler, *flags, "-fno-strict-aliasing", "-w", "-c", source, "-o", unit)
        must_run(*clang, "-O1", "-c", HERE / "outside.c", "-o", outside)
        return [unit, outside]
