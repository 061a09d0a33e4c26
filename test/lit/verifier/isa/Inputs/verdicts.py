"""Usage: verdicts.py SOURCE OBJECT [OPTION...]

Checks each function that SOURCE declares in a line `// ENTRY: SIGNATURE => VERDICT [RULE...]`.
"""

import json
import re
import subprocess
import sys
from pathlib import Path

source, binary, *options = sys.argv[1:]
cases = re.findall(r"^// ENTRY: ((\w+).*) => (.*)", Path(source).read_text(), re.MULTILINE)
entries = [f"--entry={signature}" for signature, _, _ in cases]
report = subprocess.run(
    ["onsoc-verify", "--format=json", *entries, *options, binary],
    stdout=subprocess.PIPE,
    check=False,
).stdout

found = {
    function["name"]: " ".join(
        [function["verdict"], *sorted({finding["rule"] for finding in function["findings"]})]
    )
    for function in json.loads(report)["functions"]
}
wrong = [
    f"{name}: {found[name]}, not {wanted}" for _, name, wanted in cases if found[name] != wanted
]
sys.exit("\n".join(wrong) or None)
