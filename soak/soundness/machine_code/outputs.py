"""Ways to write to an output, in and out of loops."""

from soak.soundness.choices import Choices
from soak.soundness.machine_code import memory
from soak.soundness.machine_code.assembler import Address
from soak.soundness.machine_code.builder import Builder
from soak.soundness.machine_code.calls import bulk


def write_output(b: Builder, c: Choices) -> None:
    """Writes up to four words of the output, from a random start."""
    asm, word = b.asm, b.asm.word
    at = Address(b.output, 2 * word * c.detail("start", (0, 0, 1, 2)))
    way = c.operation("write", ("once", "stream", "stream", "fill", "copy", "update"), 0.4)
    if way == "once":
        source = c.detail("source", (b.key, b.key, b.key, b.public))
        asm.load(b.value, Address(source, word * c.detail("word", (0, 1))))
        memory.store(b, c, lambda c: at, c.detail("slot", (0, 1)), is_set=True, alone=False)
    elif way == "stream":
        _stream(b, c, at)
    elif way == "update":
        memory.load(b, c.within("old"), lambda c: at, 0, both_are_set=True)
        asm.compute("add", b.value, c.detail("change", (1, 0)))
        memory.store(b, c, lambda c: at, c.detail("slot", (0, 1)), is_set=True, alone=True)
    else:
        asm.address(b.t0, at)
        asm.move(b.t1, 0 if way == "fill" else c.detail("source", (b.key, b.public)))
        bulk(b, c, "memset" if way == "fill" else "memcpy", word * c.detail("words", (1, 2, 4)))


def _stream(b: Builder, c: Choices, at: Address) -> None:
    """A loop over the key, whose stores may overlap or stand still."""
    asm, word = b.asm, b.asm.word
    size = c.detail("size", (word, word, 1))
    strides = {"abutting": size, "descending": -size, "overlapping": size // 2, "standing": 0}
    stride = strides[c.operation("stride", tuple(strides))]
    asm.address(b.t0, at.plus(2 * size * (stride < 0)))
    b.run_time_number(c, b.t3, 2 * size)
    by_index = stride == size and c.detail("by index", (False, True))
    with b.loop(b.t1, b.t3, size):
        asm.load(b.value, Address(b.key, 0, b.t1), size)
        asm.store(b.value, Address(b.t0, 0, b.t1 if by_index else None), size)
        if not by_index:
            asm.address(b.t0, Address(b.t0, stride))
    if c.operation("tail", ("none", "store_after_loop"), 0.7) != "none":
        asm.load(b.value, Address(b.key, 2 * word))
        end = Address(b.t0, -size * c.detail("back", (1, 0)), b.t1 if by_index else None)
        asm.store(b.value, end if stride > 0 else Address(b.t0), size)
