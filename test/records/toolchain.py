"""Runs the tools for the tests of this folder."""

import json
import subprocess
from dataclasses import dataclass
from pathlib import Path

from tools.paths import ONSOC_VERIFY

HERE = Path(__file__).parent


def must_run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, check=False, **options)
    assert done.returncode == 0, f"{command}\n{done.stderr}"
    return done.stdout


@dataclass(frozen=True)
class Report:
    status: int
    functions: list[dict]
    errors: str

    def __getitem__(self, name):
        (found,) = (each for each in self.functions if each["name"] == name)
        return found

    @property
    def verdicts(self):
        assert self.functions, self.errors
        return {each["name"]: each["verdict"] for each in self.functions}

    @property
    def objections(self):
        """Why it refused the file, or could not prove a function."""
        reasons = [gap["reason"] for each in self.functions for gap in each["unknown"]]
        return "\n".join([self.errors, *reasons]).strip()


def verify(*arguments):
    command = ONSOC_VERIFY, "--format=json", *arguments
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.returncode in (0, 1, 2, 3), done.stderr
    functions = json.loads(done.stdout)["functions"] if done.stdout else []
    return Report(done.returncode, functions, done.stderr)
