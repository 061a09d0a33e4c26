"""Files of Debian's linux-source-6.12, unpacked on demand into the cache."""

import hashlib
import subprocess
import tempfile
from pathlib import Path

from tools.paths import CACHE

ARCHIVE = Path("/usr/src/linux-source-6.12.tar.xz")


def linux_files(*members: str) -> Path:
    """Returns the root of a source tree that holds those files and folders."""
    key = hashlib.sha256(repr((ARCHIVE.stat().st_size, members)).encode()).hexdigest()[:16]
    tree = CACHE / f"linux-files-{key}"
    if not tree.exists():
        CACHE.mkdir(parents=True, exist_ok=True)
        top = ARCHIVE.name.removesuffix(".tar.xz")
        with tempfile.TemporaryDirectory(dir=CACHE) as scratch:
            paths = [f"{top}/{member}" for member in members]
            subprocess.run(["tar", "-C", scratch, "-xf", ARCHIVE, *paths], check=True)
            if not tree.exists():
                Path(scratch, top).rename(tree)
    return tree
