"""Entries from debug information, headers, names and structs."""

import os
import subprocess

import pytest

from tools.paths import LLVM_BIN
from tools.targets import STOCK_CC, TARGETS

TYPES = """
struct big { long words[4]; };
struct pair { long a, b; };
struct mixed { float x; int y; };
typedef unsigned char u8;
void plain(u8 *out, const u8 *key, unsigned long long size) { *out = *key; }
struct big returns(const long *key) { return (struct big){{*key}}; }
void takes(struct pair p, long *key) { *key = p.a; }
void awkward(struct mixed m, long *key) { *key = m.y; }
"""
CONTEXT = """
struct keys { long rounds; long *words; };
struct context { void (*run)(long, long *); long count; struct keys *keys; long state; };
void spills(long word, long *out) { *out = word; }
void keeps(long word, long *out) {}
void *pick(int fast) { return fast ? keeps : spills; }
void f(struct context *c, long *out) { c->run(c->keys->words[c->count], out); out[1] = 0; }
void counts(struct context *c, long *out) { if (c->count) *out = c->state; }
void moves(struct context *c) { c->count = c->state; }
"""
KEYS = "public*{8: secret*}"


def entries(listing):
    return [line for line in listing.splitlines() if line and not line.startswith("#")]


def rules(function):
    return {each["rule"] for each in function["findings"]}


@pytest.mark.parametrize(
    ("target", "wanted"),
    [
        ("x86_64", "public|public*, public*|public, public, public*"),
        ("aarch64", "public|public*|public, public, public*"),
        ("arm", "public64|public*, public*"),
    ],
)
def test_a_list_places_arguments_as_the_abi_does(target, wanted, compile_c, verify):
    listing = verify("--list", compile_c(TYPES, "a.o", "-c", "-g", *TARGETS[target].flags)).stdout
    size, result, *pair = wanted.split("|")
    assert entries(listing) == [
        f"plain(public*, public*, {size})",
        f"returns({result})",
        *(f"takes({each})" for each in pair),
    ]
    assert "# void plain(u8 *out, const u8 *key, unsigned long long size)\n" in listing
    assert "give each a place with '@'.\n# awkward()" in listing


def test_an_edited_list_is_a_policy(compile_c, verify, audit, tmp_path):
    unit = compile_c(TYPES, "a.o", "-c", "-g")
    edited = verify("--list", unit).stdout.replace("(public*, public*", "(public*, secret*")
    (tmp_path / "policy").write_text(edited)
    found = {each["name"]: rules(each) for each in audit("--policy", tmp_path / "policy", unit)}
    assert "store" in found["plain"] & found["returns"]


@pytest.mark.parametrize("way", ["link", "build ID"])
def test_a_separate_debug_file(way, compile_c, verify, audit, tmp_path):
    source = (
        "static void inner(long *o, long k) { *o = k; } void f(long *o, long k) { inner(o, k); }"
    )
    library = compile_c(source, "a.so", "-shared", "-g", "-fno-inline", "-Wl,--build-id=0xabcdef01")
    debug = tmp_path / ("a.debug" if way == "link" else "usr/lib/debug/.build-id/ab/cdef01.debug")
    debug.parent.mkdir(parents=True, exist_ok=True)
    objcopy, link = LLVM_BIN / "llvm-objcopy", [f"--add-gnu-debuglink={debug}"] * (way == "link")
    subprocess.run([objcopy, "--only-keep-debug", library, debug], check=True)
    subprocess.run([objcopy, "--strip-all", *link, library], check=True)

    arguments = "--sysroot", tmp_path, library
    assert "inner(public*, public)" in entries(verify("--list", *arguments).stdout)
    finding = audit("--entry=f(public*, secret)", *arguments)[0]["findings"][0]
    assert finding["function"] == "inner" and "a.so.c:1:" in finding["source"]

    # That of another build is not used.
    debug.write_bytes(debug.read_bytes().replace(b"\xab\xcd\xef", b"\xab\xcd\xee"))
    assert entries(verify("--list", *arguments).stdout) == ["f()"]


