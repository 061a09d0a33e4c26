"""Encodings that Capstone misreads must be unknown, and their honest twins known."""

import pytest
from checker import check

# The target, a misread encoding, and one like it that is read rightly.
MISREAD = {
    "far jump": ("x86_64", "ff2a", "ff22"),
    "far call": ("x86_64", "ff1a", "ff12"),
    "senduipi as rdrand": ("x86_64", "f30fc7f7", "0fc7f7"),
    "F2 hides REX.W": ("x86_64", "f2480fbdc1", "480fbdc1"),
    "66 beats REX.W": ("x86_64", "66480f38f10b", "480f38f10b"),
    "66 beats REX.W in a source": ("x86_64", "66480fbd03", "480fbd03"),
    "jecxz as jrcxz": ("x86_64", "6748e310", "67e310"),
    "66 hides F3": ("x86_64", "66f30f55c1", "660f55c1"),
    "REX before a prefix": ("x86_64", "486601c1", "664801c1"),
    "prefetch as nop": ("x86_64", "0f1820", "0f1f00"),
    "zeroing without a mask": ("x86_64", "62f16dc8fecb", "62f16dc9fecb"),
    "broadcast beyond zmm": ("x86_64", "62f16d78fe0f", "62f16d58fe0f"),
    "truncated x86": ("x86_64", "62f16d", "62f16d48fecb"),
    "subtracting ldr as pop": ("arm", "04101de4", "04109de4"),
    "list beyond d31": ("arm", "4fe462f4", "4fd462f4"),
    "clz with two sources": ("thumb", "b3fa80f0", "b3fa83f0"),
    "flags under it al": ("thumb", "d118:E8", "d118:18"),
    "truncated Thumb": ("thumb", "4fea", "4fea0100"),
}


@pytest.mark.parametrize("case", MISREAD)
def test_misread_encoding_is_unknown(case):
    target, *samples = MISREAD[case]
    misread, twin = check(target, "--describe", samples=samples)
    assert misread.result in ("unsupported", "undecodable")
    assert twin.result.startswith("reads")
