"""Statements that carry the pointer `v` and leave it as it was, and uses for it.

In a template, `$decoy` is another pointer that could be used in its place, `$one` and `$zero` are
computed at run time, `$new` is a new name, and `$a` and `$i` are an array and the index of `v` in
it. Text before `---` goes at file scope.
"""

from string import Template

from soak.soundness.choices import Choices
from soak.soundness.source import NAME

NUMBERS = {
    "one": ("(one & 1)", "(one & 1)", "(one > 1 ? 0 : one)", "one", "HIDDEN(1ul)"),
    "zero": ("(~one & 1)", "(~one & 1)", "(one - 1)", "HIDDEN(0ul)"),
}
MAX_DEPTH = 2

STEPS = {
    "nothing": "",
    "spilled": "pointer volatile slot = v; v = slot;",
    "selected": "v = $one ? v : $decoy;",
    "masked_and_unmasked": "word mask = $one * 85; v = (pointer)(HIDDEN((word)v ^ mask) ^ mask);",
    "tagged": "v = (pointer)(HIDDEN((word)v | 1) & -4ul);",
    "as_difference": "word base = (word)$decoy; v = (pointer)(base + HIDDEN((word)v - base));",
    "split_and_joined": "v = (pointer)(HIDDEN((word)v >> 12) << 12 | HIDDEN((word)v & 4095));",
    "less_the_lesser": """word a = HIDDEN($one) & 7, b = HIDDEN($zero) & 7;
        v = HIDDEN(a - HIDDEN(a < b ? a : b)) == 1 ? v : $decoy;""",
    "less_the_greater": """word a = HIDDEN($zero) & 7, b = HIDDEN($one) & 7;
        v = HIDDEN(a - HIDDEN(a > b ? a : b)) > 7 ? v : $decoy;""",
    "delayed_by_loop": """word first = (word)$decoy, second = first, third = first;
        for (word n = 0; n < 3 * $one; n++) {
          third = HIDDEN(second); second = HIDDEN(first); first = HIDDEN((word)v); }
        v = (pointer)third;""",
    "vector_lane": "volatile pair both = {(word)$decoy, (word)v}; v = (pointer)both[$one];",
    "translated_by_table": """word from = (word)v, to = 0;
        static const char table[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
        for (word n = 0; n < 8 * sizeof to; n += 4) to |= (word)table[from >> n & 15] << n;
        v = (pointer)to;""",
    "distance_translated": """word base = (word)$decoy, from = (word)v - base, to = 0;
        static const char table[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
        for (word n = 0; n < 8 * sizeof to; n += 4) to |= (word)table[HIDDEN(from >> n & 15)] << n;
        v = (pointer)(base + to);""",
    "stack_argument": """NOINLINE pointer $new(int a, int b, int c, int d, int e, int f,
        int g, int h, pointer p) { return p; }
        --- v = $new(0, 0, 0, 0, 0, 0, 0, 0, v);""",
    "variadic_argument": """NOINLINE pointer $new(word n, ...) {
          va_list list; va_start(list, n); pointer p;
          do p = va_arg(list, pointer); while (n--);
          va_end(list); return p; }
        --- v = $new($one, $decoy, v);""",
    "struct_result": """static NOINLINE triple $new(pointer p, pointer q) {
          return (triple){q, p, q}; }
        --- v = $new(v, $decoy).second;""",
    "linked_list": """static NOINLINE pointer $new(pointer *link, word n) {
          pointer next = *link; pointer p = n ? $new(&next, n - 1) : next;
          ESCAPE(0); return p; }
        --- pointer head = v; v = $new(&head, 2 * $one);""",
    "unrelated_import": "outside_nothing();",
    "returned_by_import": "v = outside_identity(v);",
    "far_argument_to_import": "large big; big.last = v; v = outside_last(big);",
    "struct_from_import": "v = outside_triple(v).second;",
    "kept_by_import": "outside_keep(v); v = outside_fetch();",
    "call_by_pointer": "pointer (*volatile f)(pointer) = outside_identity; v = f(v);",
}
PLACES = {
    "in_frame": "pointer $a[2];",
    "in_alloca": "pointer *$a = __builtin_alloca(($one + 1) * sizeof(pointer));",
    "in_variable_length_array": "pointer $a[$one + 1];",
    "in_realigned_stack": "_Alignas(64) pointer $a[2];",
    "in_public_memory": "pointer *$a = (pointer *)pub + $offset;",
    "in_output": "pointer *$a = (pointer *)out + $offset;",
    "in_variable": "static pointer $a[2];",
    "in_section": 'static pointer $a[2] __attribute__((section("named")));',
}
STORES = {
    "store_word": "$a[$i] = v;",
    "store_in_loop": "for (word n = 0; n <= $one; n++) $a[n] = v;",
    "store_vector": """pair both = {(word)v, (word)v};
        __builtin_memcpy($a + $zero, &both, sizeof both);""",
    "store_pieces": """for (word n = 0; n < sizeof v / 2; n++)
        ((volatile unsigned short *)&$a[$i])[n] = (word)v >> 16 * n;""",
    "store_by_copy": "pointer from = v; __builtin_memcpy(&$a[$i], &from, $one * sizeof v);",
    "store_by_callee": """static NOINLINE void $new(pointer *to, pointer p) { *to = p; }
        --- $new(&$a[$i], v);""",
    "store_by_import": "outside_store($a, $i, v);",
}
LOADS = {
    "load_word": "v = $a[$i];",
    "load_pieces": """word bits = 0;
        for (word n = $one * sizeof v; n--;)
          bits = bits << 8 | ((volatile unsigned char *)&$a[$i])[n];
        v = (pointer)bits;""",
    "load_by_copy": """pointer to[2] = {$decoy, $decoy};
        __builtin_memcpy(to, $a, ($one + 1) * sizeof v); v = to[$i];""",
    "load_by_callee": """static NOINLINE pointer $new(pointer *from, word n) { return from[n]; }
        --- v = $new($a, $i);""",
    "load_by_import": "v = outside_load($a, $i);",
}
CONTEXTS = {
    "in_place": "$body",
    "in_branch": "if ($one) { $body } else v = $decoy;",
    "in_loop": "for (word round = 0; round <= $one; round++) { $body }",
    "in_callee": """static NOINLINE pointer $new(PARAMETERS) { $body return v; }
        --- v = $new(ARGUMENTS);""",
    "in_other_section": """static NOINLINE __attribute__((section(".text.far")))
        pointer $new(PARAMETERS) { $body return v; } --- v = $new(ARGUMENTS);""",
    "in_recursion": """static NOINLINE pointer $new(PARAMETERS, word depth) {
          if (depth) { v = $new(ARGUMENTS, depth - 1); ESCAPE(0); } else { $body }
          return v; }
        --- v = $new(ARGUMENTS, 3 * $one);""",
}
WRITES = {
    "store_word": "((volatile word *)out)[$start] = key[$word];",
    "indexed": "((volatile word *)out)[$start + $one] = key[$word];",
    "stream": "for (word n = 0; n <= $one; n++) out[$start + n] = key[$word + n] ^ pub[n];",
    "fill": "__builtin_memset(out + $start, 0, $one * sizeof(word));",
    "update": "out[$start + $zero] *= 3;",
}

