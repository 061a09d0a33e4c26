"""A lit test format that repeats a test for each target on its `TARGETS:` line."""

import re
from pathlib import Path
from typing import Any

import lit.formats
import lit.Test
import lit.TestRunner

from tools.targets import ALL_TARGETS, TARGETS


class PerTargetTest(lit.formats.FileBasedTest):  # type: ignore[misc]  # lit has no types.
    def execute(self, test: Any, lit_config: Any) -> Any:
        def run(*substitutions: tuple[str, str]) -> Any:
            return lit.TestRunner.executeShTest(test, lit_config, True, substitutions)

        text = Path(test.getSourcePath()).read_text(errors="replace")
        line = re.search(r"\bTARGETS:(.*)", text)
        if not line:
            return run()
        names = line[1].replace("all", " ".join(TARGETS)).split()
        if not names or not set(names) <= set(ALL_TARGETS):
            wanted = " ".join(ALL_TARGETS)
            return lit.Test.Result(lit.Test.UNRESOLVED, f"TARGETS: takes 'all' or some of {wanted}")
        for name in names:
            result = run(
                (r"%target\b", f"%{name}"),
                (r"%run(?![\w-])", f"%run-{name}"),
                (r"%arch\b", name),
                (r"%ARCH\b", name.upper()),
            )
            if result.code != lit.Test.PASS:
                result.output = f"For the target {name}:\n{result.output}"
                break
        return result
