"""The targets: how to compile for each, and how to run the result on an x86-64 machine."""

from dataclasses import dataclass
from pathlib import Path

from tools.paths import BUILD, CLANG, ROOT

# Stock clang, with the annotations switched off.
STOCK_CC = (str(CLANG), "-DONSOC_ALLOW_UNPROTECTED", f"-I{ROOT / 'clang_attrs/include'}")
LINK_FLAGS = ("-fuse-ld=lld",)


@dataclass(frozen=True)
class Target:
    name: str
    flags: tuple[str, ...]
    aes_flags: tuple[str, ...]  # Enable the AES instructions; empty where there are none.
    emulator: tuple[str, ...]  # Goes before a program's command line.

    @property
    def libraries(self) -> Path:
        """The folder with onsoc's own libraries for this target."""
        return BUILD / "lib" / (Path(self.emulator[-1]).name if self.emulator else "")


_ARMV7 = ("--target=armv7a-linux-gnueabihf", "-mfpu=neon")
_QEMU_ARM = ("qemu-arm", "-L", "/usr/arm-linux-gnueabihf")

TARGETS = {
    target.name: target
    for target in (
        Target("x86_64", ("--target=x86_64-linux-gnu",), ("-maes", "-mssse3"), ()),
        Target(
            "aarch64",
            ("--target=aarch64-linux-gnu",),
            ("-march=armv8-a+crypto",),
            ("qemu-aarch64", "-L", "/usr/aarch64-linux-gnu"),
        ),
        Target("arm", (*_ARMV7, "-marm"), (), _QEMU_ARM),
        Target("thumb", (*_ARMV7, "-mthumb"), (), _QEMU_ARM),
    )
}
"""Those that have the AES library and the module."""

RISCV64 = Target(
    "riscv64",
    ("--target=riscv64-linux-gnu", "-march=rv64gc"),
    (),
    ("qemu-riscv64", "-L", "/usr/riscv64-linux-gnu"),
)
# It runs only in Unicorn, and with no C library but for Linux's headers.
CORTEX_M = Target(
    "cortex-m",
    ("--target=thumbv7em-none-eabihf", "-idirafter/usr/arm-linux-gnueabihf/include"),
    (),
    (),
)
HOSTED_TARGETS = TARGETS | {RISCV64.name: RISCV64}
ALL_TARGETS = HOSTED_TARGETS | {CORTEX_M.name: CORTEX_M}
