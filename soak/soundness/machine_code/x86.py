"""The instruction set of assembler.py, on x86-64."""

from soak.soundness.machine_code.assembler import CONDITIONS, Address, Assembler, Operand

SUFFIXES = dict(zip(CONDITIONS, ("e", "ne", "b", "ae", "a", "be", "l", "ge"), strict=True))
DIRECTION_FLAG = 0x400


def part(register: str, size: int) -> str:
    if register[1].isdigit():
        return register + {1: "b", 2: "w", 4: "d", 8: ""}[size]
    stem = register[1:]
    return {1: stem.removesuffix("x") + "l", 2: stem, 4: "e" + stem, 8: register}[size]


def memory(at: Address) -> str:
    index = f"+{at.indexed_by}*{at.scale}" if at.indexed_by else ""
    return f"[{at.base}{index}{at.offset:+}]"


class X86(Assembler):
    word = 8
    header = ".intel_syntax noprefix"
    temporaries = ("rdi", "rsi", "rdx", "rcx")
    preserved = ("rbx", "r12", "r13", "r14", "r15")
    spare = ("r8", "r9")
    hidden_arguments = ("r10",)
    result, scratch, sp, fp = "rax", "r11", "rsp", "rbp"
    saved_words, frame_words = 6, 9
    pushes_return_address = has_red_zone = True

    def move(self, to: str, value: Operand) -> None:
        self.emit(f"mov {to}, {value}")

    def compute(self, operation: str, to: str, value: Operand) -> None:
        if operation == "and" and value == 0xFFFF_FFFF:
            self.move(part(to, 4), part(to, 4))
            return
        if operation == "mul" or (isinstance(value, int) and abs(value) >> 31):
            value = self.in_register(value)
        self.emit(f"{operation.replace('mul', 'imul')} {to}, {value}")

    def swap_bytes(self, register: str) -> None:
        self.emit(f"bswap {register}")

    def shift_through_carry(self, to: str, source: str) -> None:
        self.emit(f"add {source}, {source}", f"adc {to}, {to}")

    def round_to_double(self, register: str) -> None:
        self.emit(f"cvtsi2sd xmm0, {register}", f"cvttsd2si {register}, xmm0")

    def address(self, to: str, at: Address) -> None:
        self.emit(f"lea {to}, {memory(at)}")

    def symbol(self, to: str, name: str, addend: int = 0) -> None:
        self.emit(f"lea {to}, [rip+{name}{addend:+}]")

    def load(self, to: str, at: Address, size: int = 0) -> None:
        if size in (1, 2):
            self.emit(f"movzx {part(to, 4)}, {'byte' if size == 1 else 'word'} ptr {memory(at)}")
        else:
            self.emit(f"mov {part(to, size or 8)}, {memory(at)}")

    def store(self, value: str, at: Address, size: int = 0) -> None:
        self.emit(f"mov {memory(at)}, {part(value, size or 8)}")

    def exchange(self, register: str, at: Address, temporary: str) -> None:
        self.emit(f"xchg {memory(at)}, {register}")

    def add_to_memory(self, value: str, at: Address, temporary: str) -> None:
        self.emit(f"add {memory(at)}, {value}")

    def load_and_advance(self, to: str, pointer: str, step: int) -> None:
        self.move("rsi", pointer)
        if step > 0:
            self.emit("lodsq")
        else:
            self.emit("pushfq", f"or qword ptr [rsp], {DIRECTION_FLAG}", "popfq", "lodsq", "cld")
        self.move(pointer, "rsi")
        self.move(to, "rax")

    def store_and_advance(self, value: str, pointer: str, step: int) -> None:
        if pointer == "rdi" and step > 0:
            self.emit(f"mov rax, {value}", "stosq")
        else:
            self.store(value, Address(pointer))
            self.address(pointer, Address(pointer, step))

    def repeat_string(self, operation: str) -> bool:
        self.move("rcx", "rdx")
        self.emit(*{"memcpy": ["rep movsb"], "memset": ["mov eax, esi", "rep stosb"]}[operation])
        return True

    def to_vector(self, low: str, high: str) -> None:
        self.emit(f"movq xmm0, {low}", f"pinsrq xmm0, {high}, 1")

    def from_vector(self, to: str, lane: int) -> None:
        self.emit(f"pextrq {to}, xmm0, 1" if lane else f"movq {to}, xmm0")

    def swap_lanes(self) -> None:
        self.emit("pshufd xmm0, xmm0, 0x4e")

    def load_vector(self, at: Address) -> None:
        self.emit(f"movdqu xmm0, {memory(at)}")

    def store_vector(self, at: Address) -> None:
        self.emit(f"movdqu {memory(at)}, xmm0")

    def clear_vector(self) -> None:
        self.emit("pxor xmm0, xmm0")

    def compare(self, left: str, right: Operand) -> None:
        self.emit(f"cmp {left}, {right}")

    def move_if(self, condition: str, to: str, value: str) -> None:
        self.emit(f"cmov{SUFFIXES[condition]} {to}, {value}")

    def jump_if(self, condition: str, label: str) -> None:
        self.emit(f"j{SUFFIXES[condition]} {label}")

    def jump(self, label: str) -> None:
        self.emit(f"jmp {label}")

    def jump_to(self, register: str) -> None:
        self.jump(register)

    def call(self, name: str) -> None:
        self.emit(f"call {name}")

    def call_to(self, register: str) -> None:
        self.call(register)

    def push(self, *registers: str) -> None:
        self.emit(*(f"push {each}" for each in registers))

    def pop(self, *registers: str) -> None:
        self.emit(*(f"pop {each}" for each in reversed(registers)))

    def save(self, *registers: str) -> None:
        self.push(self.fp, *registers)

    def restore_and_return(self, *registers: str) -> None:
        self.pop(self.fp, *registers)
        self.emit("ret")

    def return_from_leaf(self) -> None:
        self.emit("ret")