def test_a_list_from_btf(compile_c, verify):
    library = compile_c(TYPES, "a.so", "-shared", "-gdwarf-4")
    objcopy = LLVM_BIN / "llvm-objcopy"
    environment = os.environ | {"LLVM_OBJCOPY": str(objcopy)}
    subprocess.run(["pahole", "--btf_encode", library], check=True, env=environment)
    subprocess.run([objcopy, "--strip-debug", library], check=True)
    listing = verify("--list", library).stdout
    assert "returns(public*, public*)" in entries(listing)
    assert "# void plain(u8 *out, const u8 *key, unsigned long long size)\n" in listing


def test_a_list_is_no_gate(assemble, verify):
    assert verify("--list", "--entry=spills(secret)", assemble()).returncode == 2


HEADER = """#include <onsoc.h>
struct inner { ONSOC_SECRET const long *key; };
struct state { long count; ONSOC_SECRET long key[2]; struct inner *more; };
void by_value(double scale, long *out, ONSOC_SECRET long key);
void by_field(const struct state *state, long *out);
void by_pointer(const struct state *state, long *out);
void by_count(const struct state *state, ONSOC_OUTPUT long *sum, long *out);
void unannotated(long *out);
"""
DEFINITIONS = """#include "api.h"
void by_value(double scale, long *out, long key) { *out = key; }
void by_field(const struct state *state, long *out) { *out = state->key[1]; }
void by_pointer(const struct state *state, long *out) { *out = *state->more->key; }
void by_count(const struct state *s, long *sum, long *out) {
  *out = s->count;
  *sum = s->key[0] + *s->more->key;
}"""


@pytest.mark.parametrize("target", ["x86_64", "aarch64"])
def test_a_header(target, compile_c, audit, tmp_path):
    (tmp_path / "api.h").write_text(HEADER)
    flags = "-c", *STOCK_CC[1:], *TARGETS[target].flags
    unit = compile_c(DEFINITIONS, "a.o", *flags)
    found = audit("--allow=residue", "--header", tmp_path / "api.h", unit)
    assert {each["name"]: each["verdict"] for each in found} == {
        "by_value": "leaks",
        "by_field": "leaks",
        "by_pointer": "leaks",
        "by_count": "proved",
    }


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("void clean(long key);", "declares no annotated function"),
        ("void missing(ONSOC_SECRET long key);", "no file defines a function 'missing'"),
        ("#include <absent.h>", "give what it needs with --header-flag"),
        ("struct s { long a[9]; }; void clean(struct s, ONSOC_SECRET long);", "needs places"),
    ],
)
def test_a_header_that_will_not_do(text, message, assemble, verify, tmp_path):
    (tmp_path / "api.h").write_text(f"#include <onsoc.h>\n{text}\n")
    done = verify("--header", tmp_path / "api.h", assemble())
    assert done.returncode == 2 and message in done.stderr


@pytest.mark.parametrize(
    ("name", "wanted"),
    [
        ("aes::run", ["_ZN3aes3runEi", "_ZN3aes3runEl"]),
        ("aes::*", ["_ZN3aes3runEi", "_ZN3aes3runEl"]),
        ("cipher::seal", ["_ZN6cipher4seal17h0123456789abcdefE"]),
        ("step_?", ["step_1", "step_2"]),
        ("step*", ["step_1", "step_2"]),
    ],
)
def test_globs_and_demangled_names(name, wanted, assemble, audit):
    symbols = "_ZN3aes3runEi _ZN3aes3runEl _ZN6cipher4seal17h0123456789abcdefE step_1 step_2"
    source = "".join(f".type {s},@function\n{s}: ret\n" for s in f"{symbols} step.isra.0".split())
    assert (
        sorted(each["name"] for each in audit(f"--entry={name}(secret)", assemble(source)))
        == wanted
    )


