"""The tutorial takes a library from its tarball to a proved build."""

import subprocess
import tarfile
from pathlib import Path

from soak.libraries.operations import EXAMPLES
from tools import manual


def test_the_commands_do_what_the_page_shows(tmp_path):
    crate = subprocess.check_output([EXAMPLES / "fetch", "monocypher-tests"], text=True).strip()
    with tarfile.open(tmp_path / "monocypher.tar.gz", "w:gz", compresslevel=1) as tarball:
        tarball.add(Path(crate, "Monocypher"), "Monocypher-4.0.2")

    def shell(script):
        return subprocess.run(["bash", "-c", script], cwd=tmp_path, capture_output=True, text=True)

    manual.follow(manual.page("docs/tutorial.md", "A whole library"), shell)
