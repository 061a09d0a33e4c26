"""Runs the tools for the tests of this folder."""

import json
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tools.paths import ONSOC_VERIFY

HERE = Path(__file__).parent


def must_run(*command: str | Path, **options: Any) -> str:
    done = subprocess.run(command, capture_output=True, text=True, check=False, **options)
    assert done.returncode == 0, f"{command}\n{done.stderr}"
    return str(done.stdout)


@dataclass(frozen=True)
class Report:
    status: int
    functions: list[dict[str, Any]]
    errors: str

    def __getitem__(self, name: str) -> dict[str, Any]:
        (found,) = (each for each in self.functions if each["name"] == name)
        return found

    @property
    def verdicts(self) -> dict[str, str]:
        assert self.functions, self.errors
        return {each["name"]: each["verdict"] for each in self.functions}

    @property
    def objections(self) -> str:
        """Why it refused the file, or could not prove a function."""
        reasons = [gap["reason"] for each in self.functions for gap in each["unknown"]]
        return "\n".join([self.errors, *reasons]).strip()


def verify(*arguments: str | Path) -> Report:
    command = ONSOC_VERIFY, "--format=json", *arguments
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.returncode in (0, 1, 2, 3), done.stderr
    functions = json.loads(done.stdout)["functions"] if done.stdout else []
    return Report(done.returncode, functions, done.stderr)
