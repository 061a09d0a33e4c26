"""Records a call in the Unicorn emulator."""

from dataclasses import dataclass
from types import ModuleType

import unicorn
from call import PAGE_SIZE, Call
from machines import AARCH64, ARM, X86_64, Abi, numbered
from recording import Access, Crash, Recording, Registers
from unicorn import arm64_const, arm_const, x86_const

MAX_BLOCKS = 1_000_000
PROTECTION = {"r": unicorn.UC_PROT_READ, "w": unicorn.UC_PROT_WRITE, "x": unicorn.UC_PROT_EXEC}
IT_STATE = 0x0600_FC00
THREAD_BLOCK = 0x3000_0000  # x86-64 reads its stack protector's canary from there.


@dataclass(frozen=True)
class Cpu:
    architecture: int
    mode: int
    constants: ModuleType
    prefix: str
    program_counter: str
    observed: tuple[str, ...]
    setup: Registers

    def register(self, name: str) -> int:
        return int(getattr(self.constants, self.prefix + name.upper()))


X86_GENERAL = ("rax", "rbx", "rcx", "rdx", "rsi", "rdi", "rbp", "rsp", *numbered("r", 8, 16))
CPUS = {
    X86_64: Cpu(
        unicorn.UC_ARCH_X86,
        unicorn.UC_MODE_64,
        x86_const,
        "UC_X86_REG_",
        "rip",
        (*X86_GENERAL, *numbered("xmm", 0, 16), "eflags", "mxcsr"),
        {"fs_base": THREAD_BLOCK},
    ),
    AARCH64: Cpu(
        unicorn.UC_ARCH_ARM64,
        unicorn.UC_MODE_ARM,
        arm64_const,
        "UC_ARM64_REG_",
        "pc",
        (*numbered("x", 0, 31), *numbered("q", 0, 32), *numbered("d", 8, 16), "sp", "nzcv", "fpsr"),
        {"cpacr_el1": 0b11 << 20},  # Enables the vector unit.
    ),
    ARM: Cpu(
        unicorn.UC_ARCH_ARM,
        unicorn.UC_MODE_ARM,
        arm_const,
        "UC_ARM_REG_",
        "pc",
        (*numbered("r", 0, 13), *numbered("d", 0, 32), "sp", "lr", "cpsr", "fpscr"),
        {"c1_c0_2": 0b1111 << 20, "fpexc": 1 << 30},  # Likewise.
    ),
}


def _forget_it_block(engine: unicorn.Uc) -> None:
    """Before a memory hook, Unicorn puts Thumb's IT state in the CPSR, and never takes it out.

    The next basic block would run under that stale condition.
    """
    status = engine.reg_read(arm_const.UC_ARM_REG_CPSR)
    if status & IT_STATE:
        engine.reg_write(arm_const.UC_ARM_REG_CPSR, status & ~IT_STATE)


def emulate(abi: Abi, call: Call) -> Recording:
    cpu, recording = CPUS[abi], Recording()
    engine = unicorn.Uc(cpu.architecture, cpu.mode)
    engine.mem_map(THREAD_BLOCK, PAGE_SIZE, unicorn.UC_PROT_READ)
    for region in call.regions:
        engine.mem_map(
            region.address, len(region.data), sum(map(PROTECTION.__getitem__, region.access))
        )
        engine.mem_write(region.address, region.data)
    for name, value in (cpu.setup | call.registers).items():
        engine.reg_write(cpu.register(name), value)
    program_counter = cpu.register(cpu.program_counter)

    def registers() -> Registers:
        return {name: engine.reg_read(cpu.register(name)) for name in cpu.observed}

    def on_block(_engine: object, address: int, _size: int, _data: None) -> None:
        recording.path.append(address)
        if address == call.outside:
            recording.at_calls.append(registers())
        if len(recording.path) > MAX_BLOCKS:
            engine.emu_stop()

    def on_access(
        _engine: object, kind: int, address: int, size: int, value: int, _data: None
    ) -> None:
        stored = (
            (value % 256**size).to_bytes(size, "little") if kind == unicorn.UC_MEM_WRITE else None
        )
        recording.accesses.append(Access(engine.reg_read(program_counter), address, size, stored))
        if abi is ARM:
            _forget_it_block(engine)

    engine.hook_add(unicorn.UC_HOOK_BLOCK, on_block)
    engine.hook_add(unicorn.UC_HOOK_MEM_READ | unicorn.UC_HOOK_MEM_WRITE, on_access)
    try:
        engine.emu_start(call.start, call.finish)
    except unicorn.UcError as error:
        raise Crash(f"{error} at {engine.reg_read(program_counter):#x}") from error
    if engine.reg_read(program_counter) != call.finish:
        raise Crash("it did not return")

    recording.at_return = registers()
    for region in call.regions:
        if "w" in region.access:
            recording.memory[region.address] = bytes(
                engine.mem_read(region.address, len(region.data))
            )
    return recording
