"""The instruction set of assembler.py, on AArch64, A32, Thumb and Cortex-M."""

from soak.soundness.machine_code.assembler import SHIFTS, Address, Assembler, Operand

MNEMONICS = {"or": "orr", "xor": "eor", "shl": "lsl", "shr": "lsr", "sar": "asr"}
SIZE_SUFFIXES = {1: "b", 2: "h"}


class ArmFamily(Assembler):
    def _is_immediate(self, operation: str, value: int) -> bool:
        return operation in SHIFTS or (operation != "mul" and 0 <= value < 256)

    def _sized(self, register: str, size: int) -> str:
        return register

    def _can_scale(self, scale: int, size: int) -> bool:
        return scale == 1 or size != 2

    def compute(self, operation: str, to: str, value: Operand) -> None:
        is_immediate = isinstance(value, int) and self._is_immediate(operation, value)
        operand = f"#{value}" if is_immediate else self.in_register(value)
        self.emit(f"{MNEMONICS.get(operation, operation)} {to}, {to}, {operand}")

    def swap_bytes(self, register: str) -> None:
        self.emit(f"rev {register}, {register}")

    def shift_through_carry(self, to: str, source: str) -> None:
        self.emit(f"adds {source}, {source}, {source}", f"adc {to}, {to}, {to}")

    def address(self, to: str, at: Address) -> None:
        base = at.base
        if at.indexed_by:
            self.emit(f"add {to}, {base}, {at.indexed_by}, lsl #{at.scale.bit_length() - 1}")
            base = to
        if at.offset:
            self.emit(f"{'add' if at.offset > 0 else 'sub'} {to}, {base}, #{abs(at.offset)}")
        elif base != to:
            self.move(to, base)

    def _base(self, at: Address) -> str:
        """A register that holds the whole address."""
        if at == Address(at.base):
            return at.base
        self.address(self.scratch, at)
        return self.scratch

    def _memory(self, at: Address, size: int) -> str:
        if not at.indexed_by and abs(at.offset) < 256:
            return f"[{at.base}, #{at.offset}]"
        if at.indexed_by and self._can_scale(at.scale, size):
            shift = f", lsl #{at.scale.bit_length() - 1}" * (at.scale > 1)
            return f"[{self._base(Address(at.base, at.offset))}, {at.indexed_by}{shift}]"
        return f"[{self._base(at)}]"

    def _access(self, mnemonic: str, register: str, at: Address, size: int) -> None:
        operands = f"{self._sized(register, size)}, {self._memory(at, size)}"
        self.emit(f"{mnemonic}{SIZE_SUFFIXES.get(size, '')} {operands}")

    def load(self, to: str, at: Address, size: int = 0) -> None:
        self._access("ldr", to, at, size or self.word)

    def store(self, value: str, at: Address, size: int = 0) -> None:
        self._access("str", value, at, size or self.word)

    def load_and_advance(self, to: str, pointer: str, step: int) -> None:
        self.emit(f"ldr {to}, [{pointer}], #{step}")

    def store_and_advance(self, value: str, pointer: str, step: int) -> None:
        self.emit(f"str {value}, [{pointer}], #{step}")

    def compare(self, left: str, right: Operand) -> None:
        is_immediate = isinstance(right, int) and 0 <= right < 256
        self.emit(f"cmp {left}, {f'#{right}' if is_immediate else self.in_register(right)}")

    def jump(self, label: str) -> None:
        self.emit(f"b {label}")

    def call(self, name: str) -> None:
        self.emit(f"bl {name}")


