"""Runs the commands of docs/auditing.md."""

import subprocess

from tools import manual
from tools.paths import CACHE


def test_walkthrough():
    folder = CACHE / "auditing"  # It keeps the download.
    folder.mkdir(parents=True, exist_ok=True)

    def shell(script):
        return subprocess.run(["bash", "-c", script], cwd=folder, capture_output=True, text=True)

    manual.follow(manual.page("docs/auditing.md"), shell)
