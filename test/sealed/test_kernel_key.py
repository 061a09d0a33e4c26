"""A key that comes from the kernel's must be new in each call, though the kernel's is not."""

import pytest
from construction import WORD, sealed_stores, whole_pad

from tools.execution.call import SECRETS

MASTER = 0x0123456789ABCDEF

# For each machine, a pattern and its replacement.
FAULTS = {
    "count-stands-still": {
        "x86_64": (r"movl\s+\$1, %eax", "movl $0, %eax"),
        "aarch64": (r"add\s+x16, x15, #1", "mov x16, x15"),
    },
    "count-is-not-atomic": {
        "x86_64": (r"lock\s+xadd", "xadd"),
        "aarch64": (r"stxr\s+w17,(.*)", r"str \1; mov w17, #0"),
    },
    "count-is-not-stored": {
        "x86_64": (r"lock\s+xadd.*", "movq (%rbx), %rax"),
        "aarch64": (r"cbnz\s+w17.*", ""),
    },
    "count-is-on-the-stack": {
        "x86_64": (r"leaq\s+\.Lonsoc.seal.calls.*", "leaq -64(%rsp), %rbx"),
        "aarch64": (r"add\s+x21, x21, :lo12:.*", "sub x21, sp, #64"),
    },
    "count-is-left-out": {
        "x86_64": (r"movq\s+%rax, %xmm14", "pxor %xmm14, %xmm14"),
        "aarch64": (r"fmov\s+d30, x15", "fmov d30, xzr"),
    },
    "kernel-key-is-used-as-it-is": {
        "x86_64": (r"movdqa\s+%xmm14, %xmm12", ""),
        "aarch64": (r"mov\s+v28.16b, v30.16b", ""),
    },
}


def test_the_key_is_the_pad_of_a_count_that_goes_up(in_kernel):
    assert in_kernel.verdict("--kernel") == "proved"
    run = in_kernel.run()
    counted = next(each for each in run.accesses if each.stored == (1).to_bytes(8, "little"))
    key = whole_pad(MASTER, 0, counted.address)
    plaintexts = [text ^ whole_pad(key, nonce, at) % WORD for nonce, at, text in sealed_stores(run)]
    assert plaintexts.count(int.from_bytes(SECRETS[0][:8], "little")) >= 200


@pytest.mark.parametrize("fault", FAULTS)
def test_a_key_that_may_repeat_is_rejected(in_kernel, fault):
    faulty = in_kernel.with_fault(FAULTS[fault])
    assert faulty.results() == in_kernel.results()
    assert faulty.verdict("--kernel") != "proved"


def test_a_count_from_a_failed_try_is_rejected(in_kernel):
    retry = {
        "x86_64": (r"(lock\s+xadd.*)", r"\1; lock xaddq %rdx, (%rbx)"),
        "aarch64": (
            r"(cbnz\s+w17).*",
            r"cbz w17, 8f; 7: ldxr x17, [x21]; stxr w17, x16, [x21]; \1, 7b; 8:",
        ),
    }
    assert in_kernel.with_fault(retry).verdict("--kernel") != "proved"