class AArch64(ArmFamily):
    word = 8
    header = ".arch armv8-a"
    temporaries = ("x0", "x1", "x2", "x3")
    preserved = ("x19", "x20", "x21", "x22", "x23")
    also_preserved = ("x25", "x26")
    spare = ("x10", "x17")
    hidden_arguments = ("x8", "x18")
    result, scratch, fp = "x0", "x9", "x29"
    saved_words, frame_words = 8, 8

    def _is_immediate(self, operation: str, value: int) -> bool:
        if operation in ("and", "or", "xor"):
            return 0 < value < 1 << 63 and not value & value + 1
        return super()._is_immediate(operation, value)

    def _sized(self, register: str, size: int) -> str:
        return "w" + register[1:] if size < 8 else register

    def _can_scale(self, scale: int, size: int) -> bool:
        return scale in (1, size)

    def move(self, to: str, value: Operand) -> None:
        if isinstance(value, str) or abs(value) < 1 << 16:
            self.emit(f"mov {to}, {value}")
            return
        self.emit(f"mov {to}, #{value & 0xFFFF}")
        for shift in 16, 32, 48:
            if piece := value >> shift & 0xFFFF:
                self.emit(f"movk {to}, #{piece}, lsl #{shift}")

    def round_to_double(self, register: str) -> None:
        self.emit(f"ucvtf d0, {register}", f"fcvtzu {register}, d0")

    def symbol(self, to: str, name: str, addend: int = 0) -> None:
        self.emit(f"adrp {to}, {name}{addend:+}", f"add {to}, {to}, :lo12:{name}{addend:+}")

    def exchange(self, register: str, at: Address, temporary: str) -> None:
        base = self._base(at)
        self.emit(f"1: ldxr {temporary}, [{base}]", f"stxr w11, {register}, [{base}]")
        self.emit("cbnz w11, 1b", f"mov {register}, {temporary}")

    def load_pair(self, first: str, second: str, at: Address) -> None:
        self.emit(f"ldp {first}, {second}, [{self._base(at)}]")

    def store_pair(self, first: str, second: str, at: Address) -> None:
        self.emit(f"stp {first}, {second}, [{self._base(at)}]")

    def to_vector(self, low: str, high: str) -> None:
        self.emit(f"fmov d0, {low}", f"mov v0.d[1], {high}")

    def from_vector(self, to: str, lane: int) -> None:
        self.emit(f"mov {to}, v0.d[{lane}]")

    def swap_lanes(self) -> None:
        self.emit("ext v0.16b, v0.16b, v0.16b, #8")

    def load_vector(self, at: Address) -> None:
        self.emit(f"ldr q0, {self._memory(at, 16)}")

    def store_vector(self, at: Address) -> None:
        self.emit(f"str q0, {self._memory(at, 16)}")

    def clear_vector(self) -> None:
        self.emit("movi v0.2d, #0")

    def move_if(self, condition: str, to: str, value: str) -> None:
        self.emit(f"csel {to}, {value}, {to}, {condition}")

    def jump_if(self, condition: str, label: str) -> None:
        self.emit(f"b.{condition} {label}")

    def jump_to(self, register: str) -> None:
        self.emit(f"br {register}")

    def call_to(self, register: str) -> None:
        self.emit(f"blr {register}")

    def push(self, *registers: str) -> None:
        for first, second in zip(registers[::2], registers[1::2], strict=True):
            self.emit(f"stp {first}, {second}, [sp, #-16]!")

    def pop(self, *registers: str) -> None:
        for first, second in zip(registers[-2::-2], registers[::-2], strict=True):
            self.emit(f"ldp {first}, {second}, [sp], #16")

    def save(self, *registers: str) -> None:
        self.push(self.fp, "x30", *registers, "x24")

    def restore_and_return(self, *registers: str) -> None:
        self.pop(self.fp, "x30", *registers, "x24")
        self.emit("ret")

    def return_from_leaf(self) -> None:
        self.emit("ret")


def _list(*registers: str) -> str:
    numbers = {"lr": 14, "pc": 15}
    return "{" + ", ".join(sorted(registers, key=lambda r: numbers.get(r) or int(r[1:]))) + "}"


