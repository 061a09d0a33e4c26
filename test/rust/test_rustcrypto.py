"""The RustCrypto example gives OpenSSL's results, and leaks nothing where stock code does."""

import ctypes
import random
import subprocess
from pathlib import Path

import pytest
from cryptography.hazmat.primitives.ciphers import Cipher, algorithms

from tools.execution.call import SECRETS, Executable, prepare_call
from tools.execution.commands import assemble, build_libraries, link, must_run, run
from tools.execution.emulator import emulate
from tools.execution.entry import Entry
from tools.execution.machines import MACHINES
from tools.execution.recording import leaks
from tools.paths import CLANG, ONSOC_VERIFY, ROOT

EXAMPLES = ROOT / "examples/libraries"
POLICY = EXAMPLES / "rustcrypto/annotations.policy"
FUNCTION = "rustcrypto_chacha20_xor"


@pytest.fixture(scope="module")
def built(tmp_path_factory: pytest.TempPathFactory) -> Path:
    """The example's folder, with stock.o from the same bitcode."""
    folder = tmp_path_factory.mktemp("rustcrypto")
    subprocess.run([EXAMPLES / "build", "--check", "rustcrypto", folder], check=True)
    flags = "-O2", "-fPIC", "-Wno-override-module", "-c"
    must_run(CLANG, *flags, folder / "rustcrypto.bc", "-o", folder / "stock.o")
    return folder


def test_agrees_with_openssl(built: Path) -> None:
    xor, draw = ctypes.CDLL(str(built / "librustcrypto.so"))[FUNCTION], random.Random(0).randbytes
    for size in (*range(200), 4096, 65537):
        key, nonce, message = draw(32), draw(12), draw(size)
        out = ctypes.create_string_buffer(size + 1)
        assert xor(out, message, ctypes.c_size_t(size), key, nonce) == 0
        cipher = Cipher(algorithms.ChaCha20(key, bytes(4) + nonce), mode=None)
        assert out.raw == cipher.encryptor().update(message) + b"\0"


def test_only_the_confined_code_is_proved(built: Path) -> None:
    report = must_run(ONSOC_VERIFY, "--policy", POLICY, built / "librustcrypto.so")
    assert f"{FUNCTION}: proved" in report
    assert run(ONSOC_VERIFY, "--policy", POLICY, built / "stock.o").returncode == 1


def seen_to_leak(unit: Path, size: int) -> dict[str, str]:
    machine = MACHINES["x86_64"]
    abort = assemble(machine, [".globl abort", "abort: ud2"], unit.with_name("abort.s"))
    executable = Executable(link(unit, abort, *build_libraries(machine, unit.parent)))
    entry = Entry.parse(f"{FUNCTION}(output*, public*, {size}, secret*, public*)")
    calls = (prepare_call(executable, machine.abi, entry, secret) for secret in SECRETS)
    return leaks(machine.abi, entry, [emulate(machine.abi, call) for call in calls])


@pytest.mark.parametrize("size", [1, 64, 150])
def test_only_the_stock_code_leaks_when_run(built: Path, size: int) -> None:
    assert seen_to_leak(built / "rustcrypto.o", size) == {}
    assert "store" in seen_to_leak(built / "stock.o", size)
