"""What code is run on, and the calling conventions."""

from dataclasses import dataclass, replace

from tools.targets import CORTEX_M, RISCV64, TARGETS, Target


def numbered(prefix: str, start: int, stop: int) -> tuple[str, ...]:
    return tuple(f"{prefix}{number}" for number in range(start, stop))


@dataclass(frozen=True)
class Abi:
    word_size: int
    arguments: tuple[str, ...]
    result: tuple[str, ...]  # Those of a 64-bit result; a word takes the first.
    preserved: tuple[str, ...]
    stack_pointer: str
    link_register: str | None
    variant: str = ""  # Tells processors with one convention apart.


X86_64 = Abi(
    word_size=8,
    arguments=("rdi", "rsi", "rdx", "rcx", "r8", "r9"),
    result=("rax",),
    preserved=("rbx", "rbp", *numbered("r", 12, 16)),
    stack_pointer="rsp",
    link_register=None,
)
AARCH64 = Abi(
    word_size=8,
    arguments=numbered("x", 0, 8),
    result=("x0",),
    preserved=numbered("x", 19, 30) + numbered("d", 8, 16),
    stack_pointer="sp",
    link_register="x30",
)
ARM = Abi(
    word_size=4,
    arguments=numbered("r", 0, 4),
    result=("r0", "r1"),
    preserved=numbered("r", 4, 12) + numbered("d", 8, 16),
    stack_pointer="sp",
    link_register="lr",
)
ARM_M = replace(ARM, variant="M")
RISCV = Abi(
    word_size=8,
    arguments=numbered("a", 0, 8),
    result=("a0",),
    preserved=numbered("s", 0, 12) + numbered("fs", 0, 12),
    stack_pointer="sp",
    link_register="ra",
)


@dataclass(frozen=True)
class Machine:
    name: str
    target: Target
    abi: Abi
    extra_flags: tuple[str, ...] = ()
    native: bool = False  # Single-stepped on this CPU, because the emulator miscomputes AVX.
    is_small: bool = False  # Its registers hold less than the tests' programs may need.
    splits_vectors: bool = False  # Each element of an argument takes a register, or the stack.

    @property
    def flags(self) -> tuple[str, ...]:
        return self.target.flags + self.extra_flags


MACHINES = {
    machine.name: machine
    for machine in (
        Machine("x86_64", TARGETS["x86_64"], X86_64),
        Machine("avx2", TARGETS["x86_64"], X86_64, ("-march=x86-64-v3",), native=True),
        Machine("aarch64", TARGETS["aarch64"], AARCH64),
        Machine("arm", TARGETS["arm"], ARM),
        Machine("thumb", TARGETS["thumb"], ARM),
        Machine("cortex-m", CORTEX_M, ARM_M, is_small=True, splits_vectors=True),
        Machine("riscv64", RISCV64, RISCV, is_small=True),
    )
}