class A32(ArmFamily):
    word = 4
    header = ".syntax unified\n.arm"
    temporaries = ("r0", "r1", "r2", "r3")
    preserved = ("r4", "r5", "r6", "r7", "r8")
    also_preserved = ("r9", "r10")
    spare = ("lr",)
    hidden_arguments = ("r12",)
    result, scratch, fp = "r0", "r12", "r11"
    saved_words, frame_words = 7, 9

    def move(self, to: str, value: Operand) -> None:
        if isinstance(value, str):
            self.emit(f"mov {to}, {value}")
            return
        self.emit(f"movw {to}, #{value & 0xFFFF}")
        if high := value >> 16 & 0xFFFF:
            self.emit(f"movt {to}, #{high}")

    def round_to_double(self, register: str) -> None:
        self.emit(f"vmov s0, {register}", "vcvt.f64.u32 d0, s0")
        self.emit("vcvt.u32.f64 s0, d0", f"vmov {register}, s0")

    def symbol(self, to: str, name: str, addend: int = 0) -> None:
        value = f"({name}{addend:+})"
        self.emit(f"movw {to}, :lower16:{value}", f"movt {to}, :upper16:{value}")

    def exchange(self, register: str, at: Address, temporary: str) -> None:
        base = self._base(at)
        self.emit(f"1: ldrex {temporary}, [{base}]", f"strex lr, {register}, [{base}]")
        self.emit("cmp lr, #0", "bne 1b", f"mov {register}, {temporary}")

    def load_pair(self, first: str, second: str, at: Address) -> None:
        self.emit(f"ldrd {first}, {second}, [{self._base(at)}]")

    def store_pair(self, first: str, second: str, at: Address) -> None:
        self.emit(f"stm {self._base(at)}, {_list(first, second)}")

    def to_vector(self, low: str, high: str) -> None:
        self.emit(f"vmov d0, {low}, {high}")

    def from_vector(self, to: str, lane: int) -> None:
        self.emit(f"vmov.32 {to}, d0[{lane}]")

    def swap_lanes(self) -> None:
        self.emit("vrev64.32 d0, d0")

    def load_vector(self, at: Address) -> None:
        self.emit(f"vld1.32 {{d0}}, [{self._base(at)}]")

    def store_vector(self, at: Address) -> None:
        self.emit(f"vstr d0, [{self._base(at)}]")

    def clear_vector(self) -> None:
        self.emit("vmov.i32 d0, #0")

    def move_if(self, condition: str, to: str, value: str) -> None:
        self.emit(f"it {condition}", f"mov{condition} {to}, {value}")

    def store_if_equal(self, value: str, at: Address, label: str) -> None:
        self.emit("it eq", f"streq {value}, [{at.base}, #{at.offset}]")

    def jump_if(self, condition: str, label: str) -> None:
        self.emit(f"b{condition} {label}")

    def jump_to(self, register: str) -> None:
        self.emit(f"bx {register}")

    def call_to(self, register: str) -> None:
        self.emit(f"blx {register}")

    def push(self, *registers: str) -> None:
        self.emit(f"push {_list(*registers)}")

    def pop(self, *registers: str) -> None:
        self.emit(f"pop {_list(*registers)}")

    def save(self, *registers: str) -> None:
        self.push(*registers, self.fp, "lr")

    def restore_and_return(self, *registers: str) -> None:
        self.pop(*registers, self.fp, "pc")

    def return_from_leaf(self) -> None:
        self.emit("bx lr")


class Thumb(A32):
    header = ".syntax unified\n.thumb"
    code_address_bit = 1


class CortexM(Thumb):
    """It has no NEON, and its FPU computes only with singles."""

    def round_to_double(self, register: str) -> None:
        """Each half is exact as a single."""
        self.emit(f"vmov s1, {register}")
        for half, put in ((0, f"mov {register}, r12"), (16, f"bfi {register}, r12, #16, #16")):
            self.emit("vmov r12, s1", f"ubfx r12, r12, #{half}, #16", "vmov s0, r12")
            self.emit("vcvt.f32.u32 s0, s0", "vcvt.u32.f32 s0, s0", "vmov r12, s0", put)

    def from_vector(self, to: str, lane: int) -> None:
        self.emit(f"vmov {to}, s{lane}")

    def swap_lanes(self) -> None:
        self.emit("vmov r12, s0", "vmov.f32 s0, s1", "vmov s1, r12")

    def load_vector(self, at: Address) -> None:
        self.emit(f"vldmia {self._base(at)}, {{s0, s1}}")

    def clear_vector(self) -> None:
        self.emit("mov r12, #0", "vmov d0, r12, r12")
