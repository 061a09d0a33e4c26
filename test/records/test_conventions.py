"""The verifier looks for each argument where the code generator has put it.

Every function here stores its one secret, under a waiver. Were the verifier to look elsewhere, it
would prove the function without the waiver, or find a residue and fail the build.
"""

import random

import pytest
from toolchain import must_run, verify

from tools.paths import ONSOC_CC
from tools.targets import TARGETS

VARIANTS = {
    **{name: target.flags for name, target in TARGETS.items()},
    "avx2": ("--target=x86_64-linux-gnu", "-mavx2"),
    "aarch64-soft": ("--target=aarch64-none-elf", "-march=armv8-a+nofp", "-mabi=aapcs-soft"),
    "arm-soft": ("--target=armv7a-linux-gnueabi", "-mfloat-abi=soft"),
    "arm-softfp": ("--target=armv7a-linux-gnueabi", "-mfloat-abi=softfp", "-mfpu=neon"),
    "arm-no-neon": ("--target=armv7a-linux-gnueabihf", "-mfpu=vfpv3-d16"),
    "cortex-m4": ("--target=thumbv7em-none-eabihf",),
    "cortex-m33-soft": ("--target=thumbv8m.main-none-eabi", "-mfloat-abi=soft"),
    "riscv64": ("--target=riscv64-linux-gnu",),
    "riscv64-soft": ("--target=riscv64-none-elf", "-march=rv64imac", "-mabi=lp64"),
}
PRELUDE = """
#include <onsoc.h>
typedef float v8 __attribute__((vector_size(8)));
typedef int v16 __attribute__((vector_size(16)));
typedef int v32 __attribute__((vector_size(32)));
typedef short shorts __attribute__((vector_size(8)));
#ifdef __SIZEOF_INT128__
typedef __int128 widest;
#else
typedef long long widest;
#endif
struct empty {};
struct bytes { char a[3]; };
struct ints { int a, b; };
struct words { long a, b; };
struct mixed { double a; long b; };
struct floats { float a, b; };
struct doubles { double a, b, c; };
struct vectors { v16 a, b; };
struct large { int a[9]; };
struct aligned { long long a[3]; };
struct owner { ~owner() {} int a; };
extern volatile char log_;
#define LEAKS __attribute__((used)) ONSOC_ALLOW("store")
"""
SMALL = ["char", "long long", "float", "double", "bytes", "ints", "floats"]
SCALARS = [*SMALL, "int", "void *", "long double", "widest", "empty", "words", "mixed"]
COMPOSITES = ["doubles", "large", "aligned", "owner"]
VECTORS = ["v8", "v16", "v32"]


def functions(variant):
    """Yields (result, the parameters before the secret, its declaration, the byte that leaks)."""
    rng = random.Random(variant)
    vectors = [] if variant == "aarch64-soft" else VECTORS
    public = SCALARS + COMPOSITES + vectors
    for _ in range(40):
        before = rng.choices(public, k=rng.randrange(12))
        yield rng.choice(["void", *public]), before, "const char *key", "*key"
    # These run out of one class of register.
    for filler in "int", "long long", "float", "double", "words", "floats":
        for count in 3, 7, 9:
            before = ["float", *[filler] * count, rng.choice(public)]
            yield "void", before, "const char *key", "*key"
    # A secret value must arrive in registers, so little may come before it.
    values = [(["words"], []), (SMALL, ["int"]), (SMALL, ["float"]), (vectors[:2], [])]
    if variant in ("arm-no-neon", "cortex-m4"):
        # The elements of a vector stay together: they fill no gap, and straddle no used stack.
        values += [(["v8"], ["float", "double"]), (["float"], ["float", "double", "v8"])]
        for vector in "v16", "shorts", "vectors":
            for before in ["int"], [*["double"] * 9, "int"]:
                yield "void", [*before, vector], "const char *key", "*key"
    if variant == "avx2":
        values.append((["v32", "mixed", "widest"], ["double", "int"]))
    for types, before in values:
        for each in types:
            for byte in "0", "sizeof key - 1":
                yield "void", before, f"{each} key", f"((const char *)&key)[{byte}]"


def source(variant):
    lines = []
    for number, (result, before, secret, byte) in enumerate(functions(variant)):
        parameters = ", ".join([*before, f"ONSOC_SECRET {secret}"])
        body = f"log_ = {byte}; " + ("" if result == "void" else "return {};")
        function = f"LEAKS {result} f{number}({parameters}) {{ {body} }}"
        if "*" in secret and number % 3 == 0:
            function = f"struct s{number} {{ {function} }};"
        lines.append(f"static {function}" if number % 3 == 1 else function)
    return lines


@pytest.mark.parametrize("variant", VARIANTS)
def test_every_secret_argument_is_found(variant, tmp_path):
    lines, path, unit = source(variant), tmp_path / "calls.cpp", tmp_path / "calls.o"
    path.write_text(PRELUDE + "\n".join(lines) + "\n")
    flags = "-O2", "-fno-exceptions", "-Wno-psabi"
    must_run(ONSOC_CC, *VARIANTS[variant], *flags, "-c", path, "-o", unit)
    report = verify(unit)
    assert len(report.functions) == len(lines)
    assert [name for name, verdict in report.verdicts.items() if verdict != "leaks"] == []


NUMBERED = """
#include <onsoc.h>
struct words { long a, b; };
struct empty {};
struct large { long a[9]; };
struct cipher {
  large run(words, empty, ONSOC_OUTPUT long *out, double, ONSOC_SECRET const long *key) asm("run");
};
large cipher::run(words, empty, long *out, double, const long *key) {
  *out = *key * 3;
  large result;
  result.a[0] = 1;
  return result;
}
"""


@pytest.mark.parametrize("target", TARGETS)
def test_arguments_have_the_numbers_of_the_source(target, tmp_path):
    unit = tmp_path / "numbered.o"
    command = ONSOC_CC, *TARGETS[target].flags, "-O2", "-c", "-xc++", "-", "-o", unit
    must_run(*command, input=NUMBERED)
    published = [each for each in verify(unit)["run"]["assumptions"] if "published" in each]
    assert len(published) == 1
    assert "argument 3 " in published[0]
