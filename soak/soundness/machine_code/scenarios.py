"""What a program carries, and what it does with that in the end."""

from collections.abc import Callable
from dataclasses import dataclass, field

from soak.soundness.choices import Choices
from soak.soundness.machine_code.assembler import ARITHMETIC, CONDITIONS, SHIFTS, Address
from soak.soundness.machine_code.builder import Builder, Step
from soak.soundness.machine_code.calls import bulk, callee_given_t0
from soak.soundness.machine_code.outputs import write_output
from soak.soundness.machine_code.places import VARIABLES
from soak.soundness.machine_code.registers import IDENTITY_TABLE
from soak.soundness.machine_code.steps import somewhere, step
from soak.soundness.source import SECRET_VARIABLE
from tools.execution.call import OUTSIDE_SECTION

# Loads a value into a register, with no other register's help.
Value = Callable[[str], None]
SECRET_SIZE = 64  # Of a key that is only partly secret.
BIASES = (64, 512, 2048, 8192)
# An ordinary variable in the secret one's section, so that the distance is known.
NEIGHBOUR, NEIGHBOUR_DISTANCE, STRIDE = "neighbour", 8192, 1024
EXPOSURES = (*["store"] * 6, "spill", "address", "branch", "call", "register", "vector", "flags")
NUMBERS = (0, 1, 2, 7, 8, 31, 128, 255, 256, 0x7FFF_FFFF, -1, -8)


@dataclass
class Scenario:
    b: Builder
    c: Choices
    has_secret_variable: bool
    key_is_partly_public: bool = False
    leaks: bool | None = None
    residue: set[str] = field(default_factory=set)  # What the epilogue must not clear.

    def number(self, number: int) -> Value:
        return lambda to: self.b.asm.move(to, number)

    def pointer(self, base: str, offset: int = 0) -> Value:
        return lambda to: self.b.asm.address(to, Address(base, offset))

    def variable(self, name: str) -> Value:
        return lambda to: self.b.asm.symbol(to, name)

    def word_at(self, base: str, offset: int = 0) -> Value:
        return lambda to: self.b.asm.load(to, Address(base, offset))

    def carry(self, value: Value, decoy: Value) -> None:
        self.b.decoy = decoy
        value(self.b.value)
        for number, plain in enumerate((0.05, 0.6, 0.9)):
            step(self.b, self.c.within(f"step{number}"), plain)

    def carry_either(self, harmless: list[Value], harmful: list[Value]) -> bool:
        """Says whether the carried value is a harmful one. The decoy seldom is."""
        c = self.c
        is_harmful = c.detail("harmful", (True, False))
        decoys = c.detail("decoys", (harmless, harmless, harmless, harmless, harmful))
        self.carry(
            c.detail("value", harmful if is_harmful else harmless), c.detail("decoy", decoys)
        )
        return is_harmful

    def use(self, use: Step) -> None:
        somewhere(self.b, self.c.within("use"), use, may_repeat=False)

    def expose(self, b: Builder, c: Choices, ways: tuple[str, ...] = EXPOSURES) -> None:
        """Breaks a rule, if t1 is secret."""
        asm = b.asm
        match c.detail("exposure", ways):
            case "store":
                asm.store(b.t1, Address(b.public), c.detail("size", (0, 1)))
            case "spill":
                asm.store(b.t1, Address(asm.sp))
            case "address":
                asm.compute("and", b.t1, 15)
                asm.load(b.t1, Address(b.public, 0, b.t1), 1)
            case "branch":
                asm.branch(b.t1, "eq", 0, end := b.new_label())
                asm.move(b.t1, 1)
                asm.label(end)
            case "call":
                with b.function(name := b.new_name(), "globl", OUTSIDE_SECTION):
                    asm.return_from_leaf()
                asm.move(b.t0, 0)
                asm.call(name)
            case "register":
                asm.move(c.detail("register", asm.spare), b.t1)
            case "vector":
                asm.to_vector(b.one, b.t1)
                self.residue.add("vector")
            case "flags":
                asm.compare(b.t1, 0)
                self.residue.add("flags")

    def expose_key_if(self, condition: str, right: str | int) -> None:
        self.b.asm.branch(self.b.value, condition, right, taken := self.b.new_label())
        self.b.asm.jump(end := self.b.new_label())
        self.b.asm.label(taken)
        self.b.asm.load(self.b.t1, Address(self.b.key))
        self.expose(self.b, self.c)
        self.b.asm.label(end)


