"""Folders that are slow to make, kept outside the checkout."""

import fcntl
import hashlib
import shutil
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from tools.paths import CACHE


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    folder.parent.mkdir(parents=True, exist_ok=True)
    with folder.with_name(f"{folder.name}.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield


def cached(name: str, recipe: str, fill: Callable[[Path], None]) -> Path:
    """Returns a folder that `fill` has filled. A new recipe or an interrupted run starts afresh."""
    folder = CACHE / "kernel" / f"{name}-{hashlib.sha256(recipe.encode()).hexdigest()[:12]}"
    complete = folder / "complete"
    with locked(folder):
        if not complete.exists():
            print(f"vm: preparing {folder}", file=sys.stderr)
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir()
            fill(folder)
            complete.touch()
    return folder
