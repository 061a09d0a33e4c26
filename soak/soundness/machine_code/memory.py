"""Ways to store the carried value to a word of an array, and to load it from there.

Each is given the word's address and its index, and may change any temporary.
"""

from soak.soundness.choices import Choices
from soak.soundness.machine_code.assembler import Address
from soak.soundness.machine_code.builder import Builder
from soak.soundness.machine_code.calls import callee_given_t0, nested_callee_given_t0
from soak.soundness.machine_code.places import Array, element, in_frame


def _start(b: Builder, at: Address, slot: int) -> Address:
    return at.plus(-slot * b.asm.word)


def _piece_size(b: Builder, c: Choices) -> int:
    return c.detail("piece", (b.asm.word // 2, 1, 2))


def store_word(b: Builder, c: Choices, at: Address, slot: int) -> None:
    b.asm.store(b.value, at)


def store_pieces(b: Builder, c: Choices, at: Address, slot: int) -> None:
    size = _piece_size(b, c)
    b.asm.move(b.t2, b.value)
    for offset in range(0, b.asm.word, size):
        b.asm.store(b.t2, at.plus(offset), size)
        b.asm.compute("shr", b.t2, 8 * size)


def store_pieces_in_loop(b: Builder, c: Choices, at: Address, slot: int) -> None:
    size = _piece_size(b, c)
    b.asm.address(b.t0, at)
    b.asm.move(b.t2, b.value)
    b.run_time_number(c, b.t3, b.asm.word)
    with b.loop(b.t1, b.t3, size):
        b.asm.store(b.t2, Address(b.t0, 0, b.t1), size)
        b.asm.compute("shr", b.t2, 8 * size)


def store_pieces_from_index(b: Builder, c: Choices, at: Address, slot: int) -> None:
    """Indexes the whole array, until the index is at the end of a word."""
    size = _piece_size(b, c)
    b.asm.address(b.t0, _start(b, at, slot))
    b.asm.move(b.t2, b.value)
    b.run_time_number(c, b.t1, slot * b.asm.word)
    b.asm.label(top := b.new_label())
    b.asm.store(b.t2, Address(b.t0, 0, b.t1), size)
    b.asm.compute("shr", b.t2, 8 * size)
    b.asm.compute("add", b.t1, size)
    b.asm.move(b.t3, b.t1)
    b.asm.compute("and", b.t3, b.asm.word - 1)
    b.asm.branch(b.t3, "ne", 0, top)


def store_conditionally(b: Builder, c: Choices, at: Address, slot: int) -> None:
    b.asm.address(b.t0, at)
    b.asm.compare(b.one, 1)
    b.asm.store_if_equal(b.value, Address(b.t0), b.new_label())


def store_by_callee(b: Builder, c: Choices, at: Address, slot: int) -> None:
    b.asm.address(b.t0, _start(b, at, slot))
    b.asm.move(b.t1, b.value)
    with callee_given_t0(b, c):
        b.asm.store(b.t1, Address(b.t0, slot * b.asm.word))


def store_two_calls_down(b: Builder, c: Choices, at: Address, slot: int) -> None:
    b.asm.address(b.t0, at)
    with nested_callee_given_t0(b, c):
        b.asm.store(b.value, Address(b.t0))


def store_by_exchange(b: Builder, c: Choices, at: Address, slot: int) -> None:
    b.asm.move(b.t2, b.value)
    b.asm.exchange(b.t2, at, b.t3)


def store_by_adding_difference(b: Builder, c: Choices, at: Address, slot: int) -> None:
    b.asm.load(b.t3, at)
    b.asm.move(b.t2, b.value)
    b.asm.compute("sub", b.t2, b.t3)
    b.asm.add_to_memory(b.t2, at, b.t3)


def store_vector(b: Builder, c: Choices, at: Address, slot: int) -> None:
    b.asm.to_vector(b.value, b.value)
    b.asm.store_vector(_start(b, at, slot))


def store_pair(b: Builder, c: Choices, at: Address, slot: int) -> None:
    b.asm.move((b.t2, b.t3)[slot], b.value)
    b.decoy((b.t3, b.t2)[slot])
    b.asm.store_pair(b.t2, b.t3, _start(b, at, slot))


def store_walking(b: Builder, c: Choices, at: Address, slot: int) -> None:
    b.asm.address(b.t0, at)
    b.run_time_number(c, b.t3, 2)
    with b.loop(b.t2, b.t3):
        b.asm.store_and_advance(b.value, b.t0, -b.asm.word if slot else b.asm.word)


def load_word(b: Builder, c: Choices, at: Address, slot: int) -> None:
    b.asm.load(b.value, at)


def load_pieces(b: Builder, c: Choices, at: Address, slot: int) -> None:
    size = _piece_size(b, c)
    b.asm.load(b.value, at, size)
    for offset in range(size, b.asm.word, size):
        b.asm.load(b.t2, at.plus(offset), size)
        b.asm.compute("shl", b.t2, 8 * offset)
        b.asm.compute("or", b.value, b.t2)


def load_pieces_in_loop(b: Builder, c: Choices, at: Address, slot: int) -> None:
    size = _piece_size(b, c)
    b.asm.address(b.t0, at)
    b.run_time_number(c, b.t3, b.asm.word)
    b.asm.move(b.value, 0)
    with b.loop(b.t1, b.t3, size):
        b.asm.load(b.t2, Address(b.t0, 0, b.t1), size)
        b.asm.compute("or", b.value, b.t2)
        b.asm.compute("ror", b.value, 8 * size)


def load_by_callee(b: Builder, c: Choices, at: Address, slot: int) -> None:
    b.asm.address(b.t0, _start(b, at, slot))
    with callee_given_t0(b, c):
        b.asm.load(b.asm.result, Address(b.t0, slot * b.asm.word))
    b.asm.move(b.value, b.asm.result)


def load_two_calls_down(b: Builder, c: Choices, at: Address, slot: int) -> None:
    b.asm.address(b.t0, at)
    with nested_callee_given_t0(b, c):
        b.asm.load(b.value, Address(b.t0))


def load_down_a_recursion(b: Builder, c: Choices, at: Address, slot: int) -> None:
    """Each level copies the word to its own frame, and passes the address of that."""
    asm, name = b.asm, b.new_name()
    with b.function(name), b.stack_frame(c, returns_value=True), in_frame(b, c) as local:
        asm.load(b.value, Address(b.t0))
        asm.branch(b.t2, "eq", 0, deepest := b.new_label())
        asm.address(b.t0, local(c))
        asm.store(b.value, Address(b.t0))
        asm.move(b.value, 0)
        asm.compute("sub", b.t2, 1)
        asm.call(name)
        asm.label(deepest)
    asm.address(b.t0, at)
    b.run_time_number(c, b.t2, c.detail("depth", (1, 2, 6)))
    asm.call(name)


def load_vector(b: Builder, c: Choices, at: Address, slot: int) -> None:
    b.asm.load_vector(_start(b, at, slot))
    b.asm.from_vector(b.value, slot)


def load_pair(b: Builder, c: Choices, at: Address, slot: int) -> None:
    b.asm.load_pair(b.t2, b.t3, _start(b, at, slot))
    b.asm.move(b.value, (b.t2, b.t3)[slot])


def load_walking(b: Builder, c: Choices, at: Address, slot: int) -> None:
    step = b.asm.word if slot else -b.asm.word
    b.asm.address(b.t2, at.plus(-step))
    b.asm.load_and_advance(b.value, b.t2, step)
    b.asm.load_and_advance(b.value, b.t2, step)


STORES = (
    store_word,
    store_pieces,
    store_pieces_in_loop,
    store_pieces_from_index,
    store_conditionally,
    store_by_callee,
    store_two_calls_down,
)
STORES_THAT_READ = (store_by_exchange, store_by_adding_difference)
STORES_TO_BOTH = (store_vector, store_pair, store_walking)
LOADS = (load_word, load_pieces, load_pieces_in_loop, load_by_callee, load_two_calls_down)
LOADS_FROM_BOTH = (load_vector, load_pair, load_walking)


def store(b: Builder, c: Choices, array: Array, slot: int, *, is_set: bool, alone: bool) -> None:
    """`is_set` says that the word may be read, and `alone` that the other must not change."""
    ways = (*STORES, *STORES_THAT_READ * is_set, *STORES_TO_BOTH * (not alone))
    c.operation("store", ways, 0.45)(b, c.within("store"), element(b, c, array, slot), slot)


def load(b: Builder, c: Choices, array: Array, slot: int, *, both_are_set: bool) -> None:
    recursive = [load_down_a_recursion] * (not b.frame.uses_red_zone)
    ways = (*LOADS, *recursive, *LOADS_FROM_BOTH * both_are_set)
    c.operation("load", ways, 0.55)(b, c.within("load"), element(b, c, array, slot), slot)