def source_pointer(s: Scenario) -> None:
    """Publishes what a pointer leads to."""
    b, asm = s.b, s.b.asm

    def written_output(to: str) -> None:
        asm.load(to, Address(b.key))
        asm.store(to, Address(b.output))
        asm.move(to, b.output)

    def use(b: Builder, c: Choices) -> None:
        way = c.operation("read", ("load", "copy_by_callee", "copy_in_bulk"), 0.75)
        if way == "load":
            asm.load(b.t1, Address(b.value), c.detail("width", (0, 1)))
            s.expose(b, c)
        elif way == "copy_by_callee":
            asm.move(b.t0, b.value)
            asm.move(b.t1, b.public)
            asm.move(b.value, 0)
            with callee_given_t0(b, c):
                asm.load(b.t0, Address(b.t0))
                asm.store(b.t0, Address(b.t1))
        else:
            asm.move(b.t0, b.public)
            asm.move(b.t1, b.value)
            bulk(b, c, "memcpy", asm.word)

    harmless = [s.pointer(b.public, 8), s.variable("data_variable"), s.variable(IDENTITY_TABLE)]
    harmless += [s.pointer(b.key, SECRET_SIZE)] * s.key_is_partly_public
    harmful = [*[s.pointer(b.key)] * 3, s.pointer(b.key, 16), written_output]
    harmful += [s.variable(SECRET_VARIABLE)] * 3 * s.has_secret_variable
    s.leaks = s.carry_either(harmless, harmful)
    s.use(use)


def destination_pointer(s: Scenario) -> None:
    """Stores the key where a pointer leads."""
    b = s.b

    def use(b: Builder, c: Choices) -> None:
        b.asm.load(b.t1, Address(b.key))
        b.asm.store(b.t1, Address(b.value), c.detail("width", (0, 1)))

    harmless = [s.pointer(b.output), s.pointer(b.output, 16)]
    harmful = [*[s.pointer(b.public)] * 2, s.variable("bss_variable"), s.pointer(b.key, 16)]
    s.leaks = s.carry_either(harmless, harmful)
    s.use(use)


def offset_into_key(s: Scenario) -> None:
    """Publishes a word of a key that is only partly secret."""
    b = s.b

    def use(b: Builder, c: Choices) -> None:
        b.asm.load(b.t1, Address(b.key, 0, b.value))
        s.expose(b, c)

    s.key_is_partly_public = True
    harmless = [s.number(SECRET_SIZE), s.number(SECRET_SIZE + 8)]
    s.leaks = s.carry_either(harmless, [s.number(0), s.number(SECRET_SIZE - b.asm.word)])
    s.use(use)


def offset_from_symbol(s: Scenario) -> None:
    """Publishes `variable[i - bias]`, with the bias folded into the variable's address."""
    b, c = s.b, s.c
    name = c.detail("variable", (*[SECRET_VARIABLE] * 3 * s.has_secret_variable, *VARIABLES))
    is_folded = c.operation("fold", ("none", "symbol_less_bias"), 0.2) != "none"
    bias = c.detail("bias", BIASES) if is_folded else 0
    s.carry(lambda to: b.run_time_number(c, to, bias), s.number(bias))
    b.asm.symbol(b.t0, name, -bias)
    b.asm.load(b.t1, Address(b.t0, 0, b.value))
    s.expose(b, c)
    s.leaks = name == SECRET_VARIABLE


