"""Random C expressions over unsigned words and vectors. None has a side effect or a branch, and
none is undefined, so every correct build computes the same."""

import random
from collections.abc import Callable
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Type:
    bits: int  # Of one lane.
    lanes: int = 1

    def __str__(self) -> str:
        return f"u{self.bits}" + (f"x{self.lanes}" if self.lanes > 1 else "")

    @property
    def size(self) -> int:
        return self.bits // 8 * self.lanes

    @property
    def lane(self) -> "Type":
        return Type(self.bits)


U8, U16, U32, U64 = WORDS = Type(8), Type(16), Type(32), Type(64)
VECTORS = Type(32, 4), Type(32, 4), Type(8, 16), Type(16, 8), Type(64, 2), Type(32, 8)


@dataclass(frozen=True)
class Variable:
    name: str
    type: Type
    length: int = 0  # Of an array.


@dataclass
class Scope:
    secrets: list[Variable] = field(default_factory=list)
    publics: list[str] = field(default_factory=list)  # Integers known only at run time.
    counters: list[str] = field(default_factory=list)  # Of loops with a constant count.
    buffers: list[str] = field(default_factory=list)  # Pointers to read from.
    helpers: list[tuple[str, Type]] = field(default_factory=list)  # Each takes two, returns one.
    in_loop: bool = False


class Expressions:
    def __init__(self, rng: random.Random, features: set[str], scope: Scope) -> None:
        self.rng, self.features, self.scope = rng, features, scope

    def pick(self, *choices: tuple[object, Callable[[], str]]) -> str:
        """Makes one of the choices that are open: by a condition, or by the name of a feature."""
        open_choices = [
            make
            for need, make in choices
            if (need in self.features if isinstance(need, str) else need)
        ]
        return self.rng.choice(open_choices)()

    def public(self) -> str:
        rng, name = self.rng, self.rng.choice(self.scope.publics)
        return rng.choice(
            [name, f"({name} >> {rng.randrange(1, 4)})", f"({name} * 5 + {rng.randrange(9)})"]
        )

    def index(self, length: int) -> str:
        rng, scope = self.rng, self.scope
        return self.pick(
            (True, lambda: str(rng.randrange(length))),
            (
                scope.counters,
                lambda: f"({rng.choice(scope.counters)} + {rng.randrange(length)}) % {length}",
            ),
            (scope.publics and "run-time indexes", lambda: f"{self.public()} % {length}"),
        )

    def place(self, variable: Variable) -> str:
        return (
            f"{variable.name}[{self.index(variable.length)}]" if variable.length else variable.name
        )

    def word_place(self, variable: Variable) -> str:
        lanes = variable.type.lanes
        return self.place(variable) + (f"[{self.index(lanes)}]" if lanes > 1 else "")

    def load(self, type: Type, buffer: str) -> str:
        offset = self.rng.choice([0, 0, 1, 32])
        return f"load_{type}({buffer} + {offset} + {type.size} * ({self.index(8)}))"

    def of(self, type: Type, depth: int = 2) -> str:
        return self.word(type, depth) if type.lanes == 1 else self.vector(type, depth)

    def word(self, type: Type, depth: int) -> str:
        rng, scope, bits = self.rng, self.scope, type.bits
        if depth == 0:
            leaf = self.pick(
                *[(scope.secrets, lambda: self.word_place(rng.choice(scope.secrets)))] * 6,
                (scope.buffers, lambda: self.load(type, rng.choice(scope.buffers))),
                (scope.publics, self.public),
                (True, lambda: f"{rng.getrandbits(bits):#x}u"),
            )
            return f"({type}){leaf}"

        def x() -> str:
            # A narrow word would be promoted to int, which may overflow.
            return "(u32)" * (bits < 32) + self.word(type, rng.randrange(depth))

        def call() -> str:
            name, takes = rng.choice([each for each in scope.helpers if each[1].lanes == 1])
            return f"{name}({self.word(takes, depth - 1)}, {self.word(takes, 0)})"

        shift = rng.randrange(1, bits)
        operation = self.pick(
            *[(True, lambda: f"{x()} {rng.choice('+-^+^&|')} {x()}")] * 3,
            (True, lambda: f"rotl_{type}({x()}, {shift})"),
            (True, lambda: f"{x()} ^ {x()} {rng.choice(['<<', '>>'])} {shift}"),
            ("products", lambda: f"{x()} * {x()}"),
            ("products", lambda: f"(u64)(u32){x()} * (u32){x()} >> {rng.choice([0, 26, 32])}"),
            ("products", lambda: f"(u32){x()} {rng.choice('/%')} {rng.choice([3, 3329, 65521])}"),
            ("masks", lambda: f"choose_{type}({x()} & 1, {x()}, {x()})"),
            ("masks", lambda: f"{x()} & -({type})({x()} {rng.choice(['<', '==', '>='])} {x()})"),
            ("masks", lambda: f"{x()} ^ (int{bits}_t){x()} >> {bits - 1}"),
            ("bits", lambda: f"rotl_{type}({x()}, {x()})"),
            ("bits", lambda: f"{x()} {rng.choice(['<<', '>>'])} ({x()} & {bits - 1})"),
            ("bits", lambda: f"__builtin_bswap{max(bits, 16)}({x()})"),
            ("bits", lambda: f"{x()} + __builtin_{rng.choice(['popcount', 'clz'])}ll({x()} | 1)"),
            (
                "on-chip" in self.features and "sram" in scope.buffers,
                lambda: f"{x()} + sram[(u8){x()}]",
            ),
            (any(takes.lanes == 1 for _, takes in scope.helpers), call),
        )
        return f"({type})({operation})"

    def vector(self, type: Type, depth: int) -> str:
        rng, scope = self.rng, self.scope
        if depth == 0:
            alike = [
                each
                for each in scope.secrets
                if each.type.lanes > 1 and each.type.size == type.size
            ]
            lanes = range(type.lanes)
            return self.pick(
                *[(alike, lambda: f"({type}){self.place(rng.choice(alike))}")] * 6,
                (scope.buffers, lambda: self.load(type, rng.choice(scope.buffers))),
                (
                    type.lanes <= 4,
                    lambda: f"({type}){{{', '.join(self.word(type.lane, 0) for _ in lanes)}}}",
                ),
                (True, lambda: f"(({type}){{0}} + {self.word(type.lane, 0)})"),
            )

        def x() -> str:
            return self.vector(type, rng.randrange(depth))

        helpers = [name for name, takes in scope.helpers if takes == type]
        order = ", ".join(str(rng.randrange(2 * type.lanes)) for _ in range(type.lanes))
        operation = self.pick(
            *[(True, lambda: f"{x()} {rng.choice('+-^+^&|')} {x()}")] * 2,
            (
                True,
                lambda: f"{x()} ^ {x()} {rng.choice(['<<', '>>'])} {rng.randrange(1, type.bits)}",
            ),
            (True, lambda: f"__builtin_shufflevector({x()}, {x()}, {order})"),
            ("products", lambda: f"{x()} * {x()}"),
            ("masks", lambda: f"{x()} & ({type})({x()} {rng.choice(['<', '=='])} {x()})"),
            (helpers, lambda: f"{rng.choice(helpers)}({x()}, {x()})"),
        )
        return f"({operation})"
