"""Keeps a program in a folder, from which `--repeat` tries it again."""

import json
import shlex
from pathlib import Path

from soak.soundness.plan import SOURCES
from soak.soundness.trial import STORING, WAIVER, Case, Outcome, Rig
from tools.execution.machines import MACHINES

CASE_FILE = "case.json"


def save(rig: Rig, case: Case, folder: Path) -> Outcome:
    """Tries the program alone in a file, and leaves all the files in the folder."""
    source = case.source
    folder.mkdir(exist_ok=True)
    description = {
        "source": source.title,
        "machine": source.machine.name,
        "settings": source.settings,
        "position": case.position,
        "choices": case.choices,
    }
    (folder / CASE_FILE).write_text(json.dumps(description, indent=2) + "\n")
    (outcome,) = rig.try_in(folder, source, [(case.choices, case.position)], linked_too=True)
    file = folder / ("subject.elf" if outcome.falsely_proved == ("linked file",) else "subject.o")
    waiver = [WAIVER] * (outcome.falsely_proved == (STORING,))
    verify = shlex.join([*map(str, rig.verifier_command(source, file)), *waiver])
    (folder / "commands").write_text(f"{repeat_command(rig, folder)}\n{verify}\n")
    return outcome


def repeat_command(rig: Rig, folder: Path) -> str:
    options = ["--verifier", str(rig.verifier), "--repeat", str(folder)]
    return shlex.join(["./dev", "soak", "soundness", "--", *options])


def load(folder: Path) -> Case:
    """Raises ValueError if the folder does not hold a saved program."""
    try:
        saved = json.loads((folder / CASE_FILE).read_text())
        source = SOURCES[saved["source"]](MACHINES[saved["machine"]], tuple(saved["settings"]))
        return Case(source, dict(saved["choices"]), int(saved["position"]))
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise ValueError(f"{folder / CASE_FILE} is not a saved program: {error}") from error
