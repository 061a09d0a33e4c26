"""The Debian packages, and the commands, manual pages and pkg-config files in them."""

import re
import subprocess

import pytest

from tools import manual
from tools.paths import ROOT

VERSION = re.search(r"project\(onsoc VERSION (\S+)", (ROOT / "CMakeLists.txt").read_text())[1]
COMMANDS = ["onsoc-c++", "onsoc-cc", "onsoc-lockd", "onsoc-verify", "onsocctl"]


def dpkg_deb(packages, name, option, *arguments):
    (package,) = packages.glob(f"{name}_{VERSION}_*.deb")
    return subprocess.check_output(["dpkg-deb", option, package, *arguments], text=True)


@pytest.mark.parametrize(
    ("name", "needs"),
    [
        ("onsoc-verify", {"libc6", "libzstd1", "zlib1g"}),
        ("onsoc", {"onsoc-verify", "clang-22"}),
        ("onsocctl", {"libcryptsetup12", "libdevmapper1.02.1"}),
        ("onsoc-dkms", {"onsoc", "dkms"}),
    ],
)
def test_dependencies(packages, name, needs):
    field = dpkg_deb(packages, name, "--field", "Depends")
    depends = {item.split()[0] for item in field.split(",")}
    assert needs <= depends
    assert not [other for other in depends - needs if re.search("llvm|clang|mlir|-dev$", other)]


def test_the_packages_can_be_installed_together(packages):
    listings = [
        dpkg_deb(packages, package.name.split("_")[0], "--contents").splitlines()
        for package in packages.glob("*.deb")
    ]
    assert len(listings) == 4
    entries = [line.split() for listing in listings for line in listing]
    files = [entry[5] for entry in entries if not entry[0].startswith("d")]
    assert len(files) == len(set(files))
    assert {entry[1] for entry in entries} == {"root/root"}
    assert {entry[0] for entry in entries} == {
        "drwxr-xr-x",
        "-rwxr-xr-x",
        "-rw-r--r--",
        "lrwxrwxrwx",
    }


def test_nothing_leads_back_to_the_checkout(prefix):
    for file in prefix.rglob("*"):
        assert file.resolve(strict=True).is_relative_to(prefix), file
        if file.is_file() and b"\0" not in (contents := file.read_bytes()):
            assert f"{ROOT}/build".encode() not in contents, file


def test_these_are_all_the_commands(prefix):
    assert sorted(file.name for file in (prefix / "bin").iterdir()) == COMMANDS


@pytest.mark.parametrize("command", COMMANDS)
def test_help_version_and_manual_page(user, command):
    assert VERSION in user.runs(f"{command} --version").split()

    page = f'"$PREFIX/share/man/man1/{command}.1"'
    user.runs(f"mandoc -T lint -W warning {page}")
    text = re.sub(".\b", "", user.runs(f"mandoc -T ascii {page}"))
    assert f"onsoc {VERSION}" in text

    own_help, *_ = user.runs(f"{command} --help").split("Clang's own options")
    options = set(re.findall(r"(?<![\w-])--?[a-zA-Z][\w-]+", own_help))
    assert len(options) >= 2
    verbs = set(re.findall(r"onsocctl (\w+)", own_help))
    assert not [word for word in options | verbs if word not in text]


def test_pkg_config(user):
    (example,) = manual.blocks(manual.page("docs/aes.md"), "c")[:1]
    user.writes({"aes.c": example})
    user.writes(
        {"Makefile": "aes: aes.c\n\tgcc $< $(shell pkg-config --cflags --libs onsoc-aes) -o $@"}
    )
    assert user.runs("make -s; ./aes; onsoc-verify aes >/dev/null") == "a sector\n"

    cross = 'PKG_CONFIG_PATH="$PREFIX/lib/aarch64-linux-gnu/pkgconfig"'
    user.runs(
        f'eval "aarch64-linux-gnu-gcc-12 aes.c $({cross} pkg-config --cflags --libs onsoc-aes)"'
    )

    assert user.runs("pkg-config --modversion onsoc") == f"{VERSION}\n"
    for variable in "cc", "cxx", "verify", "kbuild":
        user.runs(f'eval "test -f $(pkg-config --variable={variable} onsoc)"')


def test_the_pager_s_example_links(user):
    """test/kernel runs it, in a guest that has the module."""
    (example,) = manual.blocks(manual.page("docs/pager.md"), "c")
    project = """cmake_minimum_required(VERSION 3.21)
        project(example C)
        find_package(onsoc REQUIRED aes memory)
        add_executable(example example.c)
        target_link_libraries(example PRIVATE onsoc::memory onsoc::aes)"""
    user.writes({"example.c": example, "CMakeLists.txt": project})
    user.runs('eval "cc example.c $(pkg-config --cflags --libs onsoc-memory onsoc-aes)"')
    user.runs("cmake -GNinja -B build; ninja -C build")
    for program in "a.out", "build/example":
        assert "T onsoc_memory_pin" in user.runs(f"nm {program}")


def test_onsocctl_s_package_has_the_library_that_it_loads(packages):
    assert " ./usr/lib/onsoc/run.so\n" in dpkg_deb(packages, "onsocctl", "--contents")


def test_a_cross_compilation_does_not_see_the_prefix_s_other_headers(user):
    user.runs('mkdir own; cp -a "$PREFIX"/{bin,include,lib} own; touch own/include/native.h')
    check = "own/bin/onsoc-cc --target=aarch64-linux-gnu -nostdinc -fsyntax-only -xc /dev/null"
    user.runs(f"{check} -include onsoc.h")
    assert "not found" in user.fails(f"{check} -include native.h")
