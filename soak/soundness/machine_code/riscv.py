"""The instruction set of assembler.py, on RV64GC.

Three registers stand for the flags. Two more are cleared again by whatever uses them.
"""

from soak.soundness.machine_code.assembler import Address, Assembler, Operand

MNEMONICS = {"shl": "sll", "shr": "srl", "sar": "sra"}
SUFFIXES = {1: "b", 2: "h", 4: "w", 8: "d"}
BRANCHES = {"lo": "ltu", "hs": "geu", "hi": "gtu", "ls": "leu"}
DIFFERS, BELOW, LESS = "t4", "t5", "t6"
OWN, OTHER = "t1", "t3"


def _is_immediate(value: int) -> bool:
    return -2048 <= value < 2048


class RiscV(Assembler):
    word = 8
    header = ".option relax"
    temporaries = ("a0", "a1", "a2", "a3")
    preserved = ("s1", "s2", "s3", "s4", "s5")
    also_preserved = ("s6", "s7")
    spare = ("a6", "a7")
    hidden_arguments = ("t2",)
    result, scratch, fp = "a0", "t0", "s0"
    saved_words, frame_words = 8, 8

    def _with_own(self, *lines: str) -> None:
        self.emit(*lines, f"li {OWN}, 0", f"li {OTHER}, 0")

    def move(self, to: str, value: Operand) -> None:
        self.emit(f"{'mv' if isinstance(value, str) else 'li'} {to}, {value}")

    def compute(self, operation: str, to: str, value: Operand) -> None:
        mnemonic = MNEMONICS.get(operation, operation)
        if operation == "ror":
            left = f"slli {OWN}, {to}, 64-{value}"
            self._with_own(left, f"srli {to}, {to}, {value}", f"or {to}, {to}, {OWN}")
        elif isinstance(value, int) and _is_immediate(value) and mnemonic not in ("sub", "mul"):
            self.emit(f"{mnemonic}i {to}, {to}, {value}")
        else:
            self.emit(f"{mnemonic} {to}, {to}, {self.in_register(value)}")

    def swap_bytes(self, register: str) -> None:
        low = f"andi {OTHER}, {register}, 255", f"srli {register}, {register}, 8"
        byte = *low, f"slli {OWN}, {OWN}, 8", f"or {OWN}, {OWN}, {OTHER}"
        self._with_own(f"li {OWN}, 0", *byte * 8, f"mv {register}, {OWN}")

    def shift_through_carry(self, to: str, source: str) -> None:
        doubled = f"add {source}, {source}, {source}", f"add {to}, {to}, {to}"
        self._with_own(f"sltz {OWN}, {source}", *doubled, f"add {to}, {to}, {OWN}")

    def round_to_double(self, register: str) -> None:
        self.emit(f"fcvt.d.lu fa0, {register}", f"fcvt.lu.d {register}, fa0, rtz")

    def address(self, to: str, at: Address) -> None:
        base = at.base
        if at.indexed_by:
            scaled = f"slli {OWN}, {at.indexed_by}, {at.scale.bit_length() - 1}"
            self._with_own(scaled, f"add {to}, {base}, {OWN}")
            base = to
        if _is_immediate(at.offset):
            self.emit(f"addi {to}, {base}, {at.offset}")
        else:
            self._with_own(f"li {OWN}, {at.offset}", f"add {to}, {base}, {OWN}")

    def symbol(self, to: str, name: str, addend: int = 0) -> None:
        """In either code model."""
        value = f"{name}{addend:+}"
        if len(self.lines) % 2:
            self.emit(f"lla {to}, {value}")
        else:
            self.emit(f"lui {to}, %hi({value})", f"addi {to}, {to}, %lo({value})")

    def _memory(self, at: Address) -> str:
        offset = at.offset * _is_immediate(at.offset)
        if at == Address(at.base, offset):
            return f"{offset}({at.base})"
        self.address(self.scratch, at.plus(-offset))
        return f"{offset}({self.scratch})"

    def load(self, to: str, at: Address, size: int = 0) -> None:
        suffix = SUFFIXES[size or 8] + "u" * (0 < size < 8)
        self.emit(f"l{suffix} {to}, {self._memory(at)}")

    def store(self, value: str, at: Address, size: int = 0) -> None:
        self.emit(f"s{SUFFIXES[size or 8]} {value}, {self._memory(at)}")

    def exchange(self, register: str, at: Address, temporary: str) -> None:
        self.address(self.scratch, at)
        self.emit(f"amoswap.d {register}, {register}, ({self.scratch})")

    def add_to_memory(self, value: str, at: Address, temporary: str) -> None:
        self.address(self.scratch, at)
        self.emit(f"amoadd.d zero, {value}, ({self.scratch})")

    def load_and_advance(self, to: str, pointer: str, step: int) -> None:
        self.emit(f"ld {to}, ({pointer})", f"addi {pointer}, {pointer}, {step}")

    def store_and_advance(self, value: str, pointer: str, step: int) -> None:
        self.emit(f"sd {value}, ({pointer})", f"addi {pointer}, {pointer}, {step}")

    def to_vector(self, low: str, high: str) -> None:
        self.emit(f"fmv.d.x fa0, {low}", f"fmv.d.x fa1, {high}")

    def from_vector(self, to: str, lane: int) -> None:
        self.emit(f"fmv.x.d {to}, fa{lane}")

    def swap_lanes(self) -> None:
        self._with_own(f"fmv.x.d {OWN}, fa0", "fmv.d fa0, fa1", f"fmv.d.x fa1, {OWN}")

    def load_vector(self, at: Address) -> None:
        for lane in 0, 1:
            self.emit(f"fld fa{lane}, {self._memory(at.plus(8 * lane))}")

    def store_vector(self, at: Address) -> None:
        for lane in 0, 1:
            self.emit(f"fsd fa{lane}, {self._memory(at.plus(8 * lane))}")

    def clear_vector(self) -> None:
        self.to_vector("zero", "zero")

    def compare(self, left: str, right: Operand) -> None:
        both = f"{left}, {self.in_register(right)}"
        self.emit(f"xor {DIFFERS}, {both}", f"snez {DIFFERS}, {DIFFERS}")
        self.emit(f"sltu {BELOW}, {both}", f"slt {LESS}, {both}")

    def move_if(self, condition: str, to: str, value: str) -> None:
        self.jump_if(condition, "1f")
        self.emit("j 2f", f"1: mv {to}, {value}", "2:")

    def jump_if(self, condition: str, label: str) -> None:
        tests = {"eq": f"beqz {DIFFERS}", "ne": f"bnez {DIFFERS}"}
        tests |= {"lo": f"bnez {BELOW}", "hs": f"beqz {BELOW}"}
        tests |= {"hi": f"bne {DIFFERS}, {BELOW}", "ls": f"beq {DIFFERS}, {BELOW}"}
        tests |= {"lt": f"bnez {LESS}", "ge": f"beqz {LESS}"}
        self.emit(f"{tests[condition]}, {label}")

    def branch(self, left: str, condition: str, right: Operand, label: str) -> None:
        other = self.in_register(right) if right else "zero"
        self.emit(f"b{BRANCHES.get(condition, condition)} {left}, {other}, {label}")

    def jump(self, label: str) -> None:
        self.emit(f"{'j' if label.startswith('.L') else 'tail'} {label}")

    def jump_to(self, register: str) -> None:
        self.emit(f"jr {register}")

    def call(self, name: str) -> None:
        self.emit(f"call {name}")

    def call_to(self, register: str) -> None:
        self.emit(f"jalr {register}")

    def push(self, *registers: str) -> None:
        self.emit(f"addi sp, sp, {-8 * len(registers)}")
        self.emit(*(f"sd {each}, {8 * index}(sp)" for index, each in enumerate(registers)))

    def pop(self, *registers: str) -> None:
        self.emit(*(f"ld {each}, {8 * index}(sp)" for index, each in enumerate(registers)))
        self.emit(f"addi sp, sp, {8 * len(registers)}")

    def save(self, *registers: str) -> None:
        self.push("s8", *registers, self.fp, "ra")

    def restore_and_return(self, *registers: str) -> None:
        self.pop("s8", *registers, self.fp, "ra")
        self.emit("ret")

    def return_from_leaf(self) -> None:
        self.emit("ret")
