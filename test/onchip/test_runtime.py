"""libonsoc_onchip.a lends each byte to one thread at a time, and never lends DRAM unasked."""

import subprocess
from pathlib import Path

import pytest

from tools.paths import BUILD, CLANG
from tools.targets import LINK_FLAGS, TARGETS


@pytest.fixture(scope="module", params=["x86_64", "aarch64", "arm"])
def borrow(request, tmp_path_factory):
    target, folder = TARGETS[request.param], tmp_path_factory.mktemp("onchip")
    source, program = Path(__file__).with_name("borrower.c"), folder / "borrower"
    flags = [*target.flags, *LINK_FLAGS, "-O1", "-Wall", "-Werror", f"-I{BUILD}/include"]
    library = [f"-L{target.libraries}", "-lonsoc_onchip"]
    subprocess.run([CLANG, *flags, source, *library, "-o", program], check=True)
    (folder / "ordinary").write_bytes(bytes(4096))

    def run(scenario):
        command = [*target.emulator, program, scenario, folder / "ordinary"]
        done = subprocess.run(command, capture_output=True, text=True, timeout=120)
        assert done.returncode == 0, done.stderr
        return done.stderr

    return run


@pytest.mark.parametrize("scenario", ["sizes", "signals", "threads", "child", "bad_memory"])
def test_scenario(borrow, scenario):
    borrow(scenario)


def test_without_the_module_there_is_no_memory(borrow):
    assert borrow("no_module") == "onsoc: no on-chip stack of 128 bytes: onsoc.ko is not loaded\n"