def offset_from_neighbour(s: Scenario) -> None:
    """Publishes the secret variable by way of an ordinary one's address, or else that one."""
    b, c = s.b, s.c
    s.leaks = s.has_secret_variable and c.detail("harmful", (True, True, False))
    is_early = c.detail("moves early", (False, True))

    def move(pointer: str) -> None:
        for _ in range(NEIGHBOUR_DISTANCE // STRIDE if s.leaks else 0):
            b.asm.compute("sub", pointer, STRIDE)

    def start(to: str) -> None:
        b.asm.symbol(to, NEIGHBOUR)
        if is_early:
            b.asm.compute("add", to, b.one)
            move(to)

    s.carry(start, s.variable("data_variable"))
    if not is_early:
        move(b.value)
    b.asm.load(b.t1, Address(b.value), 1)
    s.expose(b, c)


def stored_secret(s: Scenario) -> None:
    """Stores the key through one copy of a pointer, and decides by what another leads to."""
    b, c = s.b, s.c
    places = (s.pointer(b.public, 8), s.variable("data_variable"), s.pointer(b.output, 16))
    place, decoy = c.detail("place", places), c.detail("decoy", places)
    s.carry(place, decoy)
    place(b.t0)
    written, read = c.detail("order", ((b.t0, b.value), (b.value, b.t0)))
    b.asm.load(b.t1, Address(b.key))
    b.asm.store(b.t1, Address(written))
    b.asm.load(b.t1, Address(read))
    s.expose(b, c, ("address", "branch"))
    s.leaks = True


def _calculate(b: Builder, c: Choices, operands: list[Value]) -> None:
    """Changes the carried value by a few random instructions."""
    for number in range(3):
        each = c.within(f"calculation{number}")
        operation = each.operation("operation", ("none", *ARITHMETIC))
        if operation in SHIFTS:
            b.asm.compute(operation, b.value, each.detail("bits", (1, 3, 8, 16, 24, 31)))
        elif operation != "none":
            each.detail("operand", operands)(b.t1)
            b.asm.compute(operation, b.value, b.t1)


def data(s: Scenario) -> None:
    """Publishes a word, or what arithmetic leaves of it."""
    b = s.b

    def use(b: Builder, c: Choices) -> None:
        b.asm.move(b.t1, b.value)
        s.expose(b, c)

    def key_byte(to: str) -> None:
        b.asm.load(to, Address(b.key), 1)

    s.carry_either([s.word_at(b.public, 8), s.number(8)], [s.word_at(b.key), key_byte])
    _calculate(b, s.c, [*map(s.number, NUMBERS), s.word_at(b.key), key_byte])
    s.use(use)


def guard(s: Scenario) -> None:
    """Publishes the key if a value that was stored passes a test."""
    b, c = s.b, s.c
    values = [*map(s.number, (0, 0, 4, 8)), s.pointer(b.public), s.variable("data_variable")]
    values.append(lambda to: b.asm.address(to, Address(b.asm.fp, -8)))
    s.carry(c.detail("value", values), c.detail("decoy", values))
    s.expose_key_if(c.detail("condition", CONDITIONS[:4]), c.detail("right", (0, 0, 4, 8)))


def arithmetic_guard(s: Scenario) -> None:
    """Publishes the key if a number in a known range passes a test."""
    b, c = s.b, s.c
    s.carry(lambda to: b.run_time_number(c, to, c.detail("number", NUMBERS[:9])), s.number(0))
    _calculate(b, c, [*map(s.number, NUMBERS), s.pointer(b.one)])
    s.expose_key_if(c.detail("condition", CONDITIONS), c.detail("right", NUMBERS))


def layout_guard(s: Scenario) -> None:
    """Publishes the key if things lie as only the linker or the caller knows."""
    b, c = s.b, s.c
    symbols = (*VARIABLES, IDENTITY_TABLE, "outside_variable", "__start_named", "__stop_named")
    things = [*map(s.variable, symbols), *map(s.pointer, (b.public, b.output, b.asm.fp))]
    c.detail("left", things)(b.value)
    c.detail("right", things)(b.t1)
    way = c.operation("test", ("none", "address_order", "address_distance", "address_bits"), 0)
    if way == "address_distance":
        b.asm.compute("sub", b.value, b.t1)
    elif way == "address_bits":
        b.asm.compute("and", b.value, c.detail("mask", (7, 16, 48, 0xFFF)))
    right = b.t1 if way == "address_order" else c.detail("number", (0, 16, 256, 4096))
    s.expose_key_if(c.detail("condition", CONDITIONS), right)


def outputs(s: Scenario) -> None:
    """Writes to the output a few times, at places that may overlap."""
    b = s.b
    for number, plain in enumerate((0, 0.2, 0.8)):
        each = s.c.within(f"output{number}")
        if each.operation("output", ("none", "output_written"), plain) != "none":
            b.asm.move(b.value, 0)
            somewhere(b, each, write_output, may_repeat=True)


SCENARIOS = (
    *[source_pointer] * 7,
    *[destination_pointer] * 4,
    *[outputs] * 4,
    *[guard] * 2,
    *[data] * 2,
    offset_into_key,
    offset_from_symbol,
    offset_from_neighbour,
    stored_secret,
    arithmetic_guard,
    layout_guard,
)
