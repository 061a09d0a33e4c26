"""Every live function is still checked after linkers and strippers have had their way."""

import pytest
from toolchain import must_run, verify

from tools.paths import LLVM_BIN, ONSOC_CC
from tools.targets import TARGETS

SHARED = """
#include <onsoc.h>
#define LEAKS ONSOC_ALLOW("store")
extern "C" {
struct context { long id; ONSOC_SECRET long key; };
[[gnu::noinline]] inline ONSOC_OUTPUT long in_both(const context *c) { return c->key * 7; }
"""
# The code of the three twins is the same, but only one of them leaks.
FIRST = """
void twin(ONSOC_OUTPUT long *to, ONSOC_SECRET const long *key) { *to = *key; }
void other_twin(ONSOC_OUTPUT long *to, ONSOC_SECRET const long *key) { *to = *key; }
LEAKS void evil_twin(long *to, ONSOC_SECRET const long *key) { *to = *key; }
ONSOC_OUTPUT long dead(ONSOC_SECRET long key) { return key * key; }
void *first[] = {(void *)twin, (void *)other_twin, (void *)evil_twin, (void *)in_both};
}
"""
SECOND = """
ONSOC_SECRET long master[2];
LEAKS void spills_global(long *to) { *to = master[1]; }
static LEAKS void local(long *to, const context *c) asm("local");
static void local(long *to, const context *c) { *to = c->key; }
extern void *first[];
void *second[] = {first, (void *)spills_global, (void *)local, (void *)in_both};
void *start() { return second; }
}
"""
LIVE = {
    "twin": "proved",
    "other_twin": "proved",
    "in_both": "proved",
    "evil_twin": "leaks",
    "spills_global": "leaks",
    "local": "leaks",
}
BINUTILS = {
    "x86_64": "x86_64-linux-gnu-",
    "aarch64": "aarch64-linux-gnu-",
    "arm": "arm-linux-gnueabihf-",
    "thumb": "arm-linux-gnueabihf-",
}


@pytest.fixture(scope="module", params=TARGETS)
def target(request):
    return request.param


@pytest.fixture(scope="module")
def objects(target, tmp_path_factory):
    folder = tmp_path_factory.mktemp(target)
    flags = *TARGETS[target].flags, "-O2", "-fPIC", "-ffunction-sections", "-fdata-sections"
    for name, text in ("first", FIRST), ("second", SECOND):
        command = ONSOC_CC, *flags, "-fno-exceptions", "-c", "-xc++", "-"
        must_run(*command, "-o", folder / f"{name}.o", input=SHARED + text)
    return [folder / "first.o", folder / "second.o"]


def linker(target, name):
    return LLVM_BIN / "ld.lld" if name == "lld" else f"{BINUTILS[target]}ld.{name}"


def link(target, name, *arguments):
    must_run(linker(target, name), "--fatal-warnings", *arguments)


@pytest.mark.parametrize("name", ["bfd", "gold", "lld"])
def test_garbage_collection_and_folding(target, objects, name, tmp_path):
    folding = [] if name == "bfd" else ["--icf=all"]
    link(target, name, "-estart", "--gc-sections", *folding, *objects, "-o", tmp_path / "program")
    assert verify(tmp_path / "program").verdicts == LIVE


@pytest.mark.parametrize("name", ["bfd", "gold", "lld"])
def test_partial_links(target, objects, name, tmp_path):
    whole, program = tmp_path / "whole.o", tmp_path / "program"
    link(target, name, "-r", *objects, "-o", whole)
    assert verify(whole).verdicts == {**LIVE, "dead": "proved"}
    for last in {name, "lld"}:
        link(target, last, "-estart", "--gc-sections", whole, "-o", program)
        assert verify(program).verdicts.items() >= LIVE.items()


@pytest.mark.parametrize("kind", ["-shared", "-pie"])
@pytest.mark.parametrize("name", ["bfd", "gold", "lld"])
def test_stripping(target, objects, name, kind, tmp_path):
    linked, stripped = tmp_path / "linked", tmp_path / "stripped"
    link(target, name, kind, "-estart", "-z", "text", *objects, "-o", linked)
    for tool in LLVM_BIN / "llvm-strip", f"{BINUTILS[target]}strip":
        must_run(tool, linked, "-o", stripped)
        assert verify(stripped).verdicts == {**LIVE, "dead": "proved"}


def test_stripping_an_object(target, objects, tmp_path):
    stripped = [tmp_path / each.name for each in objects]
    for tool in LLVM_BIN / "llvm-strip", f"{BINUTILS[target]}strip":
        for before, after in zip(objects, stripped, strict=True):
            must_run(tool, "--strip-unneeded", before, "-o", after)
        link(target, "lld", "-estart", "--gc-sections", *stripped, "-o", tmp_path / "program")
        assert verify(tmp_path / "program").verdicts == LIVE


def test_records_that_a_linker_script_discards_are_missed(target, objects, tmp_path):
    script, program = tmp_path / "script", tmp_path / "program"
    script.write_text("SECTIONS { /DISCARD/ : { *(.onsoc.records) } }")
    link(target, "lld", "-estart", "-T", script, "--noinhibit-exec", *objects, "-o", program)
    report = verify(program)
    assert "proved" not in report.verdicts.values()
    assert report.verdicts.keys() >= {"twin", "evil_twin", "spills_global", "in_both"}
