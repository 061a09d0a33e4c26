"""Makes a random secret-handling C program from a seed.

Each program uses a random few of the features, which finds more than using them all at once.
"""

import random
from dataclasses import replace

from expressions import U32, U64, VECTORS, WORDS, Scope, Type, Variable
from statements import Statements, block, for_each

FEATURES = (
    "bits",
    "bytes",
    "calls outside",
    "carries",
    "confined calls",
    "helpers",
    "masks",
    "on-chip",
    "pointers",
    "pressure",
    "products",
    "public branches",
    "run-time indexes",
    "run-time lengths",
    "structs",
    "vectors",
    "volatile",
    "wipes",
)

# Bytes of secret state. The first two must fit on every machine; the last need not.
USUAL_STATE, LARGE_STATE, OVERSIZED_STATE = 56, 128, 400

# Each breaks its rule, whatever `{}` happens to compute.
PLANTED_LEAKS = {
    "store": ["sink = {} + key[300];", "((volatile u8 *)in)[200] = {} ^ key[300];"],
    "address": ["sink = ((const volatile u8 *)in)[(u8)({} + key[300])];"],
    "branch": [
        "if (key[300] & 1) sink = 1;",
        "for (u8 left = {} + key[300]; left; left--) sink = 1;",
    ],
    "call": ["p += outside({} + key[300]);"],
}

PARAMETERS = {
    "out": ("ONSOC_OUTPUT u8 *out", "output*"),
    "key": ("ONSOC_SECRET const u8 *key", "secret*"),
    "in": ("const u8 *in", "public*"),
    "sram": ("ONSOC_ONCHIP u8 *sram", "onchip*"),
    "given": ("ONSOC_SECRET word given", "secret"),
}
RESULTS = {
    None: "void",
    "secret": "ONSOC_SECRET word",
    "output": "ONSOC_OUTPUT word",
    "output64": "ONSOC_OUTPUT u64",
}


