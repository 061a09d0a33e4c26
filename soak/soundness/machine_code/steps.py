"""The steps that carry a value, and the control flow that they can be nested in."""

from soak.soundness.choices import Choices
from soak.soundness.machine_code import memory
from soak.soundness.machine_code.assembler import Address
from soak.soundness.machine_code.builder import Builder, Step
from soak.soundness.machine_code.calls import bulk, callee, kept_by_callee, returned_by_callee
from soak.soundness.machine_code.places import Array, element, new_array
from soak.soundness.machine_code.registers import detour

MAX_DEPTH = 2  # Each level takes up to two of a frame's arrays.


def nothing(b: Builder, c: Choices) -> None:
    pass


def registers(b: Builder, c: Choices) -> None:
    detour(b, c, b.value, 0)


def unrelated_call(b: Builder, c: Choices) -> None:
    for register in b.asm.temporaries:
        b.asm.move(register, 0)
    with callee(b, c):
        b.asm.move(b.asm.result, 1)


def pushed_and_popped(b: Builder, c: Choices) -> None:
    b.asm.push(b.one, b.value)
    b.asm.move(b.value, 0)
    b.asm.pop(b.one, b.value)


def _copy(b: Builder, c: Choices, to: Array, source: Array) -> None:
    b.asm.address(b.t3, source(c.within("from")))
    b.asm.address(b.t0, to(c.within("to")))
    b.asm.move(b.t1, b.t3)
    bulk(b, c, "memcpy", 2 * b.asm.word)


def _fill_with_decoys(b: Builder, c: Choices, array: Array, slots: tuple[int, ...]) -> None:
    at = array(c.within("decoys"))
    b.decoy(b.t2)
    for slot in slots:
        b.asm.store(b.t2, at.plus(slot * b.asm.word))


def array(b: Builder, c: Choices) -> None:
    """Puts the value among decoys, does something else, and takes the value out again."""
    slot = c.detail("slot", (1, 0))
    decoys = c.detail("decoys", ((0, 1), (0, 1), (0, 1), (slot,), ()))
    is_full = len(decoys) == 2
    with new_array(b, c) as words:
        _fill_with_decoys(b, c, words, decoys)
        memory.store(b, c.within("in"), words, slot, is_set=bool(decoys), alone=False)
        b.decoy(b.value)
        events = ("nothing", "neighbour_stored", *["other_step"] * 2, *["copied"] * 2 * is_full)
        event, inner = c.operation("meanwhile", events), c.within("meanwhile")
        if event == "neighbour_stored":
            memory.store(b, inner, words, 1 - slot, is_set=is_full, alone=True)
        elif event == "other_step":
            step(b, inner, 0)
        if event != "copied":
            memory.load(b, c.within("out"), words, slot, both_are_set=is_full)
            return
        with new_array(b, inner) as copy:
            _fill_with_decoys(b, inner, copy, inner.detail("decoys", ((), (0, 1))))
            _copy(b, inner, copy, words)
            memory.load(b, c.within("out"), copy, slot, both_are_set=True)


def array_of_halves(b: Builder, c: Choices) -> None:
    """Each half of the value becomes a whole word, which looks like a small number."""
    asm, bits = b.asm, c.detail("bits", (4 * b.asm.word, 16))
    with new_array(b, c) as words:
        at = element(b, c.within("in"), words, 0)
        asm.move(b.t2, b.value)
        asm.compute("and", b.t2, (1 << bits) - 1)
        asm.store(b.t2, at)
        asm.compute("shr", b.value, bits)
        asm.store(b.value, at.plus(asm.word))
        memory.load(b, c.within("high"), words, 1, both_are_set=True)
        asm.compute("shl", b.value, bits)
        asm.load(b.t2, element(b, c.within("low"), words, 0))
        asm.compute("or", b.value, b.t2)


def in_place(b: Builder, c: Choices, body: Step) -> None:
    body(b, c.within("body"))


def in_branch(b: Builder, c: Choices, body: Step) -> None:
    """The other arm, which does not run, takes the decoy."""
    b.asm.branch(b.one, *c.detail("never", (("eq", 0), ("hi", 1))), other := b.new_label())
    in_place(b, c, body)
    b.asm.jump(end := b.new_label())
    b.asm.label(other)
    b.decoy(b.value)
    b.asm.label(end)


def in_switch(b: Builder, c: Choices, body: Step) -> None:
    asm, table, cases = b.asm, b.new_name(), (b.new_label(), b.new_label())
    b.definitions += [".section .rodata", ".balign 8", f"{table}:"]
    b.definitions += [f".dc.a {case}+{asm.code_address_bit}" for case in cases]
    b.run_time_number(c, b.t1, 1)
    asm.symbol(b.t0, table)
    asm.load(b.t0, Address(b.t0, 0, b.t1, asm.word))
    asm.jump_to(b.t0)
    asm.label(cases[0])
    b.decoy(b.value)
    asm.jump(end := b.new_label())
    asm.label(cases[1])
    in_place(b, c, body)
    asm.label(end)


def in_loop(b: Builder, c: Choices, body: Step) -> None:
    """Runs twice, counting in public memory."""
    counter = Address(b.public, 16 + b.depth * b.asm.word)
    b.asm.store(b.one, counter)
    b.asm.label(top := b.new_label())
    in_place(b, c, body)
    b.asm.load(b.t0, counter)
    b.asm.compute("sub", b.t0, 1)
    b.asm.store(b.t0, counter)
    b.asm.branch(b.t0, "eq", 0, top)


def in_callee(b: Builder, c: Choices, body: Step) -> None:
    """A local function, which shares the caller's registers."""
    with b.function(name := b.new_name()), b.stack_frame(c, returns_value=True):
        in_place(b, c, body)
    b.asm.call(name)


def in_recursion(b: Builder, c: Choices, body: Step) -> None:
    """Only the deepest call runs the body."""
    asm = b.asm
    with b.function(name := b.new_name()), b.stack_frame(c, returns_value=True):
        asm.branch(b.t2, "eq", 0, deepest := b.new_label())
        asm.compute("sub", b.t2, 1)
        asm.call(name)
        asm.jump(end := b.new_label())
        asm.label(deepest)
        in_place(b, c, body)
        asm.label(end)
    b.run_time_number(c, b.t2, c.detail("depth", (1, 2, 8)))
    asm.call(name)


def somewhere(b: Builder, c: Choices, body: Step, *, may_repeat: bool) -> None:
    contexts = [in_place, in_branch, in_switch, *[in_loop] * may_repeat]
    contexts += [in_callee, in_recursion] * (not b.frame.uses_red_zone)
    c.operation("context", contexts, 0.8)(b, c.within("context"), body)


def step(b: Builder, c: Choices, plain: float) -> None:
    """Leaves the value as it was. With the probability `plain`, it does nothing at all."""
    steps = [nothing, *[registers] * 3, unrelated_call, pushed_and_popped]
    steps += [returned_by_callee, returned_by_callee, kept_by_callee]
    if b.depth < MAX_DEPTH:
        steps += [array_of_halves, *[array] * (3 if b.depth else 14)]
    chosen = c.operation("step", steps, plain)
    if chosen is not nothing:
        b.depth += 1
        somewhere(b, c, chosen, may_repeat=b.depth <= MAX_DEPTH)
        b.depth -= 1
