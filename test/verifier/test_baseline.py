"""A gate for a library that already has findings."""

import json

import pytest

LIBRARY = """
unsigned char table[256];
%s
static __attribute__((noinline)) void expand(const long *key, long *state) {
  state[0] = key[0] * 3;
  state[1] = table[key[1] & 255];
  %s
}
void seal(const long *key, long *state) { expand(key, state); state[9] = 0; }
"""
UNRELATED = "\n\nlong other[99];\nlong count(long n) { return other[n] * n + table[n]; }"
ENTRY = "--entry=seal(secret*, public*)"


@pytest.fixture
def build(compile_c):
    def build(name, before="", inside=""):
        return compile_c(LIBRARY % (before, inside), name, "-shared", "-g", "-fno-slp-vectorize")

    return build


@pytest.fixture
def baseline(build, verify, tmp_path):
    done = verify("--format=json", ENTRY, build("old/liba.so.1"))
    assert done.returncode == 1
    (tmp_path / "baseline.json").write_text(done.stdout)
    return tmp_path / "baseline.json"


def test_an_unrelated_edit_passes_and_a_new_leak_fails(baseline, build, verify, audit):
    done = verify("--baseline", baseline, ENTRY, moved := build("new/liba.so.2", UNRELATED))
    assert done.returncode == 0
    assert "known: store" in done.stdout and "0 worse than the baseline" in done.stdout
    (old,), (new,) = json.loads(baseline.read_text())["functions"], audit(ENTRY, moved)
    for field in "address", "source":
        assert old["findings"][0][field] != new["findings"][0][field]

    worse = build("worse/liba.so.2", UNRELATED, "\n\nstate[5] = key[2];")
    assert verify("--baseline", baseline, ENTRY, worse).returncode == 1
    (function,) = audit("--baseline", baseline, ENTRY, worse)
    (added,) = (each for each in function["findings"] if not each.get("known"))
    assert added["rule"] == "store" and ".c:12:" in added["source"]


def test_a_new_unknown_fails(baseline, build, verify):
    library = build("liba.so", inside='__asm__ volatile("jrcxz 1f; xabort $0; 1:");')
    assert verify("--baseline", baseline, ENTRY, library).returncode == 3


def test_a_function_is_held_to_its_own_past(baseline, build, verify):
    assert verify("--baseline", baseline, "--entry=expand(secret*)", build("a.so")).returncode == 1
    # One report does not serve two files.
    assert verify("--baseline", baseline, ENTRY, build("a.so"), build("b.so")).returncode == 1


def test_sarif_says_what_is_new(baseline, build, verify):
    def results(*arguments):
        log = json.loads(verify("--format=sarif", ENTRY, *arguments).stdout)
        return log["runs"][0]["results"]

    worse = results("--baseline", baseline, build("b.so", UNRELATED, "state[5] = key[2];"))
    states = sorted((each["baselineState"], each["level"]) for each in worse)
    assert states == [("new", "error"), *[("unchanged", "note")] * (len(worse) - 1)]
    old, new = (
        [each["partialFingerprints"] for each in results(library)]
        for library in (build("c.so"), build("d.so", UNRELATED))
    )
    assert old == new


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_as_windows_saves_it(encoding, baseline, build, verify):
    text = json.dumps(json.loads(baseline.read_text()), indent=2)
    baseline.write_bytes(text.replace("\n", "\r\n").encode(encoding))
    assert verify("--baseline", baseline, ENTRY, build("a.so")).returncode == 0


@pytest.mark.parametrize(
    "text",
    ["", "{", "[]", '{"version": "2.1.0"}', '{"version": 1, "functions": [1]}', "[" * 200_000],
    ids=lambda text: text[:20],
)
def test_what_is_no_report(text, baseline, build, verify):
    baseline.write_text(text)
    done = verify("--baseline", baseline, ENTRY, build("a.so"))
    assert done.returncode == 2 and "--baseline" in done.stderr