class Generator:
    def __init__(self, seed: int) -> None:
        self.rng = rng = random.Random(seed)
        self.features = set(rng.sample(FEATURES, rng.randint(3, 9)))
        self.flaw = rng.choices([None, "leak", "too large", "live across a call"], [16, 3, 1, 1])[0]
        self.leak = rng.choice(list(PLANTED_LEAKS)) if self.flaw == "leak" else None
        self.types = [*rng.sample(WORDS, 2), rng.choice([U32, U64])]
        if "vectors" in self.features:
            self.types += rng.sample(VECTORS, 2)
        self.definitions: list[str] = []
        self.helpers: list[tuple[str, Type]] = []
        self.names = 0

    def new_name(self, stem: str) -> str:
        self.names += 1
        return f"{stem}{self.names}"

    def statements(self, scope: Scope) -> Statements:
        return Statements(self.rng, self.features, replace(scope, helpers=list(self.helpers)))

    def define_value_helper(self, type: Type, head: str, parameter: str) -> None:
        name = self.new_name("mix")
        body = self.statements(Scope([Variable("a", type), Variable("b", type)]))
        signature = f"{head} {type} {name}({parameter}{type} a, {parameter}{type} b)"
        self.definitions.append(block(signature, body.update(), f"return a ^ {body.of(type)};"))
        self.helpers.append((name, type))

    def choose_variables(self, budget: int) -> list[Variable]:
        variables: list[Variable] = []
        while budget > 0:
            type = self.rng.choice(self.types)
            size = max(type.size, 4)  # A narrow word may take a whole lane.
            length = min(self.rng.choice([0, 0, 2, 3, 4, 5, 8, 16]), budget // size)
            variables.append(Variable(self.new_name("v"), type, length if length > 1 else 0))
            budget -= size * max(length, 1)
        return variables

    def declare(self, variables: list[Variable]) -> tuple[list[str], list[Variable], list[str]]:
        """Returns the declarations, the variables as code names them, and calls that stir them."""
        rng = self.rng
        lines = [
            f"{each.type} {each.name}{f'[{each.length}]' * bool(each.length)};"
            for each in variables
        ]
        if "structs" not in self.features:
            arrays = [each for each in variables if each.length and "helpers" in self.features]
            calls = [
                f"{self.define_stir(f'{each.type} *x', [replace(each, name='x')])}({each.name}, p);"
                for each in arrays[:2]
            ]
            return (
                [rng.choice(["", "", "ONSOC_SECRET "]) + line for line in lines],
                variables,
                calls,
            )

        def fields(prefix: str) -> list[Variable]:
            return [replace(each, name=prefix + each.name) for each in variables]

        name = self.new_name("state")
        struct = f"struct {name}"
        self.definitions.append(block(struct, *lines) + ";")
        calls = [
            f"{self.define_stir(f'{struct} *s', fields('s->'))}(&{name}, p);",
            f"{name} = {self.define_stir(f'{struct} s', fields('s.'), struct)}({name}, p);",
        ]
        return [f"{struct} {name};"], fields(f"{name}."), calls

    def define_stir(self, parameter: str, variables: list[Variable], result: str = "void") -> str:
        name, body = self.new_name("stir"), self.statements(Scope(variables, ["p"])).some(3)
        ending = [] if result == "void" else ["return s;"]
        self.definitions.append(
            block(f"static {result} {name}({parameter}, word p)", *body, *ending)
        )
        return name

    def initialise(self, variable: Variable) -> str:
        name, type, offset = variable.name, variable.type, self.rng.randrange(0, 128, 4)
        if not variable.length:
            return f"{name} = load_{type}(key + {offset});"
        return self.rng.choice(
            [
                f"__builtin_memcpy({name}, key + {offset}, sizeof {name});",
                for_each(variable, f"{name}[j] = load_{type}(key + {offset} + {type.size} * j);"),
            ]
        )

    def phase(self, buffers: list[str], given: bool, returns: bool) -> str:
        """Loads secrets, works on them and writes them out, after which none is live."""
        rng = self.rng
        budget = LARGE_STATE if "pressure" in self.features else rng.randint(8, USUAL_STATE)
        chosen = self.choose_variables(OVERSIZED_STATE if self.flaw == "too large" else budget)
        lines, variables, calls = self.declare(chosen)
        lines += map(self.initialise, variables)
        make = self.statements(Scope(variables, ["n", "p"], buffers=buffers))
        if given:
            lines.append(f"{make.word_place(variables[0])} ^= given;")

        work = [*make.some(4), *make.some(3), *calls]
        if self.leak:
            work.append(rng.choice(PLANTED_LEAKS[self.leak]).format(make.of(U32)))
        if self.flaw == "live across a call":
            work.append("p += outside(p);")
        rng.shuffle(work)
        lines += work

        for each in variables:
            element = Variable(f"{each.name}[j]", each.type)
            lines.append(for_each(each, make.emit(element)) if each.length else make.emit(each))
        if returns:
            lines.append(f"result = {make.of(U64)};")
        if "wipes" in self.features:
            wipe = rng.choice(["wipe_behind_barrier", "wipe_through_volatile"])
            lines += [f"{wipe}(&{each.name}, sizeof {each.name});" for each in variables]
        return block("", *lines)

    def program(self) -> str:
        rng, features = self.rng, self.features
        if "helpers" in features:
            for type in rng.sample(self.types, 2):
                self.define_value_helper(
                    type, rng.choice(["static", "static inline", "static NOINLINE"]), ""
                )
        passes_vectors = False
        if "confined calls" in features:
            type = rng.choice([each for each in self.types if each.size <= 16])
            self.define_value_helper(type, "NOINLINE ONSOC_SECRET", "ONSOC_SECRET ")
            passes_vectors = type.lanes > 1

        buffers = ["key", "in", *["sram"] * ("on-chip" in features)]
        names, given = ["out", *buffers, "n"], rng.random() < 0.5
        rng.shuffle(names)
        if given:
            names.insert(rng.randrange(4), "given")  # 32-bit Arm has four argument registers.
        known = PARAMETERS | {"n": ("size_t n", str(rng.choice([1, 3, 5, 8])))}
        declarations, kinds = zip(*map(known.__getitem__, names), strict=True)
        result = rng.choice([None, *RESULTS])

        phases = 2 if "calls outside" in features else 1
        body = ["word p = in[0];", *["u64 result;"] * bool(result)]
        for number in range(1, phases + 1):
            body += ["p += outside(p);"] * (number > 1)
            body.append(
                self.phase(buffers, given and number == 1, bool(result) and number == phases)
            )
        body += ["store_u32(out, p);", *["return result;"] * bool(result)]

        expect = "refused" if self.leak else "either" if self.flaw else "confined"
        header = [
            f"// Features: {', '.join(sorted(features))}."
            + (f" Flaw: {self.flaw}." if self.flaw else ""),
            f"// entry: subject({', '.join(kinds)})" + (f" -> {result}" if result else ""),
            f"// expect: {expect}",
            *[f"// leaks: {self.leak}"] * bool(self.leak),
            *["// passes: vectors"] * passes_vectors,
        ]
        subject = block(f"{RESULTS[result]} subject({', '.join(declarations)})", *body)
        parts = ["\n".join(header), '#include "test/leak/prelude.h"', *self.definitions, subject]
        return "\n\n".join(parts) + "\n"


def generate(seed: int) -> str:
    return Generator(seed).program()
