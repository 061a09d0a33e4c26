"""Plaintext is wiped before the kernel gets its page back, and the wipe leaves the caches."""

import random
import re

import pytest
from pager import PIECE, text_of

WAYS = {"killed", "adopted", "unmapped", "trimmed", "discarded", "exited"}


def free_texts(machine, kind):
    seed = random.getrandbits(31)
    ways = machine.run(f"freed {kind} {seed}").split()
    assert set(ways) == WAYS
    return {text_of(number, PIECE): way for number, way in enumerate(ways, seed)}


@pytest.mark.only("x86_64", "sram")
def test_freed_pages_are_wiped(pager, dumps):
    assert dumps.search(free_texts(pager, "protected"), {}) == set()
    # The control: this kernel leaves what is freed in each of those ways.
    assert dumps.search(free_texts(pager, "ordinary"), {}) == WAYS


@pytest.mark.only("x86_64")
def test_the_wipe_of_adopted_originals_is_written_back(pager):
    """QEMU has no caches, so this watches what is flushed."""
    probe = "clflush_cache_range address=%di:u64 size=%si:u32 word=+0(%di):u64"
    output, trace = pager.traced(probe, "freed originals")
    # The direct map starts at a multiple of 1 GiB, and DRAM is smaller.
    flushed = {
        int(address) % 2**30 // 4096
        for address in re.findall(r"address=(\d+) size=4096 word=0$", trace, re.MULTILINE)
    }
    originals = set(map(int, output.split()))
    assert len(originals) == 3
    assert originals <= flushed
