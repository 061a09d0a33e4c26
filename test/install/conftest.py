import os
import re
import shlex
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest
from user import User

from tools import manual
from tools.paths import BUILD, ROOT

# With the settings of the main build, ccache has every object of a clone's already.
SETTINGS = (
    r"CMAKE_(?:C|CXX)_(?:COMPILER|COMPILER_LAUNCHER|FLAGS)|CMAKE_\w+_LINKER_FLAGS|ONSOC_WERROR"
)


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def unpack(packages, root):
    for package in packages.glob("*.deb"):
        run("dpkg-deb", "--extract", package, root)
    return root / "usr"


@pytest.fixture(scope="session")
def scratch():
    """Unlike pytest's folders, any user can enter it."""
    with tempfile.TemporaryDirectory(prefix="onsoc-install-") as folder:
        Path(folder).chmod(0o755)
        yield Path(folder)


@pytest.fixture(scope="session")
def packages(scratch):
    """The folder with the packages of the main build, which has every component."""
    run("cpack", "--config", BUILD / "CPackConfig.cmake", "-B", scratch / "packages")
    return scratch / "packages"


@pytest.fixture(scope="session")
def prefix(packages, scratch):
    return unpack(packages, scratch / "all packages")


@pytest.fixture
def user(prefix, scratch):
    return User(prefix, scratch)


@pytest.fixture(scope="session")
def sources():
    """The sample project's, as the tutorial leaves them."""
    return manual.files(manual.page("docs/tutorial.md").split("\n## A whole library\n")[0])


def clone_work_tree(repository, clone):
    """Through a repository of its own, so that changes are tested before they are committed."""
    git = ["git", f"--git-dir={repository}", f"--work-tree={ROOT}"]
    run("git", "init", "--bare", repository)
    run(*git, "add", "--all", cwd=ROOT)
    run(*git, "-c", "user.name=test", "-c", "user.email=", "commit", "--no-gpg-sign", "-m", "test")
    run("git", "clone", repository.as_uri(), clone)


@pytest.fixture(scope="session")
def from_clone(scratch):
    """A folder of what docs/install.md makes of a clone. The clone itself is gone."""
    clone, made = scratch / "a clone", scratch / "from clone"
    clone_work_tree(scratch / "onsoc.git", clone)
    made.mkdir()
    environment = os.environ | {"CCACHE_BASEDIR": str(clone), "CCACHE_NOHASHDIR": "1"}

    def shell(script):
        return run("bash", "-ec", script, cwd=clone, env=environment)

    def follow(heading):
        (script,) = manual.blocks(manual.page("docs/install.md", heading), "sh")
        shell(script.replace("~/.local", shlex.quote(str(scratch / "first place"))))

    cache = (BUILD / "CMakeCache.txt").read_text()
    settings = [f"-D{line}" for line in re.findall(rf"^(?:{SETTINGS}):.*", cache, re.MULTILINE)]
    shell(f"cmake -GNinja -B build -DONSOC_COMPONENTS=verifier {shlex.join(settings)}")
    follow("The verifier alone")
    (scratch / "first place").rename(made / "verifier")
    (made / "verifier.inputs").write_text(shell("ninja -C build -t deps; cat build/build.ninja"))

    # The AES generator would take minutes, and the sample project does not use it.
    shell("cmake -B build -DONSOC_COMPONENTS='verifier;compiler'")
    follow("Into a prefix")
    (scratch / "first place").rename(made / "prefix")
    follow("As Debian packages")
    unpack(clone / "build/packages", made / "packages")

    shutil.rmtree(clone)
    return made
