"""Random C statements that work on a scope's secrets without leaking them."""

import random
from dataclasses import replace
from textwrap import indent

from expressions import U8, U32, Expressions, Scope, Type, Variable


def block(head: str, *lines: str) -> str:
    return f"{head} {{\n{indent(chr(10).join(lines), '  ')}\n}}".lstrip()


def for_each(array: Variable, *lines: str) -> str:
    return block(f"for (int j = 0; j < {array.length}; j++)", *lines)


class Statements(Expressions):
    def __init__(
        self, rng: random.Random, features: set[str], scope: Scope, depth: int = 0
    ) -> None:
        super().__init__(rng, features, scope)
        self.depth = depth
        self.arrays = [each for each in scope.secrets if each.length]
        self.words = [each for each in scope.secrets if each.type.lanes == 1]

    def some(self, most: int) -> list[str]:
        return [self.statement() for _ in range(self.rng.randint(1, most))]

    def statement(self) -> str:
        scope, may_nest = self.scope, self.depth < 2
        has_buffers = "key" in scope.buffers
        return self.pick(
            *[(True, self.update)] * 3,
            (self.arrays, self.arx_round),
            (self.arrays, self.rotate_array),
            (self.arrays and "bytes", self.update_byte),
            (self.arrays and has_buffers and "run-time lengths", self.partial_copy),
            (self.arrays and "pointers", self.walk_array),
            (scope.publics and "pointers", self.through_chosen_pointer),
            (self.words and "carries", self.add_with_carry),
            (scope.in_loop and scope.publics and "public branches", self.leave_loop),
            ("masks", self.conditional_swap),
            ("volatile", self.through_volatile),
            (self.words and "volatile", self.through_barrier),
            (may_nest, self.constant_loop),
            (may_nest and has_buffers, self.run_time_loop),
            (may_nest and scope.publics and "public branches", self.public_if),
            (may_nest and scope.publics and "public branches", self.public_switch),
            (has_buffers, lambda: self.emit(self.rng.choice(scope.secrets))),
            (has_buffers, lambda: f"p = p * 3 + in[{self.public()} % 64];"),
            ("sram" in scope.buffers, lambda: f"sram[{self.of(U8)}] = {self.of(U8)};"),
        )

    def nested(self, scope: Scope) -> list[str]:
        return Statements(self.rng, self.features, scope, self.depth + 1).some(3)

    def update(self) -> str:
        variable = self.rng.choice(self.scope.secrets)
        operator = self.rng.choice(["+=", "^=", "-="])
        if variable.type.lanes > 1 and self.rng.random() < 0.3:
            return f"{self.word_place(variable)} {operator} {self.of(variable.type.lane)};"
        return f"{self.place(variable)} {operator} {self.of(variable.type, 3)};"

    def arx_round(self) -> str:
        array = self.rng.choice(self.arrays)
        name, type, length = array.name, array.type, array.length
        this, following = f"{name}[j]", f"{name}[(j + {self.rng.randrange(1, length)}) % {length}]"
        shift = self.rng.randrange(1, type.bits)
        rotated = f"{following} << {shift} | {following} >> {type.bits - shift}"
        return for_each(array, f"{this} += {following};", f"{following} = ({rotated}) ^ {this};")

    def rotate_array(self) -> str:
        array = self.rng.choice(self.arrays)
        name, last = array.name, array.length - 1
        shift = self.rng.choice(
            [
                f"for (int j = 0; j < {last}; j++) {name}[j] = {name}[j + 1];",
                f"__builtin_memmove({name}, {name} + 1, {last} * sizeof *{name});",
            ]
        )
        return block("", f"{array.type} first = {name}[0];", shift, f"{name}[{last}] = first;")

    def update_byte(self) -> str:
        array = self.rng.choice(self.arrays)
        return (
            f"((u8 *){array.name})[{self.index(array.length * array.type.size)}] ^= {self.of(U8)};"
        )

    def partial_copy(self) -> str:
        name, source = self.rng.choice(self.arrays).name, self.rng.choice(["in", "key"])
        return block(
            "",
            f"size_t start = {self.public()} % sizeof {name};",
            f"size_t size = {self.public()} % (sizeof {name} - start + 1);",
            self.rng.choice(
                [
                    f"__builtin_memcpy((u8 *){name} + start, {source}, size);",
                    f"__builtin_memset((u8 *){name} + start, {self.of(U8, 0)}, size);",
                    f"out = (u8 *)__builtin_memcpy(out, (u8 *){name} + start, size) + size;",
                ]
            ),
        )

    def walk_array(self) -> str:
        array = self.rng.choice(self.arrays)
        start, end = f"{array.name} + {self.index(array.length)}", f"{array.name} + {array.length}"
        head = f"for ({array.type} *each = {start}; each != {end}; each++)"
        return block(head, f"*each += {self.of(array.type, 1)};")

    def through_chosen_pointer(self) -> str:
        type, a, b = self.two_places()
        chosen = f"{type} *chosen = {self.public()} & 1 ? &{a} : &{b};"
        return block("", chosen, f"*chosen ^= {self.of(type, 1)};")

    def add_with_carry(self) -> str:
        variable, operation = self.rng.choice(self.words), self.rng.choice(["add", "sub", "mul"])
        type, low, high = variable.type, self.place(variable), self.place(variable)
        carry = f"__builtin_{operation}_overflow({low}, {self.of(type, 1)}, &sum)"
        return block("", f"{type} sum, carry = {carry};", f"{low} ^= sum;", f"{high} += carry;")

    def leave_loop(self) -> str:
        return f"if ({self.public()} % 4 == 3) {self.rng.choice(['break', 'continue'])};"

    def two_places(self) -> tuple[Type, str, str]:
        one = self.rng.choice(self.scope.secrets)
        other = self.rng.choice([each for each in self.scope.secrets if each.type == one.type])
        return one.type, self.place(one), self.place(other)

    def conditional_swap(self) -> str:
        type, a, b = self.two_places()
        if a == b:
            return self.update()
        flip = f"{type} flip = ({a} ^ {b}) & ({type.lane})-({self.of(type.lane)} & 1);"
        return block("", flip, f"{a} ^= flip;", f"{b} ^= flip;")

    def through_volatile(self) -> str:
        variable = self.rng.choice(self.scope.secrets)
        hidden = f"volatile {variable.type} hidden = {self.of(variable.type)};"
        return block("", hidden, f"{self.place(variable)} ^= hidden;")

    def through_barrier(self) -> str:
        place = self.place(self.rng.choice(self.words))
        return block(
            "",
            f"u32 hidden = {self.of(U32)};",
            '__asm__("" : "+r"(hidden));',
            f"{place} += hidden;",
        )

    def constant_loop(self) -> str:
        i, count = f"i{self.depth}", self.rng.choice([2, 3, 4, 8, 10][: 5 - 2 * self.depth])
        body = self.nested(replace(self.scope, counters=[*self.scope.counters, i], in_loop=True))
        return block(f"for (unsigned {i} = 0; {i} < {count}; {i}++)", *body)

    def run_time_loop(self) -> str:
        i = f"i{self.depth}"
        body = self.nested(replace(self.scope, publics=[*self.scope.publics, i], in_loop=True))
        place = self.word_place(self.rng.choice(self.scope.secrets))
        absorb = f"{place} ^= {self.rng.choice(['in', 'key'])}[{i}];"
        return block(f"for (size_t {i} = 0; {i} < n; {i}++)", absorb, *body)

    def public_if(self) -> str:
        taken = block(
            f"if ({self.public()} & {1 << self.rng.randrange(3)})", *self.nested(self.scope)
        )
        return taken + self.rng.choice(["", " " + block("else", *self.nested(self.scope))])

    def public_switch(self) -> str:
        cases = [f"case {n}: {self.update()}{self.rng.choice(['', ' break;'])}" for n in range(5)]
        return block(f"switch ({self.public()} % 6)", *cases)

    def emit(self, variable: Variable) -> str:
        """Each byte of the output is written once."""
        return f"out = store_{variable.type}(out, {self.place(variable)});"
