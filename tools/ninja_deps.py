"""What the compiler read for each object, as Ninja recorded it.

As a program, it deletes the objects of a build folder whose headers have been replaced.
Ninja goes by modification times, and apt gives a file the time at which its package was made. So
Ninja would keep objects for the old LLVM, and a precompiled header that Clang then rejects.
"""

import functools
import math
import subprocess
import sys
from pathlib import Path


def recorded_inputs(build: Path) -> dict[str, list[str]]:
    listing = subprocess.check_output(["ninja", "-C", build, "-n", "-t", "deps"], text=True)
    records = (record.splitlines() for record in listing.split("\n\n") if record.strip())
    return {head.split(":")[0]: [line.strip() for line in lines] for head, *lines in records}


def delete_outdated(build: Path) -> None:
    @functools.cache
    def replaced_at(name: str) -> float:
        """Unlike the modification time, the time of an inode's last change cannot be set."""
        header = build / name
        return header.stat().st_ctime if header.exists() else math.inf

    for name, inputs in recorded_inputs(build).items():
        output = build / name
        if output.exists() and max(map(replaced_at, inputs), default=0) > output.stat().st_mtime:
            output.unlink()


if __name__ == "__main__":
    delete_outdated(Path(sys.argv[1]))
