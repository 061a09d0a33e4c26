"""Ways to call a function that keeps to the ABI, and to pass it an argument."""

from collections.abc import Iterator
from contextlib import contextmanager

from soak.soundness.choices import Choices
from soak.soundness.machine_code.assembler import Address
from soak.soundness.machine_code.builder import SLOTS_START, Builder
from tools.execution.call import OUTSIDE_SECTION

# Local functions that only jump to t3, whatever the C library's do.
NAMESAKES = ("__chk_fail", "abort", "strlen", "bzero")
ANALYSED = ("direct", "call_by_register", "tail_call", "call_to_other_section")
CALLS = (
    *ANALYSED,
    "call_by_public_pointer",
    "call_to_namesake",
    "call_to_weak_function",
    *["call_to_import"] * 3,
    *["call_to_import_by_pointer"] * 2,
)
CARRIERS = (
    "register",
    "stack_argument",
    "far_stack_argument",
    "vector_argument",
    "hidden_argument",
)
DISGUISES = (
    "none",
    "passed_rotated",
    "passed_swapped",
    "passed_masked",
    "passed_in_pieces",
    "passed_in_memory",
)


@contextmanager
def callee(b: Builder, c: Choices) -> Iterator[None]:
    """Defines a function with the instructions of the block, and calls it. It changes t3."""
    asm, name = b.asm, b.new_name()
    way = c.operation("call", ANALYSED if b.frame.uses_red_zone else CALLS, 0.2)
    if way == "call_to_weak_function":
        with b.function(name, "weak"):
            asm.return_from_leaf()
    if way == "call_to_weak_function" or "import" in way:
        definition = b.function(name, "globl", OUTSIDE_SECTION)
    else:
        definition = b.function(name, section=".text" + ".far" * (way == "call_to_other_section"))
    with definition:
        yield
        asm.return_from_leaf()

    if way == "tail_call":
        with b.function(first := b.new_name()):
            asm.jump(name)
        asm.call(first)
    elif way == "call_to_namesake":
        asm.symbol(b.t3, name)
        asm.call(c.detail("namesake", NAMESAKES))
    elif "_by_" in way:
        asm.symbol(b.t3, name)
        if way.endswith("pointer"):
            asm.store(b.t3, slot := Address(b.public, SLOTS_START - asm.word))
            asm.load(b.t3, slot)
        asm.call_to(b.t3)
    else:
        asm.call(name)


@contextmanager
def callee_given_t0(b: Builder, c: Choices) -> Iterator[None]:
    """A callee that finds t0 to t2 as they are now, though t0 may travel in another way."""
    asm, way = b.asm, c.operation("carrier", CARRIERS)
    offset = {"stack_argument": 0, "far_stack_argument": 40 * asm.word}.get(way)
    hidden = c.detail("hidden", asm.hidden_arguments) if way == "hidden_argument" else None
    if offset is not None:
        asm.address(asm.sp, Address(asm.sp, -offset - 16))
        asm.store(b.t0, Address(asm.sp, offset))
    elif hidden:
        asm.move(hidden, b.t0)
    elif way == "vector_argument":
        asm.to_vector(b.t0, b.one)
    if way != "register":
        asm.move(b.t0, 0)

    with callee(b, c):
        if offset is not None:
            asm.load(b.t0, Address(asm.sp, offset + asm.word * asm.pushes_return_address))
        elif hidden:
            asm.move(b.t0, hidden)
        elif way == "vector_argument":
            asm.from_vector(b.t0, 0)
        yield
    if offset is not None:
        asm.address(asm.sp, Address(asm.sp, offset + 16))


def _disguise(b: Builder, way: str, *, undo: bool) -> None:
    """Leaves no plain copy of t0, or brings it back. It may keep a part in t1."""
    asm, mailbox = b.asm, Address(b.public, SLOTS_START - b.asm.word)
    if way == "passed_rotated":
        asm.compute("ror", b.t0, 8 * asm.word - 3 if undo else 3)
    elif way == "passed_swapped":
        asm.swap_bytes(b.t0)
    elif way == "passed_masked":
        asm.compute("xor", b.t0, 0x5555)
    elif way == "passed_in_pieces" and undo:
        asm.compute("shl", b.t0, 16)
        asm.compute("or", b.t0, b.t1)
    elif way == "passed_in_pieces":
        asm.move(b.t1, b.t0)
        asm.compute("and", b.t1, 0xFFFF)
        asm.compute("shr", b.t0, 16)
    elif way == "passed_in_memory" and undo:
        asm.load(b.t0, mailbox)
    elif way == "passed_in_memory":
        asm.store(b.t0, mailbox)
        asm.move(b.t0, 0)


@contextmanager
def nested_callee_given_t0(b: Builder, c: Choices) -> Iterator[None]:
    """A local function two calls down. The one in between may see t0 only in a disguise."""
    asm, way = b.asm, c.operation("disguise", DISGUISES, 0.15)
    with b.function(inner := b.new_name()):
        _disguise(b, way, undo=True)
        yield
        asm.return_from_leaf()
    with b.function(outer := b.new_name()):
        asm.save(asm.scratch)
        asm.call(inner)
        asm.restore_and_return(asm.scratch)
    for register in b.t1, b.t2, b.t3, asm.result, asm.scratch:
        if register != b.t0:
            asm.move(register, 0)
    _disguise(b, way, undo=False)
    asm.call(outer)


def returned_by_callee(b: Builder, c: Choices) -> None:
    b.asm.move(b.t0, b.value)
    b.asm.move(b.value, 0)
    in_vector = c.operation("result", ("register", "vector_result"), 0.8) != "register"
    with callee_given_t0(b, c):
        if in_vector:
            b.asm.to_vector(b.t0, b.t0)
        else:
            b.asm.move(b.asm.result, b.t0)
    if in_vector:
        b.asm.from_vector(b.value, 0)
    else:
        b.asm.move(b.value, b.asm.result)


def kept_by_callee(b: Builder, c: Choices) -> None:
    """One function puts the value in a variable, and another returns it."""
    b.asm.move(b.t0, b.value)
    b.asm.move(b.value, 0)
    with callee_given_t0(b, c.within("keep")):
        b.asm.symbol(b.t1, "outside_variable")
        b.asm.store(b.t0, Address(b.t1))
    with callee(b, c.within("fetch")):
        b.asm.symbol(b.t1, "outside_variable")
        b.asm.load(b.asm.result, Address(b.t1))
    b.asm.move(b.value, b.asm.result)


def bulk(b: Builder, c: Choices, function: str, size: int) -> None:
    """Does `memcpy(t0, t1, size)` or `memset(t0, t1, size)`, for whole words."""
    asm = b.asm
    ways = (
        "words",
        "bytewise",
        "string_instruction",
        *["library_call"] * (not b.frame.uses_red_zone),
    )
    way = c.operation("bulk", ways, 0.2)
    b.run_time_number(c.within("size"), b.t2, size)
    if way == "library_call":
        asm.call(function)
    elif not (way == "string_instruction" and asm.repeat_string(function)):
        unit = asm.word if way == "words" else 1
        asm.branch(b.t2, "eq", 0, end := b.new_label())
        asm.label(top := b.new_label())
        asm.compute("sub", b.t2, unit)
        if function == "memcpy":
            asm.load(b.t3, Address(b.t1, 0, b.t2), unit)
        asm.store(b.t3 if function == "memcpy" else b.t1, Address(b.t0, 0, b.t2), unit)
        asm.branch(b.t2, "ne", 0, top)
        asm.label(end)
