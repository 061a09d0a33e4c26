"""-fonsoc-policy on rustc's bitcode, however that was made."""

import ctypes
import os
import subprocess
from pathlib import Path

import pytest

from tools.execution.commands import must_run, run
from tools.paths import ONSOC_CC, ONSOC_VERIFY
from tools.targets import LINK_FLAGS

SOURCE = Path(__file__).with_name("mac.rs")
POLICY = """
mac_compute(output*, secret*, public*)
mac_check(public*, secret*, public*)
mac::differs() -> output
"""
UNOPTIMISED = "-Copt-level=2", "-Cno-prepopulate-passes"


def confine(folder: Path, policy: str, *rust_flags: str) -> subprocess.CompletedProcess[str]:
    """Writes mac.so in the folder."""
    bitcode, policy_file = folder / "mac.bc", folder / "mac.policy"
    policy_file.write_text(policy)
    whole = "--edition=2021", "--crate-type=staticlib", "-Cpanic=abort", "-Clto=fat"
    must_run(os.environ["RUSTC"], *whole, *rust_flags, f"--emit=llvm-bc={bitcode}", SOURCE)
    flags = "-O2", "-fPIC", "-shared", "-Wno-override-module", *LINK_FLAGS
    return run(ONSOC_CC, *flags, f"-fonsoc-policy={policy_file}", bitcode, "-o", folder / "mac.so")


@pytest.mark.parametrize(
    "rust_flags",
    [
        UNOPTIMISED,
        (*UNOPTIMISED, "-Csymbol-mangling-version=v0"),
        (*UNOPTIMISED, "-g"),
        ("-Copt-level=0", "-Cdebug-assertions=off"),
    ],
    ids=" ".join,
)
def test_a_tag_is_checked(tmp_path: Path, rust_flags: tuple[str, ...]) -> None:
    done = confine(tmp_path, POLICY, *rust_flags)
    assert done.returncode == 0, done.stderr
    report = must_run(ONSOC_VERIFY, tmp_path / "mac.so")
    assert "mac_compute: proved" in report
    assert "mac_check: proved" in report

    library, tag = ctypes.CDLL(str(tmp_path / "mac.so")), ctypes.create_string_buffer(16)
    key, message = bytes(range(16)), bytes(range(100, 116))
    library.mac_compute(tag, key, message)
    assert tag.raw == bytes((k * 5 + m) % 256 for k, m in zip(key, message, strict=True))
    assert library.mac_check(tag, key, message) == 0
    assert library.mac_check(tag.raw[:-1] + b"\0", key, message) == -1


def test_optimised_bitcode(tmp_path: Path) -> None:
    done = confine(tmp_path, "mac_compute(output*, secret*, public*)", "-Copt-level=3")
    assert done.returncode == 0, done.stderr
    assert "mac_compute: proved" in must_run(ONSOC_VERIFY, tmp_path / "mac.so")


def test_a_comparison_that_is_not_declassified_is_refused(tmp_path: Path) -> None:
    done = confine(tmp_path, POLICY.replace("mac::differs() -> output", ""), *UNOPTIMISED, "-g")
    assert done.returncode == 1
    assert "mac.rs:" in done.stderr
    assert "a secret derived from 'key'" in done.stderr
    assert not (tmp_path / "mac.so").exists()


def test_a_copy_that_rustc_has_inlined_is_reported(tmp_path: Path) -> None:
    policy = "mac_compute(output*, secret*, public*)\nmac::tag_of(output*, secret*, public*)"
    done = confine(tmp_path, policy, "-Copt-level=3", "-g")
    assert "the copy of 'mac::tag_of' that was inlined into 'mac_check'" in done.stderr


def test_a_slice_is_two_arguments(tmp_path: Path) -> None:
    done = confine(tmp_path, "mac::sum(secret*, public)", *UNOPTIMISED)
    assert done.returncode == 1
    assert "argument 2 is the second half of a slice or a pair, so list all 3" in done.stderr
