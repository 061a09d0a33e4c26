"""The module is proved as it is built, and so can anyone else's be."""

import json
import re
import subprocess
from dataclasses import replace

import pytest

from test.vm.product import GLUE, BuildError, build_module, make, supported_range
from tools.aes_backends import AES_BACKENDS
from tools.paths import ONSOC_VERIFY, ROOT

ROUTINES = ["wrap", "derive", "ctr", "ccm_tag", "gcm_hash", "aegis_encrypt", "aegis_decrypt"]
ROUTINES += [f"{m}_{d}crypt" for m in ("ecb", "cbc", "xts") for d in ("en", "de")]
PAGER = {f"onsoc_aegis_{job}" for job in ("seal", "open_to_frame", "open_in_place")}
PRIVATE_KEYS = {f"onsoc_private_{job}" for job in ("call", "wrap", "sign", "exchange")}
WAIVED = "onsoc_move_master_key"


def verify(module, *options):
    done = subprocess.run([ONSOC_VERIFY, "--format=json", *options, module], stdout=subprocess.PIPE)
    return done.returncode, {entry["name"]: entry for entry in json.loads(done.stdout)["functions"]}


def test_every_function_is_proved_with_one_waiver(kernel):
    module = build_module(kernel, GLUE, "onsoc")
    assert "warning" not in module.with_name("make.log").read_text().lower()

    status, functions = verify(module, f"--allow=store:{WAIVED}")
    backends = AES_BACKENDS[kernel.board.name]
    aes = {f"onsoc_aes_{name}_{job}" for name in backends for job in ROUTINES}
    has_tee = kernel.name == "aarch64"
    channel = {"onsoc_session_exchange", "onsoc_session_sign"} if has_tee else set()
    private = set() if kernel.name == "arm" else PRIVATE_KEYS
    private = private | ({"onsoc_seal_key"} if kernel.board.name == "aarch64" else set())
    assert set(functions) == aes | PAGER | channel | private | {"onsoc_confined_call", WAIVED}
    assert {function["verdict"] for function in functions.values()} == {"proved"}
    assert [name for name, function in functions.items() if function["waived"]] == [WAIVED]
    assert status == 0


@pytest.fixture
def example(tmp_path):
    """The module in docs/kernel-modules.md."""
    page = (ROOT / "docs/kernel-modules.md").read_text()
    for name, text in re.findall(r"`(\S+)`:\n\n```\w+\n(.*?)```", page, re.DOTALL):
        (tmp_path / name).write_text(text.replace("/usr/share/onsoc", str(GLUE)))
    return tmp_path


def edit(file, old, new):
    assert old in file.read_text()
    file.write_text(file.read_text().replace(old, new))


def test_another_module_is_built_and_verified(kernel, example):
    log = make(kernel, example)
    assert "VERIFY" in log
    assert "warning" not in log.lower()
    status, functions = verify(example / "token.ko")
    assert (status, set(functions)) == (0, {"token_matches"})

    edit(example / "match.c", "onsoc_irqs_mask();", "")
    with pytest.raises(BuildError, match=r"match\.c:\d+:\d+: error: .*interrupts"):
        make(kernel, example)


@pytest.mark.parametrize("kernel", ["aarch64", "x86_64@latest"], indirect=True)
def test_a_fault_that_shows_only_once_linked_fails_the_build(kernel, example):
    # Now the function trusts its callers to mask interrupts, and main.c is not checked.
    edit(example / "match.c", "onsoc_irqs_mask();", "")
    edit(example / "match.c", "ONSOC_OUTPUT", "ONSOC_IRQS_OFF ONSOC_OUTPUT")
    as_dkms_does = ["make", "-C", kernel.headers, f"M={example}", *kernel.make_options]
    done = subprocess.run(as_dkms_does, capture_output=True, text=True)
    assert done.returncode
    assert "unknown" in done.stderr
    assert (example / "match.o").exists()
    assert not (example / "token.ko").exists()


@pytest.mark.parametrize("kernel", ["aarch64"], indirect=True)
def test_a_forgotten_or_misspelt_object_fails_the_build(kernel, example):
    edit(example / "Makefile", ":= match.o\n", ":= macth.o\n")
    with pytest.raises(BuildError, match=r"no module in obj-m contains macth\.o"):
        make(kernel, example)
    edit(example / "Makefile", ":= macth.o\n", ":=\n")
    with pytest.raises(BuildError, match="needs onsoc-cc"):
        make(kernel, example)


@pytest.mark.parametrize("kernel", ["x86_64"], indirect=True)
def test_two_modules_share_one_list_of_waivers(kernel, example):
    for name in "main", "match":
        source = (example / f"{name}.c").read_text()
        (example / f"{name}2.c").write_text(source.replace("token_matches", "other_matches"))
    edit(example / "match2.c", "onsoc_irqs_mask();", "")
    edit(example / "match2.c", "ONSOC_OUTPUT", 'ONSOC_ALLOW("interrupts") ONSOC_OUTPUT')
    second = "obj-m += other.o\nother-y := main2.o match2.o\nONSOC_CONFINE += match2.o\n"
    edit(
        example / "Makefile",
        "include ",
        f"{second}ONSOC_WAIVE := interrupts:other_matches\ninclude ",
    )
    assert make(kernel, example).count("VERIFY") == 2


@pytest.mark.parametrize("kernel", ["x86_64"], indirect=True)
def test_a_kernel_outside_the_range_is_refused(kernel, example):
    def build_as(version, *variables):
        major, minor = version.split(".")
        unforced = replace(kernel, make_options=())
        return make(unforced, example, f"VERSION={major}", f"PATCHLEVEL={minor}", *variables)

    oldest, newest = supported_range()
    message = f"supports Linux {oldest} to {newest}, and this is "
    for version in "5.15", "6.0":
        with pytest.raises(BuildError, match=message + version):
            build_as(version, "ONSOC_TRY_NEWER=1")
    for version in f"{newest}0", "10.1":
        with pytest.raises(BuildError, match=f"{message}{version}.*ONSOC_TRY_NEWER=1"):
            build_as(version)
    assert "VERIFY" in build_as("10.1", "ONSOC_TRY_NEWER=1")


def test_doctor_and_the_manual_state_the_same_range():
    doctor = (GLUE / "onsocctl/checks.c").read_text()
    assert tuple(re.findall(r'#define \w+EST_LINUX "(.*)"', doctor)) == supported_range()
    pages = "".join(page.read_text() for page in ROOT.glob("docs/*.md"))
    stated = re.findall(r"Linux (?:from )?(\d+\.\d+) to (\d+\.\d+)", pages)
    assert set(stated) == {supported_range()}


@pytest.mark.soak
@pytest.mark.parametrize("kernel", ["x86_64"], indirect=True)
def test_debians_kernel_is_in_the_range(kernel, example):
    assert "VERIFY" in make(replace(kernel, make_options=()), example)
