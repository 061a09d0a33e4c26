"""The verifier proves the whole library, and would notice if it were not confined."""

import json
import re
import subprocess

import pytest

import driver
from driver import MODES
from tools.paths import BUILD, CLANG, ONSOC_VERIFY

BY_PERMUTES = "ssse3", "armv8_neon", "armv7_neon"


def verify(*arguments):
    """The exit status, and the report on each function."""
    command = ONSOC_VERIFY, "--strict", "--format=json", *arguments
    result = subprocess.run(command, stdout=subprocess.PIPE)
    return result.returncode, {f["name"]: f for f in json.loads(result.stdout)["functions"]}


def backends(arch):
    return [name for name, its_arch in driver.BACKENDS.items() if its_arch == arch]


@pytest.mark.parametrize("linked", [False, True], ids=["archive", "linked"])
@pytest.mark.parametrize("arch", driver.LIBRARIES)
def test_every_routine_is_proved(driver_for, arch, linked):
    status, functions = verify(driver_for(arch)[-1] if linked else driver.LIBRARIES[arch])
    names = ["setkey", "xts_setkey", *MODES]
    routines = "wrap", "derive", "ccm_tag", "gcm_hash", *driver.AEGIS, *MODES
    names += [f"{backend}_{routine}" for backend in backends(arch) for routine in routines]
    assert {name: (f["verdict"], f["waived"]) for name, f in functions.items()} == {
        f"onsoc_aes_{name}": ("proved", []) for name in names
    }
    assert status == 0


@pytest.mark.parametrize("arch", driver.LIBRARIES)
def test_only_the_checks_are_declassified(arch):
    checks = len(MODES) + 6  # Each routine checks a key; ccm_tag and aegis_decrypt, a tag too.
    # Two GCM routines check a tag, in a copy for each key size if the CPU has AES instructions.
    expected = {name: checks + (2 if name in BY_PERMUTES else 6) for name in backends(arch)}
    marks = re.findall(rb"mark public \S+ \d+\0", driver.LIBRARIES[arch].read_bytes())
    assert len(marks) == sum(expected.values()) + 1  # xts_setkey compares the two halves.
    for backend in backends(arch):
        ir = (BUILD / f"runtime/aes_onsoc/{arch}/{backend}.ll").read_text()
        bits = re.findall(r"(%\d+) = zext i1 .*\n.* @onsoc\.declassify\.i32\(i32 \1\)", ir)
        assert len(bits) == expected[backend]


@pytest.mark.parametrize("backend", driver.BACKENDS)
def test_only_the_library_parks_secrets_in_general_registers(backend):
    parking = re.compile(r'(%\d+) = extractelement .*\n.*"=r,0"\(i\d+ \1\)')
    library = BUILD / f"runtime/aes_onsoc/{driver.BACKENDS[backend]}/{backend}.ll"
    assert parking.search(library.read_text())
    assert not parking.search((BUILD / f"share/onsoc/aes/kernel-{backend}.ll").read_text())


def test_the_same_ir_leaks_under_stock_clang(tmp_path):
    ir = (BUILD / "runtime/aes_onsoc/x86_64/aesni.ll").read_text()
    (wrap,) = re.findall(r"^define [^\n]*_wrap\(.*?^}$", ir, re.MULTILINE | re.DOTALL)
    rest = re.sub(r"^define .*?^}$", "", ir, flags=re.MULTILINE | re.DOTALL)
    command = CLANG, "-O2", "-w", "-c", "-xir", "-", "-o", tmp_path / "stock.o"
    subprocess.run(command, input=rest + wrap, text=True, check=True)
    entry = "onsoc_aes_aesni_wrap(output*, onchip*, secret*, public)"
    status, functions = verify("--entry", entry, tmp_path / "stock.o")
    assert status == 1
    assert "residue" in {f["rule"] for f in functions["onsoc_aes_aesni_wrap"]["findings"]}
