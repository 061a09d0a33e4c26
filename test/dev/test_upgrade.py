"""The build and clang-tidy outlast an upgrade of a system header."""

import os
import runpy
import subprocess

from tools.ninja_deps import delete_outdated
from tools.paths import CLANG, ROOT

PROJECT = """
cmake_minimum_required(VERSION 3.25)
project(small C)
add_executable(small main.c)
target_include_directories(small SYSTEM PRIVATE .)
target_precompile_headers(small PRIVATE <version.h>)
"""


def install_header(path, version):
    """As dpkg does: a new file, with the time at which its package was made."""
    path.unlink(missing_ok=True)
    path.write_text(f"#define VERSION {version}\n")
    os.utime(path, (version, version))


def test_the_build_notices_a_header_with_an_old_date(tmp_path):
    build = tmp_path / "build"

    def built_version():
        subprocess.run(["ninja", "-C", build], check=True)
        return subprocess.run([build / "small"]).returncode

    (tmp_path / "CMakeLists.txt").write_text(PROJECT)
    (tmp_path / "main.c").write_text("int main(void) { return VERSION; }")
    install_header(tmp_path / "version.h", 1)
    subprocess.run(
        ["cmake", "-GNinja", f"-DCMAKE_C_COMPILER={CLANG}", "-S", tmp_path, "-B", build], check=True
    )
    assert built_version() == 1
    delete_outdated(build)
    assert "no work to do" in subprocess.check_output(["ninja", "-C", build], text=True)

    install_header(tmp_path / "version.h", 2)
    assert built_version() == 1  # The control: Ninja alone misses it.
    delete_outdated(build)
    assert built_version() == 2


def test_clang_tidy_needs_no_precompiled_header():
    tidy = runpy.run_path(ROOT / "test/tidy/run")
    commands = [unit.command for unit in tidy["units"](["runtime/aes_onsoc/generator"])]
    assert commands
    assert all("cmake_pch.hxx" in each and ".pch" not in each for each in commands)
