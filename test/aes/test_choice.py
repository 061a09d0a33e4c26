"""The library chooses the first back end that the CPU runs and that passes the self-test."""

import errno
import re
import subprocess
from pathlib import Path

import pytest
import reference

import driver
from driver import MASTER, Request
from tools.paths import BUILD, CLANG, LLVM_BIN, ROOT

KEY = bytes(range(64))
REQUEST = Request("xts_encrypt", bytes(1000), reference.wrap(MASTER, KEY, xts=True))


def check_encrypts(command):
    (reply,) = driver.run((*command, "api"), [REQUEST])
    assert reply.data == reference.openssl("xts", KEY, REQUEST.iv, REQUEST.data)


@pytest.mark.parametrize("arch", driver.LIBRARIES)
def test_the_fastest_is_chosen(driver_for, arch):
    chosen, states = driver.report(driver_for(arch))
    assert list(states) == [name for name, its_arch in driver.BACKENDS.items() if its_arch == arch]
    assert "fails" not in states.values()
    assert chosen == next(name for name, state in states.items() if state == "passes")


@pytest.mark.parametrize(
    ("cpu", "expected"), [("max,-vaes", "aesni_avx"), ("Westmere", "aesni"), ("Nehalem", "ssse3")]
)
def test_older_cpus(driver_for, cpu, expected):
    command = "qemu-x86_64", "-cpu", cpu, *driver_for("x86_64")
    assert driver.report(command)[0] == expected
    check_encrypts(command)


def test_a_cpu_with_no_back_end(driver_for):
    command = "qemu-x86_64", "-cpu", "qemu64", *driver_for("x86_64"), "api"
    replies = driver.run(command, [Request("wrap", bytes(16)), REQUEST])
    assert [reply.status for reply in replies] == [-errno.ENODEV] * 2


def test_a_faulty_back_end_is_passed_over(tmp_path):
    faulty = Path(__file__).with_name("faulty.c")
    wraps = [
        f"-Wl,--wrap={name}" for name in re.findall(r"CORRUPT\((onsoc\w+)", faulty.read_text())
    ]
    command = driver.build("x86_64", tmp_path / "driver", faulty, *wraps)
    chosen, states = driver.report(command)
    assert (chosen, states["aesni"]) == ("ssse3", "fails")
    check_encrypts(command)


def test_the_known_answers_are_openssls():
    source = (ROOT / "runtime/aes_onsoc/library/self_test.c").read_text()
    answers = bytes.fromhex("".join(re.findall(r"0x(\w\w)\b", source)))
    assert answers == b"".join(map(reference.self_test_answer, (16, 24, 32)))


@pytest.mark.parametrize("language", ["c", "c++"])
def test_the_documented_example(tmp_path, language):
    """It needs no onsoc compiler, and no flag but the header's and the library's."""
    example = re.findall(r"```c\n(.*?)```", (ROOT / "docs/aes.md").read_text(), re.DOTALL)[0]
    command = [CLANG, "-Wall", "-Werror", f"-I{BUILD / 'include'}", f"-x{language}", "-"]
    link = [f"-L{BUILD / 'lib'}", "-lonsoc_aes", f"--ld-path={LLVM_BIN / 'ld.lld'}"]
    subprocess.run([*command, *link, "-o", tmp_path / "a"], input=example, text=True, check=True)
    assert subprocess.check_output(tmp_path / "a", text=True) == "a sector\n"
