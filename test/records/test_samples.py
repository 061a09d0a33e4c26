"""Objects that an earlier release wrote keep their verdicts."""

import pytest
from toolchain import HERE, must_run, verify

from tools.paths import LLVM_BIN, ONSOC_CC
from tools.targets import TARGETS

VERDICTS = {
    "old_cipher": "proved",
    "old_field": "proved",
    "old_local": "proved",
    "old_global": "proved",
    "old_table": "proved",
    "old_caller": "proved",
    "old_leak": "leaks",
    "old_field_leak": "leaks",
}
NEWER = """
#include <onsoc.h>
ONSOC_SECRET unsigned old_mix(ONSOC_SECRET unsigned value) { return value * value; }
"""


def says_version_1(function):
    return any("version 1" in each for each in function["assumptions"])


@pytest.mark.parametrize("target", TARGETS)
def test_version_1_is_read_and_its_trust_is_listed(target):
    sample = HERE / f"samples/version1-{target}.o"
    report = verify(sample)
    assert report.verdicts == VERDICTS
    assert all(map(says_version_1, report.functions))
    assert verify("--allow=store", sample).status == 0


@pytest.mark.parametrize("target", TARGETS)
def test_both_versions_link_together(target, tmp_path):
    newer, library = tmp_path / "newer.o", tmp_path / "both.so"
    must_run(ONSOC_CC, *TARGETS[target].flags, "-fPIC", "-c", "-xc", "-", "-o", newer, input=NEWER)
    sample = HERE / f"samples/version1-{target}.o"
    must_run(LLVM_BIN / "ld.lld", "-shared", sample, newer, "-o", library)
    report = verify(library)
    assert report.verdicts == {**VERDICTS, "old_mix": "proved"}
    assert not says_version_1(report["old_mix"])