@pytest.mark.parametrize(
    ("entry", "verdict"),
    [
        (f"f(public*{{0: &keeps, 16: {KEYS}}}, public*)", "proved"),
        (f"f(public*{{0: &spills, 16: {KEYS}}}, public*)", "leaks"),
        (f"f(public*{{0: &keeps | &spills, 16: {KEYS}}}, public*)", "leaks"),
        (f"f(public*{{0: returned-by pick, 16: {KEYS}}}, public*)", "leaks"),
        ("counts(secret*{8: 0}, public*)", "proved"),
        ("counts(secret*{8: 1}, public*)", "leaks"),
        ("moves(secret-output*[8:32])", "proved"),
        ("moves(secret-output*[24:32])", "leaks"),
    ],
)
@pytest.mark.parametrize("target", ["x86_64", "aarch64"])
def test_fields(target, entry, verdict, compile_c, audit):
    unit = compile_c(CONTEXT, "a.o", "-c", *TARGETS[target].flags)
    (function,) = audit("--allow=residue", f"--entry={entry}", unit)
    assert function["verdict"] == verdict


def test_a_field_that_is_written_or_indexed_is_never_proved(assemble, audit):
    unit = assemble("""
        writes: movq $1, (%rdi); cmpq $0, (%rdi); mov 8(%rdi), %rax; je 1f; mov %rax, (%rsi); 1: ret
        indexes: and $1, %edx; mov (%rdi, %rdx, 8), %rax; mov (%rax), %rax; mov %rax, (%rsi); ret
    """)
    writes, indexes = audit(
        "--allow=residue",
        "--entry=writes(secret*{0: 0}, public*)",
        "--entry=indexes(public*{8: secret*}, public*, public)",
        unit,
    )
    assert "field 0 of argument 1 is written" in writes["unknown"][0]["reason"]
    assert indexes["verdict"] != "proved"


def test_a_policy_holds_all_that_options_can(compile_c, audit, verify, tmp_path):
    unit = compile_c(
        CONTEXT + "void (*hook)(long, long *); void g(long k) { hook(k, 0); }", "a.o", "-c"
    )
    (policy := tmp_path / "policy").write_text(f"""
        kind keys = {KEYS}
        allow residue, store:spills
        resolve hook = spills
        f(public*{{  # The method, and then the keys.
            0: &spills,
            16: keys,
        }}, public*) as spilling
        g(secret)
        optional gone(secret)
        optional f(public*{{0: &gone}})""")
    f, g = audit("--policy", policy, unit)
    assert (f["label"], f["verdict"], g["verdict"]) == ("spilling", "proved", "proved")
    assert "2 optional lines of the policy did not apply" in verify("--policy", policy, unit).stdout


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("clean(public*{8: secret*)", "policy:1: a '{' is not closed"),
        ("clean(public*{8 secret*})", "expected a field as OFFSET: KIND"),
        ("clean(public*{8: secret})", "for secret bytes, give the struct a range"),
        ("clean(public*{8: u8 256})", "does not fit"),
        ("clean(public*{8: secret*, 12: u8 1})", "field 12 overlaps another"),
        ("clean(output*{8: secret*})", "takes fields"),
        ("clean(&gone)", "no file defines 'gone'"),
        ("clean(returned-by undecodable)", "cannot tell which addresses"),
        ("kind secret = public", "there is already a kind"),
        ("clean(secret)\nallow store:gone", "policy:2: no file defines a function 'gone'"),
        ("clean(secret)\nresolve a=b", "policy:2: 'b' is not in any file"),
        ("closed-world always", "only 'initialised' may follow"),
        ("optional gone(secret)", "nothing to check"),
        ("none_*(secret)", "no file defines a function 'none_*'"),
        (
            "kind k0 = secret*\n"
            + "".join(f"kind k{n + 1} = public*{{0: k{n}, 8: k{n}}}\n" for n in range(60)),
            "more than 256 fields",
        ),
        ("clean(" + "public*{0:" * 100_000 + "secret*" + "}" * 100_000 + ")", "more than 256"),
    ],
    ids=lambda text: text[:30],
)
def test_a_wrong_policy(text, message, assemble, verify, tmp_path):
    (tmp_path / "policy").write_text(text)
    done = verify("--policy", tmp_path / "policy", assemble())
    assert done.returncode == 2 and message in done.stderr
