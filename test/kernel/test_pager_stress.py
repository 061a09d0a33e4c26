"""stress.c, with fewer frames than its workers want. The fixtures check the log, and for leaks."""

import os
import random

import pytest


@pytest.mark.only("x86_64", "aarch64-registers", "arm-sram")
def test_stress(bare_pager):
    seed = int(os.environ.get("ONSOC_SEED") or random.getrandbits(31))
    print(f"ONSOC_SEED={seed}")
    # ARMv7's AES is slow under emulation, so it has less memory and a shorter run.
    frames, kills = (3, 1) if bare_pager.board.name == "arm" else (4, 4)
    bare_pager.load(f"frames={2 * frames}")
    lines = bare_pager.run(f"stress {frames} {3 * kills} {seed}").splitlines()
    # Without SRAM, a worker that happens to start while locked says that it waits.
    results = [line for line in lines if not line.endswith("waits for `onsocctl unlock`")]
    assert results == [f"{kills} locks, {kills} kills"]
    assert bare_pager.counter("pages_opened") > 100 * frames
    assert bare_pager.take_clean_log().count("onsoc:") == 1
