"""The ready policies on Debian's builds, held to what the code does when it is run."""

import functools
import json
import re
import subprocess

import pytest

from soak.libraries.loader import BASE, load
from tools import manual, ready_policies
from tools.execution.call import SECRETS, prepare_call
from tools.execution.emulator import Emulator
from tools.execution.entry import Entry
from tools.execution.machines import MACHINES
from tools.execution.recording import Crash, leaks
from tools.paths import ONSOC_VERIFY

MACHINE = MACHINES["x86_64"]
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


@functools.cache
def observed(policy):
    """The rules that each function is seen to break. A random context makes some crash."""
    executable, seen = load(MACHINE, ready_policies.LIBRARIES[policy]), {}
    executable.outside = range(executable.symbols["finish"] + 1, BASE)
    for entry in runnable_entries(policy):
        try:
            with Emulator(MACHINE.abi) as emulator:
                calls = (prepare_call(executable, MACHINE.abi, entry, each) for each in SECRETS)
                runs = list(map(emulator.record, calls))
        except Crash:
            continue
        seen[entry.name] = set(leaks(MACHINE.abi, entry, runs))
    return seen


@pytest.mark.parametrize("policy", ready_policies.NAMES)
def test_it_covers_the_library(policy):
    functions = report(policy)
    assert len({each["name"] for each in functions}) >= 20
    assert sum(each["verdict"] == "unknown" for each in functions) < 0.05 * len(functions)


@pytest.mark.parametrize("policy", ready_policies.LIBRARIES)
def test_it_reports_all_that_is_seen_when_run(policy):
    seen = observed(policy)
    assert len(seen) >= 8
    for function in report(policy):
        name = function["name"]
        assert name in seen or function["verdict"] != "proved", f"{name} was not run"
        assert seen.get(name, set()) <= rules(function), name


@pytest.mark.parametrize("policy", ready_policies.NAMES)
def test_the_manual_has_what_it_finds(policy):
    """A star marks a rule that is also seen to be broken when run."""
    functions = report(policy)
    seen = set().union(*observed(policy).values()) if policy in ready_policies.LIBRARIES else ()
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
        steps = (step for each in function["findings"] for step in each["path"])
        assert any("aesenc" in step["instruction"] for step in steps)


def test_a_file_comes_before_a_ready_policy_but_a_folder_does_not(assemble, tmp_path):
    def stderr(name):
        command = [ONSOC_VERIFY, "--policy", name, assemble()]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True).stderr

    (tmp_path / "nettle").write_text("own(secret)")
    (tmp_path / "openssl").mkdir()
    assert "'own'" in stderr("nettle")
    assert "'EVP_EncryptUpdate'" in stderr("openssl")
    assert ", ".join(sorted(ready_policies.NAMES)) in stderr("gnutls")
