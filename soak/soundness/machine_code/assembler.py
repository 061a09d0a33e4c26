"""A small two-address instruction set, which each target spells in its own way."""

from abc import ABC, abstractmethod
from typing import NamedTuple

Operand = str | int  # A register or a number.
CONDITIONS = ("eq", "ne", "lo", "hs", "hi", "ls", "lt", "ge")
ARITHMETIC = ("add", "sub", "and", "or", "xor", "mul", "shl", "shr", "sar", "ror")
SHIFTS = ("shl", "shr", "sar", "ror")


class Address(NamedTuple):
    base: str
    offset: int = 0
    indexed_by: str | None = None
    scale: int = 1

    def plus(self, distance: int) -> "Address":
        return Address(self.base, self.offset + distance, self.indexed_by, self.scale)


class Assembler(ABC):
    """Any instruction may change the flags and `scratch`, unless it says otherwise."""

    word: int
    header: str  # Starts a file.
    temporaries: tuple[str, ...]  # The first four argument registers.
    preserved: tuple[str, ...]  # Five that callees keep, besides the frame pointer.
    also_preserved: tuple[str, ...] = ()  # Two more, if there are.
    spare: tuple[str, ...]  # Callees may change these, and nothing else here uses them.
    hidden_arguments: tuple[str, ...]  # For the static chain and the address of a result.
    result: str
    scratch: str
    sp = "sp"
    fp: str
    saved_words: int  # That `save` pushes.
    frame_words: int  # At least eight, and as many as align the stack after `save`.
    pushes_return_address = False
    has_red_zone = False
    code_address_bit = 0

    def __init__(self) -> None:
        self.lines: list[str] = []

    def emit(self, *lines: str) -> None:
        self.lines += lines

    def label(self, name: str) -> None:
        self.emit(f"{name}:")

    def in_register(self, value: Operand) -> str:
        if isinstance(value, str):
            return value
        self.move(self.scratch, value)
        return self.scratch

    @abstractmethod
    def move(self, to: str, value: Operand) -> None:
        """Keeps the flags."""

    @abstractmethod
    def compute(self, operation: str, to: str, value: Operand) -> None:
        """One of ARITHMETIC. SHIFTS take a number."""

    @abstractmethod
    def swap_bytes(self, register: str) -> None: ...

    @abstractmethod
    def shift_through_carry(self, to: str, source: str) -> None:
        """Shifts both left, and the top bit of `source` into `to`."""

    @abstractmethod
    def round_to_double(self, register: str) -> None: ...

    @abstractmethod
    def address(self, to: str, at: Address) -> None:
        """Keeps the flags."""

    @abstractmethod
    def symbol(self, to: str, name: str, addend: int = 0) -> None: ...

    @abstractmethod
    def load(self, to: str, at: Address, size: int = 0) -> None:
        """Zero-extends. The default size is a word."""

    @abstractmethod
    def store(self, value: str, at: Address, size: int = 0) -> None: ...

    @abstractmethod
    def exchange(self, register: str, at: Address, temporary: str) -> None: ...

    def add_to_memory(self, value: str, at: Address, temporary: str) -> None:
        self.load(temporary, at)
        self.compute("add", temporary, value)
        self.store(temporary, at)

    def load_pair(self, first: str, second: str, at: Address) -> None:
        self.load(first, at)
        self.load(second, at.plus(self.word))

    def store_pair(self, first: str, second: str, at: Address) -> None:
        self.store(first, at)
        self.store(second, at.plus(self.word))

    @abstractmethod
    def load_and_advance(self, to: str, pointer: str, step: int) -> None:
        """Steps a word up or down. It may change the second temporary and `result`."""

    @abstractmethod
    def store_and_advance(self, value: str, pointer: str, step: int) -> None: ...

    def repeat_string(self, operation: str) -> bool:
        """Does `memcpy` or `memset` on the temporaries, if one instruction can."""
        return False

    @abstractmethod
    def to_vector(self, low: str, high: str) -> None:
        """The vector has two words, and is the first vector argument."""

    @abstractmethod
    def from_vector(self, to: str, lane: int) -> None: ...

    @abstractmethod
    def swap_lanes(self) -> None: ...

    @abstractmethod
    def load_vector(self, at: Address) -> None: ...

    @abstractmethod
    def store_vector(self, at: Address) -> None: ...

    @abstractmethod
    def clear_vector(self) -> None: ...

    @abstractmethod
    def compare(self, left: str, right: Operand) -> None: ...

    @abstractmethod
    def move_if(self, condition: str, to: str, value: str) -> None: ...

    @abstractmethod
    def jump_if(self, condition: str, label: str) -> None: ...

    def branch(self, left: str, condition: str, right: Operand, label: str) -> None:
        self.compare(left, right)
        self.jump_if(condition, label)

    def store_if_equal(self, value: str, at: Address, label: str) -> None:
        """May define the label. `at` has no index."""
        self.jump_if("ne", label)
        self.store(value, at)
        self.label(label)

    @abstractmethod
    def jump(self, label: str) -> None: ...

    @abstractmethod
    def jump_to(self, register: str) -> None: ...

    @abstractmethod
    def call(self, name: str) -> None: ...

    @abstractmethod
    def call_to(self, register: str) -> None: ...

    @abstractmethod
    def push(self, *registers: str) -> None:
        """An even number of them."""

    @abstractmethod
    def pop(self, *registers: str) -> None: ...

    @abstractmethod
    def save(self, *registers: str) -> None:
        """Pushes five registers, the frame pointer and the return address."""

    @abstractmethod
    def restore_and_return(self, *registers: str) -> None: ...

    @abstractmethod
    def return_from_leaf(self) -> None: ...
