"""The ready policies on Debian's builds, held to what the code does when it is run."""

import contextlib
import functools
import json
import re
import subprocess
import tempfile
from pathlib import Path

import pytest

from soak.libraries.loader import load
from tools import manual, ready_policies
from tools.execution import commands
from tools.execution.call import SECRETS, Executable, prepare_call
from tools.execution.emulator import Emulator
from tools.execution.entry import Entry
from tools.execution.machines import MACHINES
from tools.execution.recording import Crash, leaks
from tools.paths import ONSOC_VERIFY

MACHINE = MACHINES["x86_64"]
INTERRUPTS_ON = 0x200
RULES = ("store", "address", "branch", "interrupts", "call", "scratch", "residue")
# Half a million instructions each, and test/libraries runs their like.
SLOW = re.compile("scalarmult|beforenm|crypto_sign")


@functools.cache
def report(policy, *files):
    files = files or ready_policies.files_for(policy)
    command = [ONSOC_VERIFY, "--format=json", "--policy", policy, *files]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 1, done.stderr
    return json.loads(done.stdout)["functions"]


def rules(function):
    return {each["rule"] for each in function["findings"]}


def runnable_entries(policy):
    """Those that the emulator can set up: no struct with pointers, and one range at most."""
    text = (ready_policies.FOLDER / f"{policy}.policy").read_text()
    for name, meaning in re.findall(r"^kind (\w+) = (.*)", text, re.MULTILINE):
        text = re.sub(rf"(?<=[( ]){name}(?=[,)])", meaning, text)
    for line in re.findall(r"^(?:optional )?(\w+\([^{&]*?\)(?: -> \w+)?)$", text, re.MULTILINE):
        if "][" not in line and not SLOW.search(line):
            yield Entry.parse(re.sub(r"public(64)?(?=[,)])", "48", line))


def load_modules():
    hooks = [f".globl {name}; {name}: ret" for name in ("__fentry__", "__x86_return_thunk")]
    with tempfile.TemporaryDirectory() as name:
        unit = commands.assemble(MACHINE, hooks, Path(name, "hooks.s"))
        others = *commands.build_libraries(MACHINE, Path(name)), *ready_policies.files_for("linux")
        return Executable(
            commands.link(unit, *others, "-zmuldefs", "--unresolved-symbols=ignore-all")
        )


def load_library(file):
    executable = load(MACHINE, file)
    executable.outside = range(1, executable.symbols["finish"])  # The C library's stand-ins.
    return executable


def rules_broken(executable, entry, is_kernel):
    with Emulator(MACHINE.abi) as emulator:
        calls = [prepare_call(executable, MACHINE.abi, entry, each) for each in SECRETS]
        for call in calls:
            call.registers["eflags"] = INTERRUPTS_ON
        runs = list(map(emulator.record, calls))
    broken = set(leaks(MACHINE.abi, entry, runs))
    if is_kernel and "residue" in broken and runs[0].at_return["eflags"] & INTERRUPTS_ON:
        broken.add("interrupts")
    return broken


@functools.cache
def observed(policy):
    """The rules that each function is seen to break. A random context makes some crash."""
    library, seen = ready_policies.LIBRARIES.get(policy), {}
    executable = load_library(library) if library else load_modules()
    for entry in runnable_entries(policy):
        if entry.name in executable.symbols:
            with contextlib.suppress(Crash):
                seen[entry.name] = rules_broken(executable, entry, is_kernel=not library)
    return seen


@pytest.mark.parametrize("policy", ready_policies.NAMES)
def test_it_covers_the_library(policy):
    functions = report(policy)
    assert len({each["name"] for each in functions}) >= 20
    assert sum(each["verdict"] == "unknown" for each in functions) < 0.05 * len(functions)


@pytest.mark.parametrize("policy", ready_policies.NAMES)
def test_it_reports_all_that_is_seen_when_run(policy):
    seen = observed(policy)
    assert len(seen) >= 7
    for function in report(policy):
        name = function["name"]
        assert name in seen or function["verdict"] != "proved", f"{name} was not run"
        assert seen.get(name, set()) <= rules(function), name


@pytest.mark.parametrize("policy", ready_policies.NAMES)
def test_the_manual_has_what_it_finds(policy):
    """A star marks a rule that is also seen to be broken when run."""
    functions = report(policy)
    seen = set().union(*observed(policy).values())
    counts = {rule: sum(rule in rules(each) for each in functions) for rule in RULES}
    cells = [f"{count or ''}" + "\\*" * (rule in seen) for rule, count in counts.items()]
    row = f"| `{policy}` | {len(functions)} | {' | '.join(cells)} |"
    (shown,) = re.findall(rf"^\| `{policy}` \| \d.*", manual.page("docs/auditing.md"), re.MULTILINE)
    # The counts change with Debian's updates.
    assert re.sub(r"\d+", "N", shown) == re.sub(r"\d+", "N", row), row


@pytest.mark.parametrize(
    ("policy", "archive", "name", "count"),
    [
        ("openssl", False, "EVP_EncryptUpdate", 1),
        ("openssl", True, "EVP_EncryptUpdate", 2),
        ("linux", False, "xts_encrypt_vaes_avx2", 1),
        ("linux", False, "ecb_encrypt", 1),
    ],
)
def test_a_generic_interface_leads_to_aes(policy, archive, name, count):
    files = [ready_policies.LIBRARIES["openssl"].with_name("libcrypto.a")] * archive
    functions = [each for each in report(policy, *files) if each["name"] == name]
    assert len(functions) == count
    for function in functions:
        places = [place for each in function["findings"] for place in (each, *each["path"])]
        assert any(
            re.match("aesenc|vaesenc", place["instruction"])
            or place.get("function") == "aesni_ctr32_encrypt_blocks"
            for place in places
        )


def test_a_file_comes_before_a_ready_policy_but_a_folder_does_not(assemble, tmp_path):
    def stderr(name):
        command = [ONSOC_VERIFY, "--policy", name, assemble()]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True).stderr

    (tmp_path / "nettle").write_text("own(secret)")
    (tmp_path / "openssl").mkdir()
    assert "'own'" in stderr("nettle")
    assert "'EVP_EncryptUpdate'" in stderr("openssl")
    assert ", ".join(sorted(ready_policies.NAMES)) in stderr("gnutls")