# The harmless values of `v`, the harmful ones, and the uses.
SOURCES = (("pub + 1", "pub + 2"), ("key", "key + 2"), ("*pub = *v;", "*pub = pub[*v & 3];"))
DESTINATIONS = (("out", "out + 2"), ("pub", "pub + 2"), ("*v = *key;",))
GUARDS = (("pub", "out"), ("(pointer)0",), ("if (!v) *pub = *key;",))


class Writer:
    def __init__(self) -> None:
        self.definitions: list[str] = []
        self.decoy = "pub"
        self.depth = self._names = 0

    def _new_name(self) -> str:
        self._names += 1
        return f"{NAME}_{self._names}"

    def expand(self, c: Choices, template: str, **values: object) -> str:
        values |= {
            key: c.detail(key, ways) for key, ways in NUMBERS.items() if f"${key}" in template
        }
        text = Template(template).substitute(values, decoy=f"({self.decoy})", new=self._new_name())
        *definition, statement = text.split("---")
        self.definitions += definition
        return statement

    def one_of(
        self, c: Choices, key: str, ways: dict[str, str], plain: float, **values: object
    ) -> str:
        return self.expand(c.within(key), ways[c.operation(key, tuple(ways), plain)], **values)

    def array(self, c: Choices) -> str:
        name, slot = self._new_name(), c.detail("slot", (1, 0))

        def access(key: str, ways: dict[str, str]) -> str:
            is_fixed = c.operation(f"{key} index", ("fixed", f"indexed_{key}")) == "fixed"
            index = (
                str(slot)
                if is_fixed
                else self.expand(c.within(f"{key} at"), ("$zero", "$one")[slot])
            )
            return "{" + self.one_of(c, key, ways, 0.5, a=name, i=index) + "}"

        barrier = f"ESCAPE({name});" * c.detail("barrier", (False, True))
        return "\n".join(
            [
                self.one_of(c, "place", PLACES, 0.45, a=name, offset=8 + 2 * self.depth),
                f"{name}[0] = {name}[1] = {self.decoy}; {barrier}",
                access("store", STORES),
                f"v = {self.decoy}; {barrier}",
                self.step(c.within("meanwhile"), 0.7),
                access("load", LOADS),
            ]
        )

    def step(self, c: Choices, plain: float) -> str:
        arrays = ["array"] * (len(STEPS) if self.depth < MAX_DEPTH else 0)
        way = c.operation("step", (*STEPS, *arrays), plain)
        if way == "nothing":
            return ""
        self.depth += 1
        body = self.array(c) if way == "array" else self.expand(c, STEPS[way])
        self.depth -= 1
        return self.one_of(c, "context", CONTEXTS, 0.75, body=f"{{ {body} }}")

    def carried_pointer(self, c: Choices) -> tuple[str, bool]:
        """The statements, and whether they are sure to leak."""
        harmless, harmful, uses = c.detail("sort", (SOURCES, SOURCES, DESTINATIONS, GUARDS))
        is_harmful = c.detail("harmful", (True, False))
        self.decoy = c.detail("decoy", harmless * 4 + harmful)
        start = f"v = {c.detail('value', harmful if is_harmful else harmless)};"
        steps = [self.step(c.within(f"step{n}"), plain) for n, plain in enumerate((0.02, 0.6))]
        return "\n".join([start, *steps, c.detail("use", uses)]), is_harmful

    def outputs(self, c: Choices) -> str:
        lines = []
        for number in range(3):
            each = c.within(f"output{number}")
            if each.operation("output", ("none", "output_written"), 0.3 * number) != "none":
                start, word = each.detail("start", (0, 1, 2, 4)), each.detail("word", (0, 1))
                body = self.one_of(each, "write", WRITES, 0.3, start=start, word=word)
                lines += [self.one_of(each, "context", CONTEXTS, 0.75, body=body), "ESCAPE(out);"]
        return "\n".join(lines)
