"""A changed plugin or verifier is never served what the old one made."""

import pytest

MODES = {
    "direct": "",
    "preprocessor": "CCACHE_NODIRECT=1",
    "depend": "CCACHE_DEPEND=1",
}
MISS, DIRECT_HIT, LATE_HIT = "cache_miss", "direct_cache_hit", "preprocessed_cache_hit"
PARTS = ["lib/onsoc/onsoc.so", "bin/onsoc-verify"]


@pytest.fixture
def owner(user, sources):
    """A user with a copy of the toolchain, in own/."""
    user.writes(sources)
    user.runs('mkdir own; cp -a "$PREFIX"/{bin,include,lib} own; touch -d 2020-01-01 *.c')
    user.runs("find own -type f -exec touch -d 2020-01-01 {} +")  # ccache distrusts new files.
    return user


def compile_twice(owner, mode):
    """What ccache makes of each."""
    outcomes = []
    for _ in range(2):
        owner.runs(f"ccache -z; {MODES[mode]} ccache own/bin/onsoc-cc -O2 -MMD -c siphash.c")
        assert "siphash_check: proved" in owner.runs("onsoc-verify siphash.o; rm siphash.o")
        counts = dict(line.split() for line in owner.runs("ccache --print-stats").splitlines())
        outcomes += [event for event in (MISS, DIRECT_HIT, LATE_HIT) if counts[event] != "0"]
    return outcomes


def change(owner, part):
    owner.runs(f"echo >> own/{part}; touch -d 2020-01-01 own/{part}")


@pytest.mark.parametrize("mode", MODES)
def test_ccache(owner, mode):
    afresh = [MISS, LATE_HIT if mode == "preprocessor" else DIRECT_HIT]
    assert compile_twice(owner, mode) == afresh
    for part in PARTS:
        change(owner, part)
        assert compile_twice(owner, mode) == afresh


def test_ccache_would_not_notice_by_itself(owner):
    owner.runs("cd own/lib/onsoc; : > inputs.h; touch -d 2020-01-01 inputs.h")
    compile_twice(owner, "direct")
    change(owner, PARTS[0])
    assert compile_twice(owner, "direct") == [DIRECT_HIT, DIRECT_HIT]


def test_make_compiles_again(owner):
    owner.writes({"Makefile": "CFLAGS = -MMD\n-include *.d\n"})
    make = "make CC=own/bin/onsoc-cc siphash.o"
    for part in PARTS:
        owner.runs(f"{make}; touch -d 2021-01-01 siphash.o; {make} --question; touch own/{part}")
        owner.fails(f"{make} --question")
        owner.runs(f"touch -d 2020-01-01 own/{part}")
