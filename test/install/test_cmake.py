"""find_package(onsoc), beyond the example in the manual."""

import json

import pytest

from tools import manual

ENTRY = "siphash_check(secret*[0:16], public*, public, public*) -> output"
KEEP = "#include <onsoc.h>\nvoid keep(int *cache, ONSOC_SECRET int key) { *cache = key; }\n"
FOLD = """#include <onsoc.h>
namespace n { ONSOC_OUTPUT int fold(ONSOC_SECRET int key) { return key ^ key >> 1; } }
"""


def project(user, languages, body):
    head = f"cmake_minimum_required(VERSION 3.21)\nproject(sample {languages})\nenable_testing()\n"
    user.writes({"CMakeLists.txt": f"{head}find_package(onsoc REQUIRED)\n{body}\n"})


def outcomes(user):
    """Whether each test passes."""
    lines = user.shell("ctest --test-dir build -L onsoc").stdout.splitlines()
    return {line.split()[3]: "Passed" in line for line in lines if " Test " in line and "#" in line}


def test_each_kind_of_target_passes_only_if_it_is_proved(user, sources):
    user.writes(sources | {"keep.c": KEEP, "fold.cpp": FOLD, "policy": ENTRY})
    body = f"""
        set(CMAKE_INTERPROCEDURAL_OPTIMIZATION ON)
        add_compile_options(-Werror -Wlogical-op)
        foreach(kind STATIC SHARED OBJECT)
          add_library(${{kind}}.lib ${{kind}} siphash.c fold.cpp)
          onsoc_confine(${{kind}}.lib)
          onsoc_add_verification(${{kind}}.lib NAME ${{kind}})
        endforeach()
        target_precompile_headers(STATIC.lib PRIVATE <stdint.h>)
        onsoc_add_verification(SHARED.lib NAME entry ENTRIES "{ENTRY}" OPTIONS --strict)
        onsoc_add_verification(SHARED.lib NAME misspelt ENTRIES "{ENTRY}" "sihpash(secret*)")

        set(CMAKE_INTERPROCEDURAL_OPTIMIZATION OFF)
        add_library(stock siphash.c)
        target_link_libraries(stock PRIVATE onsoc::headers)
        target_compile_definitions(stock PRIVATE ONSOC_ALLOW_UNPROTECTED)
        onsoc_add_verification(stock NAME unannotated)
        onsoc_add_verification(stock NAME leaking POLICY policy)
        onsoc_add_verification(stock NAME no-branch POLICY policy ALLOW store residue)

        add_library(keep keep.c)
        onsoc_confine(keep ALLOW store)
        onsoc_add_verification(keep)
        onsoc_add_verification(keep NAME waived ALLOW store:keep)"""
    project(user, "C CXX", body)
    user.runs("CC=gcc CXX=g++ cmake -GNinja -B build; ninja -C build")
    passing = ["STATIC", "SHARED", "OBJECT", "entry", "no-branch", "waived"]
    failing = ["misspelt", "unannotated", "leaking", "onsoc-verify.keep"]
    assert outcomes(user) == dict.fromkeys(passing, True) | dict.fromkeys(failing, False)


@pytest.mark.parametrize(
    "configure",
    [
        "CC=onsoc-cc cmake",
        "CC='ccache gcc' cmake",
        "CC=clang-22 cmake -DCMAKE_C_COMPILER_LAUNCHER=ccache",
    ],
)
def test_any_compiler_and_launcher(user, sources, configure):
    user.writes(sources | manual.files(manual.page("docs/build-systems.md", "CMake")))
    user.runs(f"{configure} -GNinja -B build; ninja -C build")
    assert outcomes(user) == {"onsoc-verify.check": True}
    if "ccache" in configure:
        user.runs("ninja -C build clean; ccache --zero-stats; ninja -C build")
        assert "cache_miss\t0" in user.runs("ccache --print-stats").splitlines()


@pytest.mark.parametrize(
    ("triple", "emulator"), [("aarch64-linux-gnu", "aarch64"), ("arm-linux-gnueabihf", "arm")]
)
def test_a_cross_compilation_with_gcc(user, sources, triple, emulator):
    (example,) = manual.blocks(manual.page("docs/aes.md"), "c")[:1]
    user.writes(sources | {"aes.c": example})
    body = """
        add_executable(check main.c siphash.c)
        onsoc_confine(check)
        onsoc_add_verification(check)
        add_executable(aes aes.c)
        target_link_libraries(aes PRIVATE onsoc::aes)"""
    project(user, "C", body)
    user.runs(
        f"CC={triple}-gcc-12 cmake -GNinja -B build -DCMAKE_SYSTEM_NAME=Linux; ninja -C build"
    )
    assert outcomes(user) == {"onsoc-verify.check": True}
    run = f"qemu-{emulator} -L /usr/{triple}"
    assert user.runs(f"{run} build/check; {run} build/aes") == "genuine: 1\nforged: 0\na sector\n"


@pytest.mark.parametrize(
    ("call", "message"),
    [
        ("onsoc_confine(nothing)", "onsoc_confine: 'nothing' is not a target"),
        ("onsoc_confine(empty)", "'empty' has no code"),
        ("onsoc_confine(empty ALOW store)", "unknown arguments: ALOW"),
        ("onsoc_add_verification(empty POLICY)", "no value for POLICY"),
        ("find_package(onsoc 99 REQUIRED)", 'requested version "99"'),
    ],
)
def test_a_wrong_call_stops_the_configuration(user, call, message):
    project(user, "NONE", f"add_library(empty INTERFACE)\n{call}")
    assert message in " ".join(user.fails("cmake -GNinja -B build").split())


def test_annotated_code_opens_cleanly_in_clangd(user, sources):
    user.writes(sources)
    project(user, "C", "add_library(siphash siphash.c)\nonsoc_confine(siphash ALLOW scratch)")
    user.runs("cmake -GNinja -B build -DCMAKE_EXPORT_COMPILE_COMMANDS=ON")
    check = "clangd-22 --check=siphash.c --check-locations=false"
    assert "needs onsoc-cc" in user.fails(check)

    user.writes(manual.files(manual.page("docs/build-systems.md", "clangd")))
    assert "0 errors" in user.runs(check)

    # As Meson or Bear would record it.
    words = ["onsoc-cc", f"-I{user.prefix}/include", "-fonsoc-require=f", "-c", "siphash.c"]
    command = {"directory": str(user.folder), "file": "siphash.c", "arguments": words}
    user.writes({"build/compile_commands.json": json.dumps([command])})
    assert "0 errors" in user.runs(check)
