"""Places for an array of two words, and ways to address its elements."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager

from soak.soundness.choices import Choices
from soak.soundness.machine_code.assembler import Address
from soak.soundness.machine_code.builder import SLOTS_START, Builder
from soak.soundness.machine_code.registers import detour

# Gives the array's address, under one of its names. It may use t0 for that.
Array = Callable[[Choices], Address]
Place = Callable[[Builder, Choices], AbstractContextManager[Array]]
VARIABLES = {"data_variable": ".data", "bss_variable": ".bss", "named_variable": "named"}
FRAME_ARRAYS = 4


@contextmanager
def in_frame(b: Builder, c: Choices) -> Iterator[Array]:
    b.frame.arrays += 1
    assert b.frame.arrays <= FRAME_ARRAYS
    offset = -2 * b.asm.word * b.frame.arrays

    def locate(c: Choices) -> Address:
        if b.frame.is_dynamic or c.detail("base", ("sp", "fp")) == "fp":
            return Address(b.asm.fp, offset)
        return Address(b.asm.sp, offset + b.frame_size)

    yield locate
    b.frame.arrays -= 1


@contextmanager
def in_red_zone(b: Builder, c: Choices) -> Iterator[Array]:
    """Leaves room above it for a return address and a few pushes."""
    b.frame.uses_red_zone = True
    yield lambda c: Address(b.asm.sp, -96)
    b.frame.uses_red_zone = False


@contextmanager
def _moved_stack(b: Builder) -> Iterator[None]:
    b.frame.is_dynamic = True
    yield
    b.frame.is_dynamic = False
    b.asm.address(b.t0, Address(b.asm.fp, -b.frame_size))
    b.asm.move(b.asm.sp, b.t0)


@contextmanager
def in_alloca(b: Builder, c: Choices) -> Iterator[Array]:
    asm, size = b.asm, c.detail("size", (16, 32))
    names = ("new_stack_pointer", "old_stack_pointer_less_size")

    def locate(c: Choices) -> Address:
        if c.operation("name", names, 0.7) == names[0]:
            return Address(asm.sp)
        b.run_time_number(c.within("size"), b.t1, size)
        asm.address(b.t0, Address(asm.fp, -b.frame_size))
        asm.compute("sub", b.t0, b.t1)
        return Address(b.t0)

    with _moved_stack(b):
        b.run_time_number(c, b.t0, size)
        asm.compute("sub", asm.sp, b.t0)
        yield locate


@contextmanager
def in_realigned_stack(b: Builder, c: Choices) -> Iterator[Array]:
    with _moved_stack(b):
        b.asm.address(b.t0, Address(b.asm.sp, -16))
        b.asm.compute("and", b.t0, -c.detail("alignment", (32, 64)))
        b.asm.move(b.asm.sp, b.t0)
        yield lambda c: Address(b.asm.sp)


def _offset(b: Builder) -> int:
    return SLOTS_START + 2 * b.asm.word * b.arrays


@contextmanager
def in_public_memory(b: Builder, c: Choices) -> Iterator[Array]:
    at = Address(b.public, _offset(b))
    yield lambda c: at


@contextmanager
def in_output(b: Builder, c: Choices) -> Iterator[Array]:
    at = Address(b.output, _offset(b))
    yield lambda c: at


@contextmanager
def in_variable(b: Builder, c: Choices) -> Iterator[Array]:
    name, offset = c.detail("variable", tuple(VARIABLES)), _offset(b)

    def locate(c: Choices) -> Address:
        b.asm.symbol(b.t0, name, offset)
        return Address(b.t0)

    yield locate


@contextmanager
def new_array(b: Builder, c: Choices) -> Iterator[Array]:
    places: list[Place] = [in_frame, in_public_memory, in_public_memory, in_output, in_variable]
    if not b.frame.uses_red_zone and not b.frame.is_dynamic:
        places += [in_alloca, in_realigned_stack, *[in_red_zone] * b.asm.has_red_zone]
    with c.operation("place", places, 0.45)(b, c.within("place")) as array:
        b.arrays += 1
        yield array
        b.arrays -= 1


def element(b: Builder, c: Choices, array: Array, slot: int) -> Address:
    """The address of a word of the array, in no other temporaries than t0 and t1."""
    asm, at = b.asm, array(c)
    if c.detail("pointer", (False, False, False, True)):
        asm.address(b.t0, at)
        detour(b, c, b.t0, 0.5)
        at = Address(b.t0)
    ways = ("fixed", "indexed", "indexed", "indexed_by_bytes", "index_added", "index_folded")
    way = c.operation("addressing", ways, 0.55)
    if way == "fixed":
        return at.plus(slot * asm.word)
    if way == "indexed":
        b.run_time_number(c, b.t1, slot)
        return Address(at.base, at.offset, b.t1, asm.word)
    if way == "index_folded":
        bias = c.detail("bias", (1, 4))
        b.run_time_number(c, b.t1, slot + bias)
        return Address(at.base, at.offset - bias * asm.word, b.t1, asm.word)
    b.run_time_number(c, b.t1, slot * asm.word)
    at = Address(at.base, at.offset, b.t1)
    if way == "index_added":
        asm.address(b.t0, at)
        return Address(b.t0)
    return at
