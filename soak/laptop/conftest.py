import shutil
import subprocess

import pytest

from soak.laptop.installation import install
from tools.paths import BUILD, CLANG, ROOT


@pytest.fixture(scope="session")
def folder():
    """It is kept, with each boot's console in NAME.out."""
    path = BUILD / "soak/laptop"
    shutil.rmtree(path, ignore_errors=True)
    path.mkdir(parents=True)
    return path


@pytest.fixture(scope="session")
def installation(folder):
    made = install(folder)
    yield made
    for disk in made.disks:
        disk.unlink()


@pytest.fixture(scope="session")
def find_bytes(folder):
    program = folder / "find_bytes"
    subprocess.run([CLANG, "-O2", ROOT / "test/kernel/find_bytes.c", "-o", program], check=True)
    return program


@pytest.fixture(scope="session")
def synced():
    """The files that earlier boots have written and synced."""
    return set()
